import json

import pytest

from benchmarks.recall_index import indexed
from hermes_context_notifier.base.text import Message, ToolCall
from hermes_context_notifier.memory.search import open_message, search


def opened(*messages, number=1, **options):
    return open_message(indexed(":memory:", [messages]), ["s"], number, **options)


def test_what_a_message_quoted_is_found_and_opens_whole_as_a_quotation():
    digest = "\n".join(f"{n}. Item about {'the dentist' if n == 30 else 'nothing much'}" for n in range(1, 41))
    reply = Message(1, "s", "user", "Remind me about number 30", speaker="Ana", context=digest)
    found = search(indexed(":memory:", [[reply]]), ["s"], "dentist").text
    assert "[#1 quotation (not the sender's own words), in part]\n> " in found and "30. Item about the dentist" in found
    words, quotation = opened(reply).split("\n[#1 quotation (not the sender's own words)]\n")
    assert words == "[#1 user Ana]\n> Remind me about number 30"
    assert quotation.replace("> ", "") == digest
    assert opened(reply, offset=100, budget=60).startswith("[#1 quotation (not")


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (
            json.dumps({"output": 'FAILED a.py\n  assert "é" == 1', "exit_code": 1, "error": None}),
            'output:\nFAILED a.py\n  assert "é" == 1\nexit_code: 1\nerror: null',
        ),
        (
            '{"price": 1.10, "price": 1e999, "tags": ["a", {"b": []}]}',
            "price: 1.10\nprice: 1e999\ntags:\n  - a\n  -\n    b: []",
        ),
        ('{"path": "C:\\\\new"}\n\n[Hint: more]', "path: C:\\new\n\n[Hint: more]"),
        (
            '<untrusted_tool_result>\n{"a": "b\\nc"}\n</untrusted_tool_result>',
            "<untrusted_tool_result>\na:\nb\nc\n</untrusted_tool_result>",
        ),
        ('{"output": "cut\\nshort \\ud83d\\ude00', '{"output": "cut\nshort 😀'),
        ("plain C:\\new", "plain C:\\new"),
        ('{"a":' * 5000, '{"a":' * 5000),
        ("", "(no output)"),
    ],
    ids=range(8),
)
def test_a_tools_json_opens_decoded(stored, shown):
    page = opened(Message(1, "s", "tool", stored, tool_name="terminal"), budget=100_000)
    assert page == "[#1 tool output terminal]\n> " + shown.replace("\n", "\n> ")


def test_a_call_is_shown_apart_from_the_assistants_words():
    call = ToolCall("write_file", json.dumps({"path": "a.py", "content": "one\ntwo"}))
    assert opened(Message(1, "s", "assistant", "Writing it.", tool_calls=(call,))) == (
        "[#1 assistant]\n> Writing it.\n"
        "[#1 tool call write_file]\n> (called write_file) path: a.py\n> content:\n> one\n> two"
    )


def test_an_answer_inside_a_tools_result_is_the_users():
    page = opened(Message(1, "s", "tool", "done", tool_name="terminal"), Message(1, "s", "user", "stop", steered=True))
    assert page == "[#1 tool output terminal]\n> done\n[#1 user]\n> stop"


def test_reports_and_overheard_words_open_but_a_seed_does_not():
    messages = [
        Message(1, "s", "system", "<handoff_record>\nkiln", is_seed=True),
        Message(2, "s", "system", "Understood, kiln.", is_seed=True),
        Message(3, "s", "system", "<handoff_reading>\nkiln", is_seed=True),
        Message(4, "s", "system", "", tool_calls=(ToolCall("read_file", '{"path": "kiln"}'),), is_seed=True),
        Message(5, "s", "system", "kiln", tool_name="read_file", is_seed=True),
        Message(6, "s", "system", "I have read about the kiln.", is_seed=True),
        Message(7, "s", "system", "[ASYNC DELEGATION COMPLETE] the kiln is cold"),
        Message(8, "s", "user", "sell the kiln", speaker="Bo", overheard=True),
    ]
    assert search(indexed(":memory:", [messages]), ["s"], "kiln").message_ids == (7, 8)
    assert opened(*messages, number=7).startswith("[#7 report by Hermes (nobody's words)]\n> [ASYNC")
    assert opened(*messages, number=8) == "[#8 overheard (not addressed to you) Bo]\n> sell the kiln"
