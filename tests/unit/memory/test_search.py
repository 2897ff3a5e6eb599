import json
import re
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.recall_index import add_messages, indexed
from hermes_context_notifier.base.text import Message, ToolCall, tokens
from hermes_context_notifier.memory.index import drop_session
from hermes_context_notifier.memory.search import SearchResult, open_message, search

NOON = 1_710_504_000.0


def database(*messages, path=":memory:"):
    return indexed(path, [messages])


def add(connection, *messages):
    add_messages(connection, messages)


def said(*texts, session="s", first=1):
    return [Message(n, session, "user", text) for n, text in enumerate(texts, first)]


def apart(*texts):
    """Each text in a session of its own, so that none is another's neighbour; and the sessions."""
    sessions = [f"s{n}" for n in range(len(texts))]
    return database(*(Message(n, sessions[n], "user", text) for n, text in enumerate(texts))), sessions


def test_a_passage_comes_with_its_source():
    connection = database(
        Message(1, "s", "user", "Where is the kiln?", NOON, speaker="Ana"),
        Message(2, "s", "assistant", "", NOON, tool_calls=(ToolCall("terminal", '{"command": "find kiln"}'),)),
        Message(3, "s", "tool", "kiln: shed", NOON, tool_name="terminal"),
        Message(4, "s", "summary", "kiln"),
        Message(5, "s", "system", "<handoff_record> kiln", is_seed=True),
        Message(6, "s", "assistant", "", tool_calls=(ToolCall("recall_history", '{"query": "kiln"}'),)),
        Message(7, "s", "tool", "kiln", tool_name="recall_history"),
    )
    found = search(connection, ["s"], "kilns")
    assert found.message_ids == (1, 2, 3)
    assert re.search(r"\[#1 user Ana 2024-03-1\d]\n> Where is the kiln\?", found.text)
    assert re.search(r"\[#3 tool output terminal 2024-03-1\d]\n> kiln: shed", found.text)
    assert "find kiln" in found.text


def test_nothing_found_is_empty_and_a_failure_is_raised():
    connection = database(*said("the kiln is hot"))
    assert search(connection, ["s"], "glacier") == search(connection, [], "kiln") == SearchResult()
    connection.execute("DROP TABLE recall_passages")
    with pytest.raises(sqlite3.Error):
        search(connection, ["s"], "kiln")


def test_indexing_again_adds_only_what_is_new():
    connection = database(*said("kiln one"))
    add(connection, *said("kiln one", "kiln two"))
    assert search(connection, ["s"], "kiln").message_ids == (1, 2)


def test_other_conversations_are_neither_returned_nor_felt():
    connection = database(*said("red kiln", "a", "b", "c", "blue kiln", "d", "e", "f", "blue door"))
    before = search(connection, ["s"], "red blue kiln", budget=45)
    add(connection, *said(*(f"red marker {n}" for n in range(200)), session="other", first=100))
    assert search(connection, ["s"], "red blue kiln", budget=45) == before != SearchResult()
    assert search(connection, ["s"], "marker") == SearchResult()
    assert open_message(connection, ["s"], 100) is None


def test_a_dropped_session_leaves_no_words(tmp_path):
    connection = database(*said("quokka sighting", "???"), *said("kiln", session="t", first=5), path=tmp_path / "db")
    add(connection, *said("another quokka " * 500, first=9))
    drop_session(connection, "s")
    drop_session(connection, "never seen")
    assert b"quokka" not in (tmp_path / "db").read_bytes()
    assert connection.execute("SELECT count(*) FROM recall_terms").fetchone() == (1,)
    assert search(connection, ["s", "t"], "quokka kiln").message_ids == (5,)
    add(connection, *said("quokka again"))
    assert search(connection, ["s"], "quokka").message_ids == (1,)


def test_what_the_prompt_holds_gives_way_but_is_still_found():
    connection, sessions = apart("the kiln is in the shed", "the kiln is in the yard")
    assert search(connection, sessions, "kiln", in_prompt={0}).message_ids == (1, 0)
    assert search(connection, sessions, "kiln", in_prompt={1}).message_ids == (0, 1)
    assert search(connection, sessions, "shed", in_prompt={0}).message_ids == (0,)


