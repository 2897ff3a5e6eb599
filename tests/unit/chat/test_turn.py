"""What a turn's requests are given, without a gateway."""

import json
import threading
from types import SimpleNamespace

import pytest

from extractor import chain, extract, minutes
from hermes_context_notifier.base.text import tokens
from hermes_context_notifier.chat import status
from hermes_context_notifier.chat.turn import Turn, Turns
from hermes_context_notifier.host.limits import Limits
from hermes_context_notifier.host.requests import ModelRequest
from hermes_context_notifier.memory import decisions, index, indexing, passages
from hermes_context_notifier.memory.search import SearchResult
from hermes_context_notifier.state import history, sessions

PAST = [
    *("Good morning!", "Good morning! What shall we do?"),
    *("Danke, mein Mietvertrag endet im Mai.", "Notiert."),
    *("The dinner budget is 40 euros. I am allergic to peanuts.", "Noted."),
    *("Thanks! The locker code is 4417.", "Noted."),
    *("Raise the dinner budget to 55 euros.", "Done."),
]


class Chat:
    def __init__(self, home):
        self.home, self.turns, self.messages, self.sent = home, Turns(), [], []
        self.agent = SimpleNamespace(identity=1, compactions=0, limits=Limits(200_000, 150_000, True))

    def say(self, text, session="t", reply="ok"):
        """One turn. Gives the text of its request."""
        self.messages.append({"role": "user", "content": text})
        turn = Turn(self.home, "key", "cli", session, False, self.agent, user=text)
        assert self.turns.begin(turn, False) == ""
        request = {"messages": list(self.messages)}
        self.sent = (self.turns.amend(turn, ModelRequest(request, "chat_completions")) or request)["messages"]
        self.messages.append({"role": "assistant", "content": reply})
        return "\n".join(message["content"] for message in self.sent)


@pytest.fixture
def chat(home, monkeypatch):
    """The session "t", which continues "s"."""
    monkeypatch.setattr(passages, "PATIENCE", 60)
    home.chat("s", *PAST)
    home.chat("t", "go on")
    sessions.begin(home.store, "t", "key", "handoff", "s")
    return Chat(home)


def sum_up(home):
    extract(home, lambda material: minutes(material, summary="The dinner budget is raised."))


def test_a_whole_prompt_costs_a_turn_no_reading_but_a_note_reaches_it_until_it_is_dropped(home, monkeypatch):
    home.chat("s", *PAST)
    chat = Chat(home)
    chat.say("one", "s")
    sum_up(home)
    opened = []
    with monkeypatch.context() as patch:
        patch.setattr(home, "database", lambda: opened.append(1))
        assert "<" not in chat.say("my dinner budget?", "s") and not opened
    status.remember(home, "s", "key", "Water at dusk.", "")
    assert "Water at dusk." in chat.say("two", "s")
    cached = chat.sent
    status.remember(home, "s", "key", "Feed the cat.", "")
    assert "Feed the cat." in chat.say("three", "s") and chat.sent[: len(cached)] == cached
    decisions.forget(home.store, chain(home), 1)
    home.changes.note()
    assert "Water" not in (shown := chat.say("four", "s")) and shown.count("Feed the cat.") == 1


def test_a_decision_that_hermes_has_stored_counts_as_given_and_is_withdrawn_once(home, chat):
    status.remember(home, "t", "key", "Water at dusk.", "")
    assert chat.say("ok\n\n<decisions>\nD1 [decisions] Water at dusk.\n</decisions>").count("Water") == 1
    decisions.forget(home.store, chain(home, "t"), 1)
    assert [chat.say("ok").count("D1 [withdrawn]") for _ in range(2)] == [1, 1]


def test_a_dropped_decision_whose_message_is_in_the_prompt_is_taken_back_by_that_message(home):
    home.chat("s", "Use tabs. Ship on Friday. password=hunter2222", "Shall I drop the old table?", "yes", "Done.")
    for row, sentence in [(1, "Use tabs."), (1, "Ship on Friday."), (3, "Drop the old table.")]:
        decisions.add(home.store, chain(home), decisions.Decision("s", row, "decisions", sentence, "", "Al", "", True))
    chat = Chat(home)
    assert chat.say("one", "s") == "one"
    status.forget(home, "s", 1)
    told = chat.say("two", "s")
    assert "no longer holds, apart from D2; do not act on it:\n> Use tabs. Ship" in told and "hunter" not in told
    assert "D2 [decisions] Ship on Friday." in told
    cached = chat.sent
    status.forget(home, "s", 3)
    told = chat.say("three", "s")
    assert "> yes\nIt followed:\n> Shall I drop the old table?" in told and chat.sent[: len(cached)] == cached
    assert told.count("[withdrawn]") == 2
    status.forget(home, "s", 2)
    assert "apart from" not in (told := chat.say("four", "s")) and told.count("[withdrawn]") == 3
    home.db.rewind_to_message("s", 3)
    home.changes.note()
    assert "old table" not in chat.say("five", "s")


