"""What the plugin needs goes missing: a private name of Hermes', or its own database."""

import json
import sqlite3
import threading

import pytest

from extractor import take_minutes
from hermes_context_notifier.host.private import NEEDS
from rig import Reply, dm
from support import PluginRig

IN_A_GATEWAY = [name for name, need in NEEDS.items() if need.without and need.owner not in ("terminal", "other")]
AT_START = [name for name in IN_A_GATEWAY if NEEDS[name].owner != "agent"]

# What stops working without each. With the others, everything tried here still works.
WITHOUT_NOTICES = {"adapter", "source", "agent"}
WITHOUT_COMMANDS = {"adapter", "key", "authorise", "slash_access"}
WITHOUT_HANDOFFS = {"evict", "switch", "database", "guards", "queued"}
VITAL = WITHOUT_NOTICES | WITHOUT_COMMANDS | WITHOUT_HANDOFFS
VERBS = {"evict": "move", "guards": "pause"}
MISSING = {name: {name} for name in IN_A_GATEWAY if name in VITAL} | {"all the others": set(IN_A_GATEWAY) - VITAL}


@pytest.fixture(scope="module")
def r():
    with PluginRig() as rig:
        yield rig


def test_a_group_hears_where_a_handoff_failed_but_not_where_the_home_is(r):
    chat = r.new_group()
    r.say(chat, "hello")
    blocked = r.home / "handoffs" / r.session_of(chat)
    blocked.parent.mkdir(exist_ok=True)
    blocked.write_text("a file")
    told = r.tell(chat, "handoff", until="No handoff")[0].replace("\\", "")
    assert f"handoffs/{blocked.name}" in told and str(r.home.parent) not in told
    blocked.unlink()
    r.hand_off(chat)
    r.say(chat, "handoff preview", until="nothing has been said")
    assert not any("nothing has been said" in line for line in r.our_warnings())


def test_extractions_that_hang_do_not_hold_up_another_chats(r):
    release, chats = threading.Event(), [r.new_dm() for _ in range(3)]
    r.model.responder = lambda request: ("hang" in request.last_user and release.wait(60), take_minutes(request))[1]
    try:
        for chat, text in zip(chats, ("Please hang", "Please hang", "Decided: plant leeks"), strict=True):
            r.model.script(Reply("ok", prompt_tokens=120_000), when=text)
            r.send(chat, text)
            r.wait_for(lambda chat=chat: any("Context" in each for each in r.texts(chat)))
        r.wait_for(lambda: r.state("select 1 from decisions where sentence like '%leeks%'"))
        assert r.model.in_flight
    finally:
        release.set()


@pytest.mark.parametrize("needs", MISSING.values(), ids=MISSING)
def test_a_missing_private_name_turns_off_only_its_feature(r, needs):
    chat = r.new_dm()
    r.probe(hide=sorted(needs))
    r.say(chat, "The codeword is heliotrope.", prompt_tokens=10_000, quiet=0.1)
    told = not needs & WITHOUT_NOTICES
    assert len(r.notices(chat, 80_000, expected=told, quiet=0.1)) == told
    parent = r.session_of(chat)
    outcome = (
        "for the model" if needs & WITHOUT_COMMANDS else "No handoff" if needs & WITHOUT_HANDOFFS else "Handed off"
    )
    r.say(chat, "handoff", "for the model", until=outcome, quiet=0.1)
    assert (r.session_of(chat) != parent) == (outcome == "Handed off")
    assert "heliotrope" in r.prompt(chat, quiet=0.1)
    for need in needs:
        assert len([line for line in r.our_warnings() if f"has no {NEEDS[need].names[0]}" in line]) <= 1
    assert [line for line in r.our_warnings() if line.endswith("Error")] == []


