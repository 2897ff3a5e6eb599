"""The model servers refuse what their APIs refuse. Otherwise passing them would show nothing."""

import httpx
import pytest

from rig.anthropic_messages import MessagesServer
from rig.openai_responses import ResponsesServer


def user(*content):
    return {"role": "user", "content": list(content)}


def assistant(*content):
    return {"role": "assistant", "content": list(content)}


ASK, ANSWER = {"role": "user", "content": "go"}, {"role": "assistant", "content": "done"}
TEXT = {"type": "text", "text": "go"}
MARKED = TEXT | {"cache_control": {"type": "ephemeral"}}
USE, RESULT = {"type": "tool_use", "id": "c"}, {"type": "tool_result", "tool_use_id": "c"}
CALL, OUTPUT = {"type": "function_call", "call_id": "c"}, {"type": "function_call_output", "call_id": "c"}
REASONING = {"type": "reasoning"}
CASES = {
    MessagesServer: [
        ([user(*[MARKED] * 4), assistant(USE), user(RESULT, TEXT)], ""),
        ([user(*[MARKED] * 5)], "maximum of 4"),
        ([ANSWER, ASK], "first message"),
        ([ASK, ASK], "alternate"),
        ([ASK, {"role": "tool", "content": "x"}], "Unexpected role"),
        ([ASK, assistant(), ASK], "non-empty"),
        ([ASK | {"content": " "}], "non-whitespace"),
        ([user(TEXT | {"type": "input_text"})], "Input tag"),
        ([ASK | {"name": "x"}], "Extra inputs"),
        ([ASK, assistant(USE), ASK, ANSWER, user(RESULT)], "immediately after"),
        ([ASK, assistant(USE), user(TEXT, RESULT)], "come first"),
        ([ASK, ANSWER, user(RESULT)], "tool_result"),
        ([ASK, *[assistant(USE), user(RESULT)] * 2], "unique"),
    ],
    ResponsesServer: [
        ([ASK, REASONING, CALL, OUTPUT, ASK], ""),
        ([ASK, CALL, ASK], "No tool output"),
        ([ASK, OUTPUT, CALL], "No tool call"),
        ([ASK, REASONING, ASK], "following item"),
        ([{"role": "tool", "content": "x"}], "'tool'"),
        ([{"role": "user"}], "Missing"),
        ([user(TEXT)], "'text'"),
        ([ASK, assistant(TEXT | {"type": "input_text"})], "'input_text'"),
        ([user(MARKED | {"type": "input_text"})], "cache_control"),
    ],
}


@pytest.mark.parametrize("api", CASES)
def test_a_broken_rule_is_a_400_that_names_it(api):
    server = api({"m": 8000})
    field, more = ("input", {}) if api is ResponsesServer else ("messages", {"max_tokens": 9})
    try:
        with httpx.Client(trust_env=False) as client:
            for messages, fault in CASES[api]:
                answer = client.post(server.url + api.path, json={"model": "m", field: messages, **more})
                assert answer.status_code == (400 if fault else 200) and fault in answer.text, messages
    finally:
        server.close()