def test_a_dropped_decision_of_an_earlier_session_is_taken_back_only_where_its_message_was_carried(home, chat):
    decisions.add(home.store, chain(home), decisions.Decision("s", 5, "decisions", "40 euros", "", "Al", "", True))
    status.forget(home, "t", 1)
    assert "withdrawn" not in chat.say("ok")
    carried = Chat(home)
    carried.messages += [{"role": "user", "content": f"> {PAST[4]}"}, {"role": "assistant", "content": "ok"}]
    assert "D1 [withdrawn]" in carried.say("ok")


def test_beside_an_image_hermes_is_given_nothing_to_store_and_the_request_has_it(home, chat):
    turn = Turn(home, "key", "cli", "t", False, chat.agent, user="handoff, and my locker code?\n[image]")
    request = {"messages": [{"role": "user", "content": [{"type": "text", "text": turn.user}, {"type": "image_url"}]}]}
    assert chat.turns.begin(turn, False, is_text=False) == ""
    sent = str(chat.turns.amend(turn, ModelRequest(request, "chat_completions")))
    assert "move to a fresh session" in sent and "4417" in sent


def test_a_digest_that_comes_after_the_handoff_reaches_the_continuation_once(home, chat):
    assert "<" not in chat.say("ok")
    sum_up(home)
    assert [chat.say("ok").count("The dinner budget is raised.") for _ in range(2)] == [1, 1]


@pytest.mark.parametrize("text", ["thanks", "Good morning", "danke!", "how are you?", "谢谢", "👍", "ok, thanks"])
def test_small_talk_recalls_nothing(chat, text):
    assert chat.say(text) == text


@pytest.mark.parametrize(
    ("text", "answer"),
    [("locker code", "4417"), ("order dinner for me", "peanuts"), ("Mein Mietvertrag?", "im Mai"), ("locker?", "4417")],
)
def test_a_short_message_with_a_subject_recalls(chat, text, answer):
    assert answer in chat.say(text)


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("I'm allergic to peanuts, by the way.", "any allergies"),
        ("Ich bin allergisch gegen Erdnüsse.", "meine Allergie?"),
        ("Soy alérgica a los cacahuetes.", "¿mi alergia?"),
        ("Booking reference: QX7P2M", "booking ref"),
        ("Gate: B12", "gate"),
        ("Meine Buchungsnummer ist QX7P2M", "Buchungsnummer"),
        ("Wifi is on the fridge, it's bluefox", "thanks! wifi password"),
    ],
)
def test_a_fact_said_once_is_found_by_a_word_of_its_root(home, chat, said, asked):
    home.db.append_message("s", "user", said)
    assert said in chat.say(asked)


@pytest.mark.parametrize("text", ["Have a nice day", "Wie geht es dir heute?", "好的，谢谢你", "¿Qué tal?", "continue"])
def test_small_talk_recalls_nothing_though_its_words_are_rare_in_a_short_chat(home, chat, text):
    home.db.append_message("s", "user", f"The neighbour wrote to me with {text} at the end")
    assert chat.say(text) == text


def test_a_question_that_was_asked_before_still_recalls(home, chat):
    for role, text in [("user", "Locker code?"), ("assistant", "I forget.")] * 3:
        home.db.append_message("s", role, text)
    assert "4417" in chat.say("locker code?")


def test_in_a_group_the_same_words_come_from_each_speaker_and_thanks_by_name_recall_nothing(home):
    with home.store.writing() as connection:
        said = enumerate(["Ann", "Bob"], 1)
        index.add_documents(connection, [index.Document("g", n, "user", who, 0, "I'm vegan.", True) for n, who in said])
        assert passages.recall(connection, ["g"], "who is vegan", 1000).message_ids == (1, 2)
        assert not passages.recall(connection, ["g"], "thanks Bob", 1000).text


def test_a_correction_that_does_not_name_its_subject_comes_after_the_old_value(home, chat):
    for role, text in [("user", "The dentist is on Tuesday."), ("assistant", "Fine."), ("user", "No, make it Friday.")]:
        home.db.append_message("s", role, text)
    shown = chat.say("when is the dentist")
    assert shown.index("Tuesday") < shown.index("Friday")


def test_the_message_of_a_forgotten_decision_is_recalled_as_withdrawn(home, chat):
    said = decisions.Decision("s", 5, "decisions", "The dinner budget is 40 euros.", "", "the user", "", True)
    decisions.add(home.store, chain(home, "t"), said)
    assert "withdrawn" not in chat.say("dinner budget?")
    decisions.forget(home.store, chain(home, "t"), 1)
    assert "withdrawn a decision made in #5:" in (shown := chat.say("dinner budget?")) and "peanuts" in shown


def test_passages_kept_for_a_long_turn_go_when_it_is_undone(chat):
    chat.say("my locker code?", reply="work " * 5000)
    assert "4417" in chat.say("ok")
    chat.messages.clear()
    assert chat.say("thanks") == "thanks"


