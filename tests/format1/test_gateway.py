"""A real gateway starts on a home of format 1, and each chat goes on where it was."""

import itertools
import json
import re
from datetime import datetime

import pytest
import yaml
from format1 import snapshot
from format1.snapshot import KILLED_AFTER_SWITCH, KILLED_BEFORE_SWITCH, MUTED, PLANNER, QUIET

from rig import Reply
from support import NAME, PluginRig, outcome_after_crash

SESSIONS = json.loads((snapshot.HERE / "released.json").read_bytes())["sessions"]


@pytest.fixture(scope="module")
def r():
    """The tests share it, and no two use the same chat."""
    saved = yaml.safe_load((snapshot.SAVED / "config.yaml").read_text().replace("@MODEL@", ""))
    settings = saved["plugins"]["entries"][NAME]["settings"]
    config = {"session_reset": {"mode": "none"}, "sessions": {"auto_prune": False}}  # the home only gets older
    with PluginRig(settings=settings, config=config, start=False) as rig:
        snapshot.unpack(rig.home, rig.model.url)
        rig.configure()
        rig.telegram._ids = itertools.count(1000)  # a real service does not use a message's id twice
        rig.start()
        rig.wait_for(lambda: rig.texts(KILLED_BEFORE_SWITCH) and rig.texts(KILLED_AFTER_SWITCH), 90)
        rig.settle(1)
        yield rig
        assert rig.blocked == [] and rig.our_warnings() == []


def recall(r, chat, **arguments):
    r.say(chat, "look it up", [Reply("", tool_calls=[("recall_history", arguments)]), Reply("looked")], until="looked")
    return r.last_turn().messages[-1]["content"]


def decision_numbers(r, chat):
    return [int(number) for number in re.findall(r"^D(\d+) ", r.tell(chat, "handoff decisions")[0], re.M)]


def test_the_interrupted_handoffs_are_settled(r):
    assert not outcome_after_crash(r, KILLED_BEFORE_SWITCH, SESSIONS["stayed"], "marjoram")
    assert outcome_after_crash(r, KILLED_AFTER_SWITCH, SESSIONS["moved"], "tamarind")


def test_the_chain_goes_on(r):
    assert r.session_of(PLANNER) == SESSIONS["second"]
    status = r.tell(PLANNER, "weiter status")[0]
    assert "(77K/150K)" in status and "Session 2 of its chain, with 6 decisions" in status and "20 calls" in status
    listed = r.tell(PLANNER, "handoff decisions")[0]
    assert re.search(r"^D4 .*Print the labels on Fridays.* \(unconfirmed\)$", listed, re.M)
    assert decision_numbers(r, PLANNER) == [1, 3, 4, 5, 7, 8]
    assert "decision 9" in r.tell(PLANNER, "handoff remember: Water at dawn.")[0]

    assert r.notices(PLANNER, 78_000, expected=False) == []
    assert r.last_turn().text.count("D1 [decisions] the catalogue is kept in SQLite") == 1
    (notice,) = r.notices(PLANNER, 84_000)
    assert notice.startswith("📏 Context: 55% (84K/150K), rig-model high")
    assert not any("Decided:" in request.last_user for request in r.model_requests if not request.is_agent)

    assert "SEED-40417-k" in recall(r, PLANNER, query="supplier order number")
    assert "REGION=north-field" in recall(r, PLANNER, message_id=8)
    assert recall(r, PLANNER, query="boathouse").startswith("Nothing found")

    r.tell(PLANNER, "handoff undo")
    assert r.session_of(PLANNER) == SESSIONS["first"]
    assert decision_numbers(r, PLANNER) == [1, 3, 4, 5, 7]
    r.hand_off(PLANNER)
    prompt = r.prompt(PLANNER)
    assert "The codeword is heliotrope." in prompt and "The importer is open." in prompt

    r.configure(auto_at=None)  # so that only the chat's own choice is left
    try:
        r.prompt(PLANNER)
        r.notices(PLANNER, 145_000, expected="Handed off")
    finally:
        r.configure()


def test_a_muted_chat_stays_muted_and_is_not_handed_off(r):
    assert "Notices: muted. Automatic handoff: off." in r.tell(MUTED, "handoff status")[0]
    assert r.notices(MUTED, 140_000, expected=False) == []
    assert decision_numbers(r, MUTED) == [1] and r.session_of(MUTED) == SESSIONS["muted"]


def test_a_quiet_chat_stays_quiet_and_its_continuity_file_is_read(r):
    (path,) = r.data.glob(f"state/*dm-{QUIET.id}-*.md")
    now = datetime.now().isoformat(timespec="seconds")  # a file over a day old is not given to the model
    path.write_text(re.sub(r"\d{4}-\d\d-\d\dT[\d:]+", now, path.read_text()))
    assert r.notices(QUIET, 85_000, expected=False) == []
    assert r.notices(QUIET, 115_000)[0].startswith("⚠️ Context: 75%")
    r.say(QUIET, "/new")
    prompt = r.prompt(QUIET)
    assert "<previous_session_context>" in prompt and "in the boathouse" in prompt and "trellis" not in prompt
