import asyncio

import pytest

from hermes_context_notifier.base.errors import Refusal
from hermes_context_notifier.chat import moves, waiting
from hermes_context_notifier.chat.moves import Move
from hermes_context_notifier.handoff import journal
from hermes_context_notifier.host import work_state

pytestmark = pytest.mark.looptime

AFTER_TURN = "⏳ I will hand off when this turn ends."
AFTER_BACKGROUND = '⏳ I will hand off when the background work has reported. "handoff undo" calls it off.'


def hand_off(w, task=""):
    w.coordinator.hand_off(w.home, w.chat, waiting.Waiting(w.chat, w.message(task, is_internal=True)) if task else None)


def arrives(w, text, **flags):
    return w.coordinator.hold(w.home, w.chat, w.message(text, **flags))


async def test_a_short_wait_is_not_announced_and_a_long_one_is_once(world):
    world.chat.run_turn(0.5)
    hand_off(world)
    assert await world.finished() == [(2.5, "receipt")]
    world.chat.run_turn(60)
    hand_off(world)
    assert (await world.finished())[1:] == [(3.5, AFTER_TURN), (64.5, "receipt")]
    assert journal.unfinished(world.home.store) == []


async def test_the_task_comes_first_and_held_messages_follow_one_at_a_time(world):
    hand_off(world, "the task")
    assert arrives(world, "one") and arrives(world, "two")
    await asyncio.sleep(5)
    assert arrives(world, "three")
    turns = [(2, "turn: the task"), (12, "turn: one"), (22, "turn: two"), (32, "turn: three")]
    assert await world.finished() == [(2, "receipt"), *turns]
    assert not arrives(world, "four") and waiting.left_by_other_runs(world.home.store, "") == []


async def test_stop_and_background_results_reach_the_running_turn_but_not_a_switch(world):
    world.chat.run_turn(0.5)
    hand_off(world)
    assert not arrives(world, "/stop") and not arrives(world, "result", is_internal=True)
    await asyncio.sleep(1)
    assert arrives(world, "result", is_internal=True)
    assert await world.finished() == [(2.5, "receipt"), (2.5, "turn: result")]


def ask(w, task):
    w.coordinator.ask(
        w.home, w.chat, w.message(f"handoff: {task}"), waiting.Waiting(w.chat, w.message(task, is_internal=True))
    )


async def test_an_unanswered_question_keeps_the_message_on_disk_and_then_gives_it_to_the_model(world):
    ask(world, "bed 4")
    await asyncio.sleep(100)
    assert [each.text for each in waiting.left_by_other_runs(world.home.store, "")] == ["handoff: bed 4"]
    await asyncio.sleep(201)
    assert (await world.finished())[1:] == [(300, "turn: handoff: bed 4")] and world.chat.session_id == "parent"


async def test_a_message_in_doubt_calls_off_the_handoff_that_waits(world):
    world.chat.run_turn(30)
    hand_off(world)
    await asyncio.sleep(5)
    ask(world, "cancel")
    await asyncio.sleep(301)
    assert (await world.finished())[-1][1] == "turn: handoff: cancel" and world.chat.session_id == "parent"


async def test_a_task_that_is_sent_again_runs_once(world):
    ask(world, "gieß")
    ask(world, "gieß")
    await asyncio.sleep(1)
    hand_off(world, "gieß")
    assert [text for _, text in await world.finished()][2:] == ["receipt", "turn: gieß"]
    assert waiting.left_by_other_runs(world.home.store, "") == []


async def test_calling_it_off_gives_the_held_messages_to_the_old_session(world):
    world.chat.run_turn(30)
    hand_off(world)
    arrives(world, "one")
    await asyncio.sleep(5.5)
    world.coordinator.undo(world.home, world.chat)
    expected = [(1, AFTER_TURN), (5.5, "Called off. This chat stays on its session."), (30, "turn: one")]
    assert await world.finished() == expected
    assert world.chat.session_id == "parent" and journal.unfinished(world.home.store) == []


async def test_a_switch_cannot_be_called_off_or_given_another_task(world):
    hand_off(world, "first")
    await asyncio.sleep(1)
    world.coordinator.undo(world.home, world.chat)
    hand_off(world, "first")
    hand_off(world, "second")
    said = [text[:20] for _, text in await world.finished()]
    assert said == ["The chat is being mo", "A handoff is already", "receipt", "turn: first"]


async def test_the_chat_goes_on_while_a_delegation_runs(world):
    world.chat.delegating = True
    hand_off(world)
    await asyncio.sleep(100.5)
    assert not arrives(world, "meanwhile")
    world.chat.delegating = False
    assert await world.finished() == [(0, AFTER_BACKGROUND), (103, "receipt")]


async def test_a_result_that_never_comes_is_waited_for_thirty_seconds(world, monkeypatch):
    monkeypatch.setattr(moves, "_outstanding", lambda move: (1, 0))
    hand_off(world)
    assert await world.finished() == [(0, AFTER_BACKGROUND), (32, "receipt")]


async def test_after_a_failure_the_messages_are_answered_and_the_task_is_not_started(world, monkeypatch):
    def refuse(*_):
        raise Refusal.of("seed_differs")

    monkeypatch.setattr(moves, "_run_engine", refuse)
    hand_off(world, "the task")
    arrives(world, "one")
    (_, failure), (_, turn) = await world.finished()
    assert failure.startswith("⚠️ No handoff:") and failure.endswith("Your task was not started; send it again.")
    assert turn == "turn: one"


@pytest.mark.parametrize(
    ("others", "is_active", "turns"), [([], True, ["step"]), ([], False, []), (["one"], True, ["one"])]
)
async def test_a_goals_step_runs_once_after_an_automatic_handoff(world, monkeypatch, others, is_active, turns):
    monkeypatch.setattr(work_state, "goal_is_active", lambda _: is_active)
    assert not arrives(world, "step", is_goal_step=True)
    world.coordinator.note_due("chat", "parent")
    assert arrives(world, "step", is_goal_step=True) and all(arrives(world, text) for text in others)
    assert [text for _, text in await world.finished()] == ["receipt", *(f"turn: {text}" for text in turns)]


async def test_an_automatic_handoff_needs_a_quiet_chat_on_the_session_that_was_full(world):
    def starts():
        return world.coordinator.start_automatically(world.home, world.chat)

    world.coordinator.note_due("chat", "earlier")
    assert not starts()
    world.coordinator.note_due("chat", "parent")
    world.chat.run_turn(1)
    assert not starts()
    await asyncio.sleep(2)
    assert starts() and await world.finished() == [(4, "receipt")] and not starts()


async def test_a_request_during_a_recovery_follows_it(world):
    world.coordinator.start(Move(world.home, world.chat, "recovery"), lambda move: asyncio.sleep(5))
    hand_off(world, "the task")
    assert await world.finished() == [(7, "receipt"), (7, "turn: the task")]


async def test_a_task_that_joins_anothers_handoff_is_still_its_authors(world):
    bobs = type(world.chat)()
    world.chat.run_turn(0.5)
    hand_off(world)
    world.coordinator.hand_off(world.home, bobs, waiting.Waiting(bobs, world.message("the task", is_internal=True)))
    assert await world.finished() == [(2.5, "receipt")] and bobs.log == [(2.5, "turn: the task")]