def test_the_latest_value_comes_last_and_nothing_comes_that_the_prompt_has(chat):
    shown = chat.say("What is the dinner budget?", reply=f"You wrote:\n> {PAST[4]}")
    assert shown.index("40 euros") < shown.index("55 euros")
    shown = chat.say("What is the dinner budget?")
    assert shown.count("40 euros") == shown.count("55 euros") == shown.count("<recalled>") == 1
    assert "shown above: #5." in shown


def test_passages_stay_after_a_long_turn_until_their_source_is_deleted(home, chat):
    chat.say("my locker code?", reply="work " * 5000)
    cached = chat.sent
    assert "4417" in chat.say("ok") and chat.sent[: len(cached)] == cached
    home.db.delete_session("s")
    assert "4417" not in chat.say("my locker code?")


def test_neither_what_was_undone_nor_tool_output_is_recalled_even_from_an_index_that_is_behind(home, chat, monkeypatch):
    home.db.append_message("s", "tool", "locker code 9999", tool_name="terminal", tool_call_id="c")
    last = home.db.append_message("s", "user", "The locker code is now 8888.")
    assert "8888" in (shown := chat.say("my locker code?")) and "9999" not in shown
    home.db.rewind_to_message("s", last)
    monkeypatch.setattr(indexing, "update_index", lambda *_: None)
    assert "8888" not in (shown := chat.say("my locker code?")) and "4417" in shown


def test_a_broken_or_stuck_index_costs_only_the_passages(home, chat, monkeypatch):
    status.remember(home, "t", "key", "Water at dusk.", "")
    released = threading.Event()
    monkeypatch.setattr(passages, "PATIENCE", 0.1)
    for fault in (lambda *_: 1 / 0, lambda *_: released.wait()):
        monkeypatch.setattr(passages, "recall", fault)
        assert "Water at dusk." in (shown := chat.say("my locker code?")) and "4417" not in shown
    released.set()


def test_one_setting_turns_recall_off(home, chat):
    (home.path / ".env").write_text("HERMES_CONTEXT_NOTIFIER_RECALL=false")
    home.refresh()
    assert chat.say("my locker code?") == "my locker code?"


def test_a_compaction_brings_back_the_work_and_the_decisions_within_their_share(home, chat):
    call = {"id": "c", "function": {"name": "terminal", "arguments": json.dumps({"command": "pytest tests/fares"})}}
    result = json.dumps({"output": "FAILED tests/fares/test_zone.py::test_night", "exit_code": 1})
    home.db.append_message("s", "assistant", "", tool_calls=[call])
    home.db.append_message("s", "tool", result, tool_name="terminal", tool_call_id="c")
    for number in range(200):
        status.remember(home, "s", "key", f"Rule {number}: " + "keep the fares as they are, " * 5, "")
    home.db.archive_and_compact("s", [{"role": "user", "content": "[CONTEXT SUMMARY]: fares"}])
    shown = chat.say("ok", "s")
    assert "test_night" in shown and "Rule 199" in shown and 3500 < tokens(shown) <= 4500
    assert chat.say("ok", "s") == f"{shown}\nok\nok"


def test_in_a_long_chain_that_is_new_to_the_process_only_a_tool_call_waits_for_the_work(home, chat, monkeypatch):
    monkeypatch.setattr(history, "_QUICK_TO_LEARN", 100)
    monkeypatch.setattr(passages, "for_turn", lambda *_: SearchResult())
    home.chat("s", "go on", "What is the password?", "Tr0ub4dor&3xq")
    call = {"id": "c", "function": {"name": "terminal", "arguments": json.dumps({"command": "deploy Tr0ub4dor&3xq"})}}
    home.db.append_message("s", "assistant", "", tool_calls=[call])
    home.db.append_message("s", "tool", '{"output": "", "exit_code": 1}', tool_name="terminal", tool_call_id="c")
    home.db.archive_and_compact("s", [{"role": "user", "content": "[CONTEXT SUMMARY]: fares"}])
    turn = Turn(home, "key", "cli", "s", False, chat.agent, user="ok")
    messages = [{"role": "user", "content": "ok"}]
    chat.turns.begin(turn, False)
    assert "deploy" not in str(chat.turns.amend(turn, ModelRequest({"messages": messages}, ""))) and turn.is_slow
    messages += [{"role": "assistant", "content": ""}, {"role": "tool", "content": "", "tool_call_id": "d"}]
    sent = str(chat.turns.amend(turn, ModelRequest({"messages": messages}, "")))
    assert "deploy [REDACTED]" in sent and "Tr0ub4dor" not in sent


def test_a_turn_waits_for_the_index_only_if_it_lacks_a_little_of_the_past(home, chat, monkeypatch):
    delays, index_soon = [], indexing.index_soon
    monkeypatch.setattr(indexing, "index_soon", lambda *given: delays.append(given[3:]) or index_soon(*given[:3]))
    assert "4417" in chat.say("my locker code?") and delays == [()]
    home.chat("t", "Still in the prompt.", "Yes.")
    assert "4417" in chat.say("my locker code?") and delays == [()]
    home.chat("s", "x " * 600_000)
    chat.say("my locker code?")
    assert delays == [(), (passages.PATIENCE,)]
