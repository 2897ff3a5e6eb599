"""What Hermes holds outside the transcript goes along with a handoff, and comes back with an undo."""

import json

import pytest
from goal_steps import pursue, with_paused_goal

from rig import Reply
from support import SOME_CALL, on_newer_host, words

TODO = SOME_CALL[0][0]
TODOS = [
    {"id": "1", "content": "Mend the importer", "status": "completed"},
    {"id": "2", "content": "Write the changelog", "status": "pending"},
]


def call(tool, **arguments):
    return Reply("", tool_calls=[(tool, arguments)])


def listed_todos(r, chat):
    """What the agent's own to-do tool returns."""
    r.say(chat, "What is left?", [call(TODO), Reply("listed")], until="listed")
    return [(todo["content"], todo["status"]) for todo in json.loads(r.last_turn().messages[-1]["content"])["todos"]]


def standing(r, kind, session):
    rows = r.db("select value from state_meta where key = ?", f"{kind}:{session}")
    return json.loads(rows[0]["value"])["status"] if rows[0]["value"] else "cleared"


def test_the_to_do_list_goes_along_outlives_the_agent_and_comes_back(r):
    chat = r.new_dm()
    r.say(chat, "Plan it.", [call(TODO, todos=TODOS), Reply("planned")], until="planned")
    assert "Went along: 1 open to-do." in r.hand_off(chat)
    r.say(chat, "Hello again.")
    r.say(chat, "/model other-model")  # which makes a new agent
    assert listed_todos(r, chat) == [("Mend the importer", "completed"), ("Write the changelog", "pending")]
    more = [{"id": "2", "status": "completed"}, {"id": "3", "content": "Tag the release", "status": "pending"}]
    r.say(chat, "Go on.", [call(TODO, todos=more, merge=True), Reply("went on")], until="went on")
    assert "Came back with it: 1 open to-do." in r.tell(chat, "handoff undo", until="Back on")[0]
    assert listed_todos(r, chat)[1:] == [("Write the changelog", "completed"), ("Tag the release", "pending")]


def test_a_list_that_the_continuation_emptied_stays_empty(r):
    chat = r.new_dm()
    r.say(chat, "Plan it.", [call(TODO, todos=TODOS), Reply("planned")], until="planned")
    r.hand_off(chat)
    r.say(chat, "Drop it all.", [call(TODO, todos=[]), Reply("dropped")], until="dropped")
    r.say(chat, "/model other-model")
    assert listed_todos(r, chat) == []


@pytest.mark.parametrize("automatic", [True, False])
def test_a_handoff_comes_between_two_steps_of_a_goal_which_goes_on(r, automatic):
    r.configure(auto_at=70 if automatic else None)
    chat = r.new_dm()
    r.say(chat, "hello", prompt_tokens=10_000)
    parent, goal = r.session_of(chat), f"port module {chat.id}"
    steps = pursue(r, goal, [20_000, 110_000 if automatic else 30_000, 30_000, 35_000, 40_000])
    r.send(chat, f"/goal {goal}")
    if not automatic:
        r.wait_for(lambda: len(steps) == 2)
        r.send(chat, "handoff")
    r.wait_for(lambda: "achieved" in "".join(r.texts(chat)), 90)
    r.settle()
    (receipt,) = [text for text in r.texts(chat) if text.startswith("🔁 Handed off")]
    assert "Went along: the goal." in receipt and "The goal goes on" in receipt
    assert ("automatically" in receipt) == automatic and "Context:" not in "".join(r.texts(chat))
    in_child = ["<handoff_record>" in step.text for step in steps]
    assert in_child == sorted(in_child) and len(steps) == 5 and in_child.count(False) in (2, 3)
    assert [text for text in r.texts(chat) if text.startswith("step")] == [f"step {n} of {goal}" for n in range(1, 6)]
    assert (standing(r, "goal", parent), standing(r, "goal", r.session_of(chat))) == ("cleared", "done")