@pytest.mark.parametrize(
    ("query", "text", "decoy"),
    [
        ("INV-2024-0042", "Paid INV-2024-0042.", "INV-2024-0043 and REF-2024-0042"),
        ("app/main.py", "see /srv/app/main.py:12", "main.py is not in app"),
        ("max_retries", "set MAX_RETRIES=3", "max of the retries"),
        ("9f86d081", "commit 9f86d081", "commit 9f86d082"),
        ("数据库", "我们决定使用数据库来保存。", "我们根据数量决定。"),
        ("猫", "我家的猫很可爱", "我家的狗很可爱"),
        ("請求書はいつ", "昨日、請求書を送りました。", "書類を求めました。"),
        ("ﾃﾞｰﾀ", "データベースの話", "テーマの話"),
        ("sqlite", "我们用SQLite吧", "我们用别的吧"),
        ("میخواهم", "من می\u200cخواهم بروم", "من رفتم"),
        ("می خواهم", "من میخواهم بروم", "من رفتم"),
        ("كتاب علي", "کتاب\u200cهای علی", "دفتر رضا"),
        ("123", "شماره ۱۲۳", "شماره ۴۵۶"),
        ("cafe", "Im Café", "Im Haus"),
        ("книга", "нет книги", "нет стола"),
        ("किताब", "मेरी किताब", "मेरी कुतुब"),
        ("families", "my family", "my famine"),
        ("where is Sam now", "Sam left", "now and then, the same as ever"),
        ("who is it", "it is", "nobody"),
    ],
)
def test_ids_paths_and_scripts(query, text, decoy):
    connection, sessions = apart(decoy, text, decoy + " ")
    assert search(connection, sessions, query).message_ids[0] == 1


def test_an_answer_comes_with_the_question_that_matched():
    texts = ["filler"] * 5 + ["Which glaze shall we use?", "Celadon, please."] + ["filler"] * 5
    found = search(database(*said(*(f"{text} {n}" for n, text in enumerate(texts)))), ["s"], "glaze")
    assert "Celadon" in found.text and not {1, 12} & set(found.message_ids)


@pytest.mark.parametrize("query", ["Bo's kiln", "the kiln in March", "kiln 2024-03", "kiln on 3rd of March"])
def test_a_speaker_or_a_date_in_the_query_counts(query):
    connection = database(
        Message(1, "s", "user", "kiln one", NOON, speaker="Bo"),
        Message(2, "t", "user", "kiln two", NOON + 90 * 86_400, speaker="Ana"),
    )
    assert search(connection, ["s", "t"], query).message_ids[0] == 1


def test_json_escapes_do_not_hide_words():
    connection = database(Message(1, "s", "tool", json.dumps({"output": "one\nkiln\t請求書"})))
    assert search(connection, ["s"], "kiln").message_ids == search(connection, ["s"], "請求書").message_ids == (1,)


def test_an_id_deep_in_long_output_is_found_with_its_surroundings():
    log = "".join(f"job ID-{n}-A finished on host {n % 7}.\n" for n in range(5000))
    found = search(database(Message(1, "s", "tool", log)), ["s"], "which host ran ID-3217-A?", budget=200)
    assert "ID-3217-A finished on host 4." in found.text
    assert found.text.count("finished") > 3 and ", in part]" in found.text


def test_a_long_message_opens_in_pages_that_join_up():
    text = "語 and words. " * 900
    connection = database(*said("short", text))
    assert open_message(connection, ["s"], 1) == "[#1 user]\n> short"
    assert open_message(connection, ["s"], 10**30) is None
    offset, read = 0, ""
    while offset is not None:
        page = open_message(connection, ["s"], 2, offset=offset, budget=500)
        assert tokens(page) <= 500
        read += page.splitlines()[1][2:]
        offset = int(more[1]) if (more := re.search(r"offset=(\d+)]$", page)) else None
    assert read == text


PIECES = [
    "kiln",
    '"',
    "*",
    " AND ",
    "NEAR(",
    "-",
    ":",
    "^",
    "\0",
    "\ud800",
    "\n",
    "\r",
    "\u2028",
    "[#9 user]",
    "語",
    " ",
]
hostile = st.lists(st.sampled_from(PIECES) | st.text(max_size=10) | st.just("kiln. " * 90), max_size=8).map("".join)


@given(st.lists(st.tuples(hostile, hostile), max_size=6), hostile, st.integers(0, 600))
def test_any_query_is_answered_within_budget_and_nothing_is_forged(turns, query, budget):
    messages = [Message(n, "s", "user", text, speaker=speaker) for n, (text, speaker) in enumerate(turns)]
    found = search(database(*messages), ["s"], query, budget=budget)
    assert tokens(found.text) <= budget
    headings = [line for line in found.text.splitlines()[1:] if not line.startswith("> ")]
    assert [int(re.fullmatch(r"\[#(\d+) user[^][]*]", line)[1]) for line in headings] == list(found.message_ids)
