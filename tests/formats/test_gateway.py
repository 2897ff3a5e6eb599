"""A real gateway starts on the home of each format, and each chat goes on where it was."""

import itertools
import re
import time
from datetime import datetime

import pytest
import yaml
from formats import snapshot
from formats.snapshot import CONTINUED, KILLED_AFTER_SWITCH, KILLED_BEFORE_SWITCH, MUTED, OFFERED, PLANNER, QUIET

from rig import Reply
from rig.chat import Message
from support import NAME, PluginRig, outcome_after_crash


@pytest.fixture(scope="module", params=snapshot.FORMATS)
def number(request):
    return request.param


@pytest.fixture(scope="module")
def sessions(number):
    return snapshot.released(number)["sessions"]


@pytest.fixture(scope="module")
def r(number):
    """The tests of a format share it, and no two use the same chat."""
    saved = yaml.safe_load((snapshot.saved(number) / "config.yaml").read_text().replace("@MODEL@", ""))
    settings = saved["plugins"]["entries"][NAME]["settings"]
    config = {"session_reset": {"mode": "none"}, "sessions": {"auto_prune": False}}  # the home only gets older
    with PluginRig(settings=settings, config=config, start=False) as rig:
        snapshot.unpack(number, rig.home, rig.model.url)
        rig.configure()
        rig.telegram._ids = itertools.count(1000)  # a real service does not use a message's id twice
        for shown in snapshot.released(number).get("shown", ()):
            text, buttons = shown["text"], shown["buttons"]
            rig.telegram.sent.append(Message(shown["id"], shown["chat"], None, 1, text, text, {}, buttons=buttons))
        if number >= 2:  # a held message is delivered for an hour, and quoted back after that
            for chat, age in ((KILLED_AFTER_SWITCH, 0), (KILLED_BEFORE_SWITCH, 7200)):
                sql = "UPDATE held_messages SET held_at = ? WHERE conversation LIKE ?"
                rig.state(sql, time.time() - age, f"%:{chat.id}")
        rig.start()
        rig.wait_for(lambda: rig.texts(KILLED_BEFORE_SWITCH) and rig.texts(KILLED_AFTER_SWITCH), 90)
        rig.settle(0.5, 90)
        yield rig
        assert rig.blocked == [] and rig.our_warnings() == []


def recall(r, chat, **arguments):
    r.say(chat, "look it up", [Reply("", tool_calls=[("recall_history", arguments)]), Reply("looked")], until="looked")
    return r.last_turn().messages[-1]["content"]


def numbers_in(listed):
    return [int(digits) for digits in re.findall(r"^D(\d+) ", listed, re.M)]


def decision_numbers(r, chat):
    return numbers_in(r.tell(chat, "handoff decisions")[0])


def tap(r, chat, label, until):
    """Tap the chat's one button of this label, and give the message that it is on."""
    (message,) = [message for message in r.messages(chat) if label in message.buttons]
    r.telegram.tap(chat, message, message.buttons[label])
    r.wait_for(lambda: any(until in text for text in r.texts(chat)), what=until)
    r.settle()
    return message


def needs_format(number, first):
    if number < first:
        pytest.skip(f"first stored by format {first}")


def test_the_interrupted_handoffs_are_settled_and_so_are_the_messages_that_they_held(r, number, sessions):
    if number >= 2:
        fresh, stale = (f"Held in the chat that {name}: is the gate shut?" for name in ("moved", "stayed"))
        r.wait_for(lambda: r.turns(fresh) and any(stale in text for text in r.texts(KILLED_BEFORE_SWITCH)))
        r.settle()
        assert len(r.turns(fresh)) == 1 and "tamarind" in r.turns(fresh)[0].text and r.turns(stale) == []
    assert not outcome_after_crash(r, KILLED_BEFORE_SWITCH, sessions["stayed"], "marjoram")
    assert outcome_after_crash(r, KILLED_AFTER_SWITCH, sessions["moved"], "tamarind")