def test_a_paused_goal_stays_paused_and_undo_brings_it_back(r):
    chat = with_paused_goal(r, "sort the archive")
    parent = r.session_of(chat)
    r.say(chat, "/yolo")
    receipt = r.hand_off(chat)
    child = r.session_of(chat)
    assert "Went along: the goal.\nLeft behind: /yolo." in receipt and "Just carry on" in receipt
    assert "sort the archive" in r.tell(chat, "/goal status")[0]
    assert (standing(r, "goal", parent), standing(r, "goal", child)) == ("cleared", "paused")
    assert "Came back with it: the goal." in r.tell(chat, "handoff undo", until="Back on")[0]
    assert (standing(r, "goal", parent), standing(r, "goal", child)) == ("paused", "cleared")


@pytest.mark.skipif(not on_newer_host(), reason="0.19 has neither")
def test_a_loop_and_a_heartbeat_go_along_and_come_back(r):
    chat = r.new_dm()
    r.say(chat, "hello")
    r.say(chat, "/heartbeat every 9h check the mail")
    r.say(chat, "/loop 9h check the build")
    parent = r.session_of(chat)
    assert "Went along: the loop, the heartbeat." in r.hand_off(chat)
    sessions = parent, r.session_of(chat)
    assert [standing(r, kind, each) for kind in ("loop", "heartbeat") for each in sessions] == ["cleared", "active"] * 2
    r.tell(chat, "handoff undo", until="Back on")
    assert [standing(r, kind, each) for kind in ("loop", "heartbeat") for each in sessions] == ["active", "cleared"] * 2


def test_a_background_process_reports_to_the_continuation(r):
    chat = r.new_dm()
    go = r.root / "work" / f"go{chat.id}"
    command = f"until [ -e {go} ]; do sleep 0.1; done; echo built$((6*7))"
    replies = [call("terminal", command=command, background=True, notify_on_complete=True), Reply("started")]
    r.say(chat, "Build it.", replies, until="started")
    assert "Background processes keep running." in r.hand_off(chat)
    go.touch()
    (report,) = r.wait_for(lambda: r.turns("built42"), 60)
    assert "<handoff_record>" in report.text
    r.settle()


def test_a_rule_is_back_within_the_turn_that_compacted_it_away(r):
    chat, rule = r.new_dm(), "never touch the legacy folder"
    for number in range(6):
        text = f"Decided: {rule}" if number == 3 else f"filler {number}"
        r.say(chat, text, words(700, f"long{number}"), prompt_tokens=30_000)
    sizes = [30_000, 80_000, 120_000, *[160_000, 40_000, 45_000, 50_000] * 2]
    steps = [
        Reply(
            words(700, f"step{n}"), tool_calls=[("terminal", {"command": f"echo {n}"})], prompt_tokens=size, delay=0.2
        )
        for n, size in enumerate(sizes)
    ]
    first = len(r.turns())
    r.say(
        chat,
        "Now refactor everything.",
        [*steps, Reply("finished", prompt_tokens=55_000)],
        until="finished",
        timeout=120,
    )
    r.say(chat, "And the rest.", prompt_tokens=56_000)
    requests = r.turns()[first:]
    compacted = [at + 1 for at, size in enumerate(sizes) if size == 160_000]
    assert all("long3" not in requests[at].text and "CONTEXT COMPACTION" in requests[at].text for at in compacted)
    assert [request.text.count(f"{rule} (by") for request in requests[compacted[0] :]] == [1] * len(
        requests[compacted[0] :]
    )
    sent = [[(message["role"], message["content"]) for message in request.messages] for request in requests]
    for at in range(compacted[0] + 1, len(requests)):
        if at not in compacted:  # what the provider has cached is still the start of the request
            assert sent[at][: len(sent[at - 1])] == sent[at - 1], at
    for request in requests:
        assert all("<decisions>" not in m["content"] for m in request.messages if m["role"] == "tool")
    stored = r.db("select content from messages where session_id = ? and role = 'tool'", r.session_of(chat))
    assert all(rule not in row["content"] for row in stored)