@pytest.mark.parametrize("need", ["evict", "guards"])
def test_a_handoff_that_cannot_work_is_neither_offered_nor_tried_until_it_can(r, need):
    chat = r.new_dm()
    r.probe(hide=[])
    r.say(chat, "hello", prompt_tokens=10_000, quiet=0.1)
    r.tell(chat, "handoff auto on", until="at 95%")
    r.probe(hide=[need])
    (notice,) = r.say(chat, "go on", prompt_tokens=144_000, until="Context")[1:]
    assert notice.text.startswith("🚨 Context: 95% ") and "handoff" not in notice.text
    assert r.state("select * from buttons where session_id = ?", r.session_of(chat)) == []
    assert "gives no way to" in r.tell(chat, "handoff", until="No handoff")[0]
    assert "gives no way to" in r.tell(chat, "handoff auto on", until="Not done")[0]
    assert r.our_warnings().count(f"Handoffs are off on telegram: this Hermes gives no way to {VERBS[need]} the chat.")
    r.probe(hide=[])
    assert r.notices(chat, 145_000, expected="Handed off")


def test_the_gateway_tries_its_own_side_when_it_starts(r):
    def tried():
        r.restart()
        r.wait_for(lambda: "telegram" in r.state("select value from notes where name = 'handoffs tried'")[0][0])
        return r.carry("check", "--verbose")

    r.probe(hide=[], fail=["evict"])
    check, cause = tried(), "on telegram: Hermes raised TypeError: another signature."
    assert check.returncode == 1 and f"The gateway has turned handoffs off {cause}" in check.stdout
    assert f"Handoffs are off {cause}" in r.our_warnings()
    r.probe()
    sessions, check = r.db("select id from sessions"), tried()
    assert check.returncode == 0 and "has tried what a handoff uses on telegram" in check.stdout, check.stdout
    assert "an undo worked on scratch data" in check.stdout and r.db("select id from sessions") == sessions
    assert not list((r.root / "tmp").glob("hermes-carry-*"))


def test_a_name_that_only_a_turn_can_miss_is_in_check(r):
    r.probe(hide=["turn_id"])
    r.say(r.new_dm(), "hello")
    assert "This Hermes has no _current_turn_id" in r.carry("check").stdout


def test_each_missing_name_is_one_line_in_the_log_and_in_check(r):
    r.probe(hide=AT_START)
    (r.home / "logs" / "agent.log").write_text("")
    r.restart()
    assert r.tell(r.new_dm(), "hello") == ["ok"]
    check = r.carry("check")
    assert check.returncode == 1
    for need in map(NEEDS.get, AT_START):
        line = f"This Hermes has no {' or '.join(need.names)}: {need.without}."
        assert check.stdout.count(line) == r.our_warnings().count(line) == 1


def damage(path):
    path.write_bytes(b"not a database" * 300)


def make_newer(path):
    connection = sqlite3.connect(path)
    connection.execute("PRAGMA user_version = 999")
    connection.close()


def test_an_unusable_database_costs_no_reply_and_is_kept(r):
    r.probe()
    r.stop()
    path = r.data / "state.sqlite3"
    for side in ("-wal", "-shm"):
        path.with_name(path.name + side).unlink(missing_ok=True)
    faults = (
        (make_newer, "newer release", "Update the plugin"),
        (damage, "damaged", "move the file aside"),
        (lambda path: (path.write_bytes(sound), path.chmod(0o400)), "read-only", "writable"),
    )
    sound = path.read_bytes()
    for fault, named, remedy in faults:
        fault(path)
        before = path.read_bytes()
        if r.process is None:
            r.start()
        chat = r.new_dm()
        assert r.tell(chat, "hello", prompt_tokens=140_000) == ["ok"]
        assert named in r.tell(chat, "handoff", until="No handoff")[0]
        (problem,) = [f for f in json.loads(r.carry("check", "--json").stdout)["findings"] if named in f["text"]]
        assert remedy in problem["remedy"] and path.read_bytes() == before
    path.chmod(0o600)
    assert r.notices(dm(), 80_000)
