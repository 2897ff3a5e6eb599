import copy

import pytest

from hermes_context_notifier.host.requests import ModelRequest

ASK = {"role": "user", "content": "go"}
CACHED = {"cache_control": {"type": "ephemeral"}}
# By API: a tool's call and result, and how they look once the text is added.
FORMATS = {
    "chat_completions": lambda n: [
        {"role": "assistant", "tool_calls": [{"id": f"c{n}"}]},
        {"role": "tool", "tool_call_id": f"c{n}", "content": "{}"},
    ],
    "anthropic_messages": lambda n: [
        {"role": "assistant", "content": [{"type": "tool_use", "id": f"c{n}"}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": f"c{n}", "content": "{}"}]},
    ],
    "codex_responses": lambda n: [
        {"type": "function_call", "call_id": f"c{n}"},
        {"type": "function_call_output", "call_id": f"c{n}", "output": "{}"},
    ],
    "bedrock_converse": lambda n: [
        {"role": "assistant", "content": [{"toolUse": {"toolUseId": f"c{n}"}}]},
        {"role": "user", "content": [{"toolResult": {"toolUseId": f"c{n}", "content": [{"text": "{}"}]}}]},
    ],
}


@pytest.mark.parametrize("mode", FORMATS)
def test_an_addition_keeps_its_place_and_changes_no_result(mode):
    field, step = "input" if mode == "codex_responses" else "messages", FORMATS[mode]
    first, later = {field: [ASK, *step(1)]}, {field: [ASK, *step(1), *step(2)]}
    untouched = copy.deepcopy(later)
    addition = ModelRequest(first, mode).addition("RULE")
    once, again = (ModelRequest(each, mode).with_additions([addition])[field] for each in (first, later))
    assert again == [*once, *step(2)] and later == untouched and str(once).count("RULE") == 1
    assert once[:3] == first[field] or once[2]["content"][:-1] == step(1)[1]["content"]
    roles = [message.get("role") for message in once]
    assert roles[-1] == "user" != roles[-2]
    assert not ModelRequest({field: [ASK, *step(2)]}, mode).has_place_for(addition)


def test_it_follows_a_users_message_through_a_cache_mark_and_past_its_twin():
    marked = {"role": "user", "content": [{"type": "text", "text": "go", **CACHED}]}
    addition = ModelRequest({"messages": [marked]}, "chat_completions").addition("RULE")
    later = {"messages": [ASK, {"role": "assistant", "content": "done"}, marked]}
    amended = ModelRequest(later, "chat_completions").with_additions([addition])["messages"]
    assert [message["content"] for message in amended] == ["go\n\nRULE", "done", marked["content"]]


@pytest.mark.parametrize("mode", ["chat_completions", "anthropic_messages"])
def test_the_cached_words_stay_the_same_when_the_cache_mark_moves_on(mode):
    marked = {"role": "user", "content": [{"type": "text", "text": "go", **CACHED}]}
    first = ModelRequest({"messages": [marked]}, mode)
    later = ModelRequest({"messages": [ASK, *FORMATS[mode](1)]}, mode)
    once, again = (each.with_additions([first.addition("RULE")])["messages"][0]["content"] for each in (first, later))
    assert once == [{"type": "text", "text": again, **CACHED}] and marked["content"][0]["text"] == "go"


@pytest.mark.parametrize("mode", FORMATS)
def test_an_opening_comes_first_and_parts_no_call_from_its_result(mode):
    field, step = "input" if mode == "codex_responses" else "messages", FORMATS[mode](1)
    system = [{"role": "system", "content": "be brief"}] * (mode == "chat_completions")
    for rest, roles in (([ASK, *step], ["user", "assistant"]), ([*step, ASK], ["user"])):
        opened = ModelRequest({field: [*system, *rest]}, mode).opening_with("RECORD")
        messages = opened.with_additions([])[field]
        assert opened.opening() == "RECORD" and messages[: len(system)] == system and messages[-len(rest) :] == rest
        assert [message["role"] for message in messages[len(system) : -len(rest)]] == roles


@pytest.mark.parametrize(("model", "roles"), [("devstral-2", ["tool", "assistant", "user"]), ("gpt", ["tool", "user"])])
def test_an_addition_after_a_result_keeps_the_order_of_roles_that_the_model_needs(model, roles):
    messages = [ASK, {"role": "assistant", "tool_calls": [{"id": "c"}]}, {"role": "tool", "tool_call_id": "c"}]
    request = ModelRequest({"model": model, "messages": messages}, "chat_completions")
    assert [each["role"] for each in request.with_additions([request.addition("RULE")])["messages"][2:]] == roles