def test_the_chain_goes_on(r, number, sessions):
    assert r.session_of(PLANNER) == sessions["second"]
    status = r.tell(PLANNER, "weiter status")[0]
    assert "(77K/150K)" in status and "Session 2 of its chain, with 6 decisions" in status
    assert {1: "20 calls", 2: "21 calls"}[number] in status
    listed = r.tell(PLANNER, "handoff decisions")[0]
    assert re.search(r"^D4 .*[Pp]rint the labels on Fridays.* \(unconfirmed\)$", listed, re.M)
    assert numbers_in(listed) == [1, 3, 4, 5, 7, 8]
    assert "decision 9" in r.tell(PLANNER, "handoff remember: Water at dawn.")[0]

    assert r.notices(PLANNER, 78_000, expected=False) == []
    assert len(re.findall(r"\bD1\b.*the catalogue is kept in SQLite", r.last_turn().text)) == 1
    (notice,) = r.notices(PLANNER, 84_000)
    assert notice.startswith("📏 Context: 55% (84K/150K), rig-model high")
    assert [text for text in r.texts(PLANNER) if "Context: 45%" in text] == []  # a stored gauge is replaced
    assert not any("Decided:" in request.last_user for request in r.model_requests if not request.is_agent)

    assert "SEED-40417-k" in recall(r, PLANNER, query="supplier order number")
    assert "Row 7 of leeks is sown in week 16" in recall(r, PLANNER, query="leeks week 16")  # lost to the compaction
    assert "REGION=north-field" in recall(r, PLANNER, message_id=8)
    assert recall(r, PLANNER, query="boathouse").startswith("Nothing found")

    r.tell(PLANNER, "handoff undo")
    assert r.session_of(PLANNER) == sessions["first"]
    assert decision_numbers(r, PLANNER) == [1, 3, 4, 5, 7, 9]  # the note comes back too
    r.hand_off(PLANNER)
    prompt = r.prompt(PLANNER)
    assert "The codeword is heliotrope." in prompt and "The importer is open." in prompt

    r.configure(auto_at=None)  # so that only the chat's own choice is left
    try:
        r.prompt(PLANNER)
        r.notices(PLANNER, 145_000, expected="Handed off")
    finally:
        r.configure()


def test_a_muted_chat_stays_muted_and_is_not_handed_off(r, sessions):
    assert "Notices: muted. Automatic handoff: off." in r.tell(MUTED, "handoff status")[0]
    assert r.notices(MUTED, 140_000, expected=False) == []
    assert decision_numbers(r, MUTED) == [1] and r.session_of(MUTED) == sessions["muted"]


def test_a_quiet_chat_stays_quiet_and_its_continuity_file_is_read(r):
    (path,) = r.data.glob(f"state/*dm-{QUIET.id}-*.md")
    now = datetime.now().isoformat(timespec="seconds")  # a file over a day old is not given to the model
    path.write_text(re.sub(r"\d{4}-\d\d-\d\dT[\d:]+", now, path.read_text()))
    assert r.notices(QUIET, 85_000, expected=False) == []
    assert r.notices(QUIET, 115_000)[0].startswith("⚠️ Context: 75%")
    r.say(QUIET, "/new")
    prompt = r.prompt(QUIET)
    assert "<previous_session_context>" in prompt and "in the boathouse" in prompt and "trellis" not in prompt


def test_a_stored_offer_can_be_tapped(r, number, sessions):
    needs_format(number, 2)
    assert tap(r, OFFERED, "Hand off", "Handed off").deleted
    assert r.session_of(OFFERED) != sessions["offered"] and "sorrel" in r.prompt(OFFERED)


def test_a_moved_to_do_is_still_open_and_a_stored_receipt_can_be_tapped(r, number, sessions):
    needs_format(number, 2)
    assert "lovage" in r.prompt(CONTINUED)
    assert "1 open to-do" in r.tell(CONTINUED, "handoff preview")[0]
    assert not tap(r, CONTINUED, "Undo", "Back on").buttons
    assert r.session_of(CONTINUED) == sessions["left"]
