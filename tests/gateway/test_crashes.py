"""Crashes and load."""

import json

import pytest

from hermes_context_notifier.handoff.journal import STEPS
from scenarios import crowd, random_kill
from support import outcome_after_crash


def test_after_a_kill_each_chat_is_wholly_on_one_session_and_is_told_which(r):
    """One SIGKILL strikes a handoff at every step boundary at once, each in a chat of its own."""
    chats = {step: r.new_dm() for step in STEPS}
    for step, chat in chats.items():
        r.say(chat, "/model other-model", quiet=0.1)
        r.say(chat, "/reasoning high", quiet=0.1)
        r.say(chat, f"The codeword is {step}-heliotrope.", quiet=0.1)
    untold = r.new_dm()
    r.say(untold, "hello", quiet=0.1)
    r.telegram.fail("Handed off", times=100)
    r.say(untold, "handoff: water the plants", "watered", until="watered")
    r.telegram.stop_failing()
    parents = {step: r.session_of(chat) for step, chat in chats.items()}
    r.probe(pause={parent: step for step, parent in parents.items()})
    for step in (*STEPS[1:], STEPS[0]):
        r.send(chats[step], "handoff: send the invoice")
        r.wait_for((r.home / f"paused-{parents[step]}").exists)
    r.kill9()
    r.probe()
    r.start()
    r.wait_for(lambda: all("Hermes restarted" in "".join(r.texts(chat)) for chat in chats.values()), 90)
    r.settle(2, 90)

    for step, chat in chats.items():
        moved = outcome_after_crash(r, chat, parents[step], f"{step}-heliotrope")
        assert moved == (step in ("switched", "recorded")), step
        assert r.last_turn().body["model"] == "other-model"
        assert "Your task was not started" in "".join(r.texts(chat))
        if moved:
            assert ", other-model high" in r.notices(chat, 80_000)[0]
    assert r.turns("send the invoice") == []
    assert sum(text.startswith("🔁 Handed off earlier") for text in r.texts(untold)) == 1
    assert "not started" not in "".join(r.texts(untold))
    assert (
        r.state(
            "select * from journal where parent in (select value from json_each(?))", json.dumps([*parents.values()])
        )
        == []
    )


@pytest.mark.parametrize("seed", [1, 3])
def test_a_kill_at_a_random_moment_loses_no_conversation(r, seed):
    assert len(random_kill(r, seed)) == 4


def test_many_conversations_at_once(r):
    assert crowd(r, 15) > 0
