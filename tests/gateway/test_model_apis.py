"""The plugin under Hermes' Anthropic Messages and OpenAI Responses modes, against servers that enforce their rules."""

import itertools
import json
import re
import sqlite3
from contextlib import closing

import pytest

from extractor import is_extraction
from rig import Reply
from rig.anthropic_messages import MessagesServer
from rig.openai_responses import ResponsesServer
from support import PluginRig, on_newer_host, words

MODELS = {MessagesServer: "claude-rig", ResponsesServer: "rig-model"}


@pytest.fixture(scope="module", params=MODELS, ids=["messages", "responses"])
def gateway(request):
    with PluginRig(model_api=request.param, model=MODELS[request.param]) as rig:
        yield rig


@pytest.fixture
def r(gateway):
    yield gateway
    # Hermes 0.19 does not translate our wish for structured output, so we ask again without it.
    faults = [request.fault for request in gateway.model_requests if request.fault]
    assert faults in ([], ["response_format: Extra inputs are not permitted"] * (not on_newer_host()))
    assert gateway.blocked == []
    assert [line for line in gateway.our_warnings() if "Error" in line] == []


def step(number, **fields):
    """Two tool calls at once."""
    calls = [("terminal", {"command": f"echo {side}$(({number}+100))"}) for side in ("left", "right")]
    return Reply(words(700, f"step{number}"), tool_calls=calls, **fields)


def assert_cache_holds(requests):
    for earlier, later in itertools.pairwise(requests):
        assert later.cache_units[: len(earlier.cache_units)] == earlier.cache_units


def test_a_notice_an_extraction_and_a_handoff(r):
    chat, counts = r.new_dm(), {"prompt_tokens": 80_000, "cached_tokens": 60_000}
    told = r.tell(chat, "Decided: we keep leeks", [step(1, **counts), Reply("done", **counts)], until="Context")
    assert told[-1].startswith("📏 Context: 50% (80K/150K)")
    assert ("cache_control" in json.dumps(r.last_turn().body)) == isinstance(r.model, MessagesServer)
    r.wait_for(lambda: r.state("select 1 from decisions where sentence like '%leeks%'"))
    asked = [request.body for request in r.model_requests if is_extraction(request)][-1]
    assert ("output_config" in asked) == (on_newer_host() and isinstance(r.model, MessagesServer))
    r.hand_off(chat)
    first = len(r.turns())
    r.say(chat, "Go on.", [step(2), Reply("went on")], until="went on")
    requests = r.turns()[first:]
    assert requests[0].text.count("<handoff_record>") == 1 and requests[0].last_user.startswith("Go on.")
    assert "D1 [decisions] we keep leeks" in requests[0].text and "echo left$((1+100))" in requests[0].text
    assert "right102" in requests[1].text
    assert_cache_holds(requests)


def test_the_record_is_given_again_after_undo(r):
    chat = r.new_dm()
    r.say(chat, "The codeword is quince.")
    r.hand_off(chat)
    # As a terminal's `/undo` leaves it; a chat's stops at the handoff.
    with closing(sqlite3.connect(r.home / "state.db", timeout=10)) as database, database:
        database.execute("update messages set active = 0 where session_id = ?", [r.session_of(chat)])
        database.execute("update sessions set rewind_count = 1 where id = ?", [r.session_of(chat)])
    first = len(r.turns())
    r.say(chat, "What was it?", [step(1), step(2), Reply("found")], until="found")
    r.say(chat, "Thanks.")
    requests = r.turns()[first:]
    assert [request.text.count("<handoff_record>") for request in requests] == [1] * 4
    assert "quince" in requests[0].text and requests[0].last_user.startswith("What was it?")
    assert not r.db(
        "select 1 from messages where session_id = ? and active and content like '%quince%'", r.session_of(chat)
    )
    assert_cache_holds(requests)


def test_a_rule_is_back_within_the_turn_that_compacted_it_away(r):
    chat, rule = r.new_dm(), "never touch the legacy folder"
    for number in range(6):
        text = f"Decided: {rule}" if number == 2 else f"filler {number}"
        r.say(chat, text, words(700, f"long{number}"), prompt_tokens=30_000)
    sizes = [80_000, 120_000, 160_000, 40_000, 45_000]
    steps = [step(n, prompt_tokens=size, cached_tokens=size - 900, delay=0.2) for n, size in enumerate(sizes)]
    first = len(r.turns())
    r.say(chat, "Now refactor.", [*steps, Reply("finished", prompt_tokens=55_000)], until="finished", timeout=120)
    r.say(chat, "And the rest.", prompt_tokens=56_000)
    requests = r.turns()[first + sizes.index(160_000) + 1 :]
    assert not re.search("^Decided: ", requests[0].text, re.M)  # the message is gone, though a summary may quote it
    assert [request.text.count(f"{rule} (by") for request in requests] == [1] * 4
    assert all(rule not in str(m["content"]) for m in requests[-1].messages if m["role"] == "tool")
    assert_cache_holds(requests)
