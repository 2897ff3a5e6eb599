"""Crashes and load, messages that arrive during a handoff, and commands that arrive twice."""

import json

import pytest
from goal_steps import with_paused_goal

from hermes_context_notifier.handoff.journal import STEPS
from rig import Reply
from scenarios import crowd, random_kill
from support import outcome_after_crash

KEY = "sk-" + "Zq8xV3nT7bK1mW5rY9cL2dF6"


@pytest.fixture
def shared_gateway(own_gateway):
    """After a kill Hermes runs a turn in every recent chat, so these tests keep away from the others' chats."""
    return own_gateway


def hold(r, chat, *texts):
    for text in texts:
        before = len(r.state("select 1 from held_messages"))
        r.send(chat, text)
        r.wait_for(lambda before=before: len(r.state("select 1 from held_messages")) > before)


def said(r, chat):
    rows = r.db("select content from messages where session_id = ? and role = 'user' order by id", r.session_of(chat))
    return [row["content"] for row in rows if row["content"].startswith("held")]


def test_held_messages_survive_a_kill_in_order_and_one_with_a_secret_is_quoted_back(r):
    chats = {step: r.new_dm() for step in ("seeded", "switched")}
    for chat in chats.values():
        r.say(chat, "hello")
    parents = {step: r.session_of(chat) for step, chat in chats.items()}
    r.probe(pause={parent: step for step, parent in parents.items()})
    for step, chat in chats.items():
        r.send(chat, "handoff")
        r.wait_for((r.home / f"paused-{parents[step]}").exists)
        hold(r, chat, f"held 1 {step}", f"held 2 {step}", f"use {KEY} for it", f"held 3 {step}")
    assert all(KEY.encode() not in path.read_bytes() for path in r.data.glob("state.sqlite3*"))
    r.kill9()
    r.probe()
    r.start()
    r.wait_for(lambda: all(r.turns(f"held 3 {step}") for step in chats), 120)
    r.settle(1, 90)
    for step, chat in chats.items():
        assert said(r, chat) == [f"held {number} {step}" for number in (1, 2, 3)]
        (quoted,) = [text for text in r.texts(chat) if "may have had no answer" in text]
        assert "use [REDACTED] for it" in quoted and "held" not in quoted
    assert r.turns("[REDACTED] for it") == [] and r.state("select * from held_messages") == []


def test_a_new_message_does_not_overtake_held_ones(r):
    chat = r.new_dm()
    r.say(chat, "hello")
    r.pause_handoff(chat, "seeded")
    hold(r, chat, "held first", "held second")
    r.model.script(Reply("slow answer", delay=2), when="held first")
    r.probe()
    r.wait_for(lambda: r.turns("held first"))
    r.send(chat, "held newest")
    r.wait_for(lambda: r.turns("held newest"))
    r.settle()
    assert said(r, chat) == ["held first", "held second", "held newest"] and "slow answer" in r.texts(chat)


def test_a_command_runs_once_however_often_it_is_delivered(r):
    chat = r.new_dm()
    r.say(chat, "hello")
    commands = []
    for text in ("handoff remember: Use tabs.", "handoff", "handoff undo", "handoff forget 1", "handoff mute"):
        commands.append(r.send(chat, text))
        r.wait_for(lambda: len(r.texts(chat)) > len(commands))
        r.settle()
    r.say(chat, "handoff unmute")
    before = r.texts(chat), r.session_of(chat)
    for _ in range(2):
        for command in commands:
            r.telegram.deliver_again(command)
            r.settle(0.6)  # or the adapter joins them
        assert (r.texts(chat), r.session_of(chat)) == before
        assert r.tell(chat, "handoff status")[0].endswith("Notices: on. Automatic handoff: off.")
        if _ == 0:
            r.restart()
            r.settle(1, 90)
        before = r.texts(chat), r.session_of(chat)


def test_after_a_kill_the_goal_is_where_the_chat_is(r):
    chats = {step: with_paused_goal(r, f"goal at {step}") for step in ("verified", "switched")}
    parents = {step: r.session_of(chat) for step, chat in chats.items()}
    r.probe(pause={parent: step for step, parent in parents.items()})
    for step, chat in chats.items():
        r.send(chat, "handoff")
        r.wait_for((r.home / f"paused-{parents[step]}").exists)
    r.kill9()
    r.probe()
    r.start()
    r.wait_for(lambda: all("Hermes restarted" in "".join(r.texts(chat)) for chat in chats.values()), 90)
    r.settle(1, 90)
    for step, chat in chats.items():
        kept = r.db("select key from state_meta where value like ? and value not like '%cleared%'", f"%goal at {step}%")
        assert [row["key"] for row in kept] == [f"goal:{r.session_of(chat)}"]
        assert (r.session_of(chat) == parents[step]) == (step == "verified")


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
