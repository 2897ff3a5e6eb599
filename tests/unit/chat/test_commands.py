"""The brief, the search, what `/new` leaves and whose a decision is, without a gateway."""

import pytest

from hermes_context_notifier.base.errors import Refusal
from hermes_context_notifier.carry import record
from hermes_context_notifier.chat import commands, grammar, status
from hermes_context_notifier.chat.commands import Command
from hermes_context_notifier.chat.turn import note_new
from hermes_context_notifier.memory import decisions
from hermes_context_notifier.state import sessions, speakers


@pytest.mark.parametrize(
    ("message", "verb", "text"),
    [
        ("handoff to a new thread", "thread", ""),
        ("Hand off in a thread, please.", "thread", ""),
        ("handoff to a new thread: write the tests", "thread", "write the tests"),
        ("handoff this chat to Telegram", "move", ""),
        ("/carry to claude code", "brief", ""),
        ("handoff to a file", "brief", ""),
        ("handoff to telegram?", "help", "move"),
        ("handoff to codex so I can go on there", "help", "brief"),
        ("handoff to a fresh session", "help", "handoff"),
        ("handoff to my laptop", "help", "thread move brief"),
        ("handoff search Where is the KEY?", "search", "Where is the KEY?"),
        ("handoff search: it", "search", "it"),
        ("handoff search", "help", "search"),
        ("handoff: search the logs", "handoff", "search the logs"),
    ],
)
def test_plain_words_get_their_command(message, verb, text):
    command = grammar.parse(message)
    assert (command.verb, command.text) == (verb, text)


@pytest.mark.parametrize(
    "note",
    [
        *("Handoff to Dr. Lee at 7: patient stable", "Handoff to Claude at 7", "handoff to QA failed"),
        *("Handoff to Slack\nteam", "handoff in progress", "handoff as planned", "handoff to telegram 👎"),
        *("handoff search is broken", "Handoff search party:\nnorth ridge done", "don't hand off to telegram"),
    ],
)
def test_a_note_is_no_command(note):
    assert grammar.parse(note) is None


def test_a_brief_is_markdown_without_our_tools(home, caller):
    home.chat("s", "Plan the garden\n## not a heading", "Beds first.")
    too_long = decisions.Decision("s", 0, "decisions", "mind the beds, " * 20_000, "", "Al", "", True)
    decisions.add(home.store, status.synced_chain(home, "s"), too_long)
    text = commands.run(caller(), Command("brief")).text
    assert "earlier decisions are in force too.)" in text and "recall_history" not in text
    assert "]\n\n> Plan the garden  \n> ## not a heading\n\n[" in text
    assert commands.run(caller(place="terminal"), Command("brief")) == text
    with pytest.raises(Refusal, match="hermes carry brief"):
        commands.run(caller(platform="irc"), Command("brief"))


def test_a_group_is_not_shown_a_session_from_a_direct_message(home, caller):
    home.chat("s", "The walrus is ill", "Sorry.", source="telegram", chat_type="dm")
    assert "walrus" in commands.run(caller(), Command("search", "walrus"))
    assert "walrus" not in commands.run(caller(place="group"), Command("search", "walrus"))


def test_an_old_decision_goes_by_name_until_the_name_has_an_id(home, caller):
    home.chat("s", "hello", "hi")
    for text in ("Mondays.", "Tuesdays."):
        status.remember(home, "s", "k", text, "Alice")
    alice = caller(place="group", name="Alice", user_id="t:1")
    with pytest.raises(Refusal, match="only its author"):
        commands.run(caller(place="group", name="Bob", user_id="t:2"), Command("forget", "1"))
    assert "Forgot" in commands.run(alice, Command("forget", "1"))
    speakers.note(home.store, "k", "Alice", "t:1", 2e9)
    with pytest.raises(Refusal, match="only its author"):
        commands.run(caller(place="group", name="Alice", user_id="t:2"), Command("forget", "2"))
    assert "Forgot" in commands.run(alice, Command("forget", "2"))


def test_a_name_is_of_whoever_wrote_under_it_last(home):
    for name, user, at in (("Al", "1", 10), ("Al] [x", "2", 20), ("Al", "1", 30)):
        speakers.note(home.store, "k", name, user, at)
    assert [speakers.behind(home.store, "k", "Al", at) for at in (5, 19, 20, 35)] == ["1", "1", "2", "1"]
    assert speakers.behind(home.store, "other", "Al", 35) == ""


def test_keep_brings_what_is_in_force_once_with_its_authors(home, caller):
    home.chat("old", "hello", "hi")
    home.chat("s")
    status.remember(home, "old", "k", "The banner is green.", "Alice", "t:1")
    status.remember(home, "old", "k", "The banner is pink.", "Bob", "t:2")
    status.forget(home, "old", status.remember(home, "old", "k", "Dropped.", "Bob").number)
    note_new(home, "s", "old")
    assert sessions.get(home.store, "s").previous is None
    assert commands.run(caller(), Command("keep")) == "Brought along: 2 decisions."
    kept = decisions.current(home.store, status.synced_chain(home, "s"))
    assert [(each.who, each.who_id) for each in kept] == [("Alice", "t:1"), ("Bob", "t:2")]
    lines = record.decision_lines(kept, 1000)
    assert "[D2 by Bob may differ" in lines[0] and "overrule this" not in commands.run(caller(), Command("decisions"))
    assert [each.who for each in decisions.in_seed("\n".join(lines), 0)] == ["Alice", "Bob"]
    with pytest.raises(Refusal, match="no decisions are waiting"):
        commands.run(caller(), Command("keep"))
