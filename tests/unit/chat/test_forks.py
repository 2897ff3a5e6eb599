"""Codes, and the ledgers of two chats that share a past."""

import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from promises import Promises

from hermes_context_notifier.base.errors import Refusal
from hermes_context_notifier.base.text import Message
from hermes_context_notifier.chat import forks, removal, status
from hermes_context_notifier.chat.commands import Command
from hermes_context_notifier.chat.grammar import parse
from hermes_context_notifier.memory import decisions, digests, extraction, search
from hermes_context_notifier.state import history


@pytest.fixture
def world():
    world = Promises()
    yield world
    world.teardown()


def settled(world, number):
    chain = status.synced_chain(world.home, world.chats[number].current())
    return [each.sentence for each in decisions.current(world.home.store, chain)]


def note(world, number, text):
    chat = world.pick(number)
    return status.remember(world.home, chat.current(), chat.key, text, "").number


def test_a_code_works_once_for_ten_minutes_and_not_in_its_own_chat(world):
    store = world.home.store
    replaced, code = (forks.new_code(store, "giver", "s", "{}") for _ in range(2))
    assert forks.redeem(store, replaced, "taker") is None and forks.redeem(store, code, "giver") is None
    with ThreadPoolExecutor(8) as pool:
        offers = list(pool.map(lambda n: forks.redeem(store, code.upper(), f"taker {n}"), range(8)))
    assert [offer.conversation for offer in offers if offer] == ["giver"]
    for seconds, works in ((595, True), (605, False)):
        code = forks.new_code(store, "giver", "s", "{}")
        with mock.patch("time.time", return_value=time.time() + seconds):
            assert bool(forks.redeem(store, code, "taker")) == works
    assert forks.without_codes(f"Is `{code}` it?") == "Is `[REDACTED]` it?"


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("handoff thread", Command("thread")),
        ("handoff thread: Why is it slow?", Command("thread", "Why is it slow?")),
        ("handoff move", Command("move")),
        ("handoff move?", Command("help")),
        ("`Handoff take HC-2345-bcdf-6789-ghjk`", Command("take", "hc-2345-bcdf-6789-ghjk")),
        ("/carry take hc-2345-bcdf-6789-ghjk", Command("take", "hc-2345-bcdf-6789-ghjk")),
        ("handoff take a long time", None),
    ],
)
def test_how_they_are_written(text, command):
    assert parse(text) == command


def test_what_is_noted_or_forgotten_later_stays_in_its_chat(world):
    world.say(0, False, False)
    first, second = note(world, 0, "Tabs."), note(world, 0, "Metric units.")
    world.fork(0, "thread")
    note(world, 0, "Only in the origin."), note(world, 1, "Only in the thread.")
    status.forget(world.home, world.chats[0].current(), first)
    status.forget(world.home, world.chats[1].current(), second)
    assert settled(world, 0) == ["Metric units.", "Only in the origin."]
    assert settled(world, 1) == ["Tabs.", "Only in the thread."]
    removal.conversation(world.home, world.chats[1].key).apply()
    assert settled(world, 0) == ["Metric units.", "Only in the origin."]


def test_only_the_origin_extracts_the_shared_past_and_the_other_gets_its_decisions(world):
    world.say(0, True, False)
    world.fork(0, "take")
    world.say(0, True, False)
    extraction.extract(world.home, world.chats[1].current(), lambda *_: pytest.fail("the giver's words were sent"))
    world.extract(0, None)
    before, after = settled(world, 0)
    status.forget(world.home, world.chats[0].current(), 1)
    assert settled(world, 0) == [after] and settled(world, 1) == [before]
    status.forget(world.home, world.chats[1].current(), 1)
    assert settled(world, 1) == []


def test_a_later_message_of_the_origin_cannot_be_opened_by_its_number(world):
    world.say(0, False, False)
    world.fork(0, "take")
    world.say(0, False, False)
    first, *_, last = (row["id"] for row in world.db.get_messages(world.chats[0].current()))
    opened = [search.run_tool(world.home, world.chats[1].current(), {"message_id": row}) for row in (first, last)]
    assert "Tell me about" in opened[0] and "has no message" in opened[1]


def test_forgetting_the_giver_leaves_what_is_the_takers_own(world):
    world.say(0, False, False), world.say(1, False, False)
    note(world, 1, "The taker's own.")
    world.fork(0, "take")
    assert settled(world, 1) == []
    note(world, 1, "Noted since.")
    world.forget(0)
    assert settled(world, 1) == ["Noted since."]
    world.handoff_undo(1)
    assert settled(world, 1) == ["The taker's own."]


def test_keep_brings_nothing_that_the_giver_left_behind(world):
    world.say(0, False, False), world.say(1, False, False)
    note(world, 0, "From a conversation that was not offered.")
    world.new(0), world.say(0, False, False)
    world.fork(0, "take")
    with pytest.raises(Refusal):
        status.keep(world.home, world.chats[1].current())
    assert settled(world, 1) == [] and status.keep(world.home, world.chats[0].current()) == 1


@pytest.mark.parametrize("first", [0, 1])
def test_forgetting_strikes_only_from_that_chats_digests(world, first):
    def accounts(number):
        chain = status.synced_chain(world.home, world.chats[number].current())
        return [each.text for each in digests.of_chain(world.home.store, chain)]

    world.say(0, False, False)
    number, session_id = note(world, 0, "Invoices go out on Fridays."), world.chats[0].current()
    stretch = [Message(world.db.get_messages(session_id)[0]["id"], session_id, "user", "", time.time())]
    digests.add(world.home.store, session_id, whole := "Invoices go out on Fridays. The roof leaks.", stretch)
    world.fork(0, "thread")
    status.forget(world.home, world.chats[first].current(), number)
    assert (accounts(first), accounts(1 - first)) == (["The roof leaks."], [whole])
    status.forget(world.home, world.chats[1 - first].current(), number)
    assert [row[0] for row in world.home.store.rows("SELECT DISTINCT text FROM ledger_digests")] == ["The roof leaks."]


def test_a_new_message_answers_its_own_chats_question(world):
    world.say(0, False, False)
    world.fork(0, "thread")
    asking, other = (chat.current() for chat in world.chats)
    world.db.append_message(asking, "assistant", "What is the password?")
    world.say(1, False, False)
    masked = [history.secrets_at(world.home, each).mask_new("swordfish", each).text for each in (asking, other)]
    assert masked == ["[REDACTED]", "swordfish"]


def test_a_secret_that_shows_after_a_later_handoff_is_masked_in_the_thread_too(world):
    world.say(0, False, False)
    note(world, 0, "The router is called gx7kq2mw9z.")
    world.fork(0, "thread")
    world.handoff(0)
    assert settled(world, 1) == ["The router is called gx7kq2mw9z."]
    world.db.append_message(world.chats[0].current(), "user", "My password is gx7kq2mw9z")
    world.say(0, False, False), world.say(1, False, False)
    assert settled(world, 0) == settled(world, 1) == ["The router is called [REDACTED]."]
