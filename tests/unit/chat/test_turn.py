"""An ordinary turn opens no database on its own thread, and still misses nothing."""

from types import SimpleNamespace

import pytest

from extractor import extract, minutes
from hermes_context_notifier.chat import status
from hermes_context_notifier.chat.turn import Turn, Turns
from hermes_context_notifier.host.requests import AgentMessages
from hermes_context_notifier.state import sessions


@pytest.fixture
def begin(home):
    turns, messages = Turns(), []

    def begin(session):
        messages.append({"role": "user", "content": "go on"})
        turn = Turn(home, "key", "cli", session, False, SimpleNamespace(identity=1, compactions=0))
        return turns.begin(turn, AgentMessages(messages), False)

    return begin


def sum_up(home):
    extract(home, lambda material: minutes(material, summary="The garden is large."))


def test_a_sessions_own_summary_costs_its_next_turn_no_reading_but_a_note_reaches_it(home, begin, monkeypatch):
    home.chat("s", "The garden is large.")
    assert begin("s") == ""
    sum_up(home)
    opened = []
    with monkeypatch.context() as patch:
        patch.setattr(home, "database", lambda: opened.append(1))
        assert begin("s") == "" and not opened
    status.remember(home, "s", "key", "Water at dusk.", "")
    assert "Water at dusk." in begin("s")


def test_a_summary_that_comes_after_the_handoff_reaches_the_continuation(home, begin):
    home.chat("s", "The garden is large.")
    home.chat("t", "go on")
    sessions.begin(home.store, "t", "key", "handoff", "s")
    assert begin("t") == ""
    sum_up(home)
    assert "The garden is large." in begin("t")
