import contextlib
import json
import shutil
from datetime import datetime, timedelta

import pytest
from hermes_state import SessionDB
from promises import Promises, _empty_home

from hermes_context_notifier.admin.cli import main
from hermes_context_notifier.carry import record
from hermes_context_notifier.chat import removal
from hermes_context_notifier.chat.hooks import Hooks
from hermes_context_notifier.handoff import sweeping
from hermes_context_notifier.memory import decisions

KEY = "sk-proj-Zq8xV3nT7bK1mW5rY9cL2dF6hJ4sA1b2C3d4E5f6"


@pytest.fixture
def world(monkeypatch):
    world = Promises()
    monkeypatch.setenv("HERMES_HOME", str(world.path))
    yield world
    world.teardown()


def live(world, steps):
    """The first chat, after these steps."""
    special = {
        "say": lambda n: world.say(n, False, False),
        "decide": lambda n: world.say(n, True, False),
        "extract": lambda n: world.extract(n, None),
        "sweep": lambda n: world.sweep(),
        "look": lambda n: world.the_promises_hold(),
        "move_aside": lambda n: world.lose_database(True),
        "lose_folder": lambda n: world.lose_database(False),
        "age": lambda n: removal.older_than(world.home, datetime.now() + timedelta(days=1)).apply(),
    }
    for step in steps.split():
        (special.get(step) or getattr(world, step))(0)
    return world.chats[0]


def packet_of(world, session):
    return world.home.export_folder(session.id) / "handoff.json"


@pytest.mark.parametrize(
    "steps",
    [
        "say handoff remember handoff_undo",
        "say handoff say handoff remember handoff_undo handoff_undo handoff",
        "say handoff remember handoff_undo say handoff prune prune",
        "say remember handoff move_aside say handoff",
        "say handoff remember move_aside say handoff",
        "say remember handoff move_aside handoff_undo",
        "say remember handoff lose_folder say handoff",
        "say remember handoff prune lose_folder say handoff prune",
        "say remember handoff say branch look prune prune",
        "say remember age",
        "say remember handoff say age say handoff",
    ],
)
def test_a_note_stays_in_force(world, steps):
    chat = live(world, steps + " look say look")
    assert chat.session.notes and world.command(chat, "decisions").count("Never touch") == 1


@pytest.mark.parametrize("loss", ["move_aside", "age", "prune"])
def test_a_dropped_note_does_not_come_back_from_the_seed(world, loss):
    chat = live(world, "say remember handoff")
    world.command(chat, "forget", "1")
    assert "Never touch" not in world.command(live(world, loss), "decisions")


def test_a_note_outlives_the_undoing_of_a_message_with_the_same_words(world):
    chat = live(world, "decide extract")
    world.command(chat, "remember", said := world.texts[chat.session.turns[0][0]])
    assert said.split()[3] in world.command(live(world, "undo"), "decisions")


def test_a_note_outlives_the_session_that_compaction_rotated_away(world):
    chat = live(world, "say remember")
    old, chat.session = chat.session, chat.open(parent_session_id=chat.current())
    world.db.end_session(old.id, "compression")
    assert "Never touch" in world.command(live(world, "say prune"), "decisions")


@pytest.mark.parametrize("who", ["Ana (ops)", "the user"])
@pytest.mark.parametrize("detail", ["", 'in answer to "Shall I (or not); really?"'])
@pytest.mark.parametrize("confirmed", [True, False])
def test_a_decision_is_read_back_from_its_line(who, detail, confirmed):
    line = decisions.Decision("s", 4, "behavior", "Ask (by mail).", detail, who, "", confirmed, 2, number=7).line()
    seed = f"{line}\n{line}{record._OVERTAKEN.format(9)}\n> {line}\n</handoff_record>\n{line}"
    assert [each.line() for each in decisions.in_seed(seed, 0)] == [line, line]


@pytest.mark.parametrize(
    "steps", ["call_tool decide remember extract look handoff say look", "say new remember", "say remember look"]
)
def test_deleted_sessions_leave_nothing_though_the_chat_never_writes_again(world, steps):
    chat = live(world, steps)
    for session_id in chat.sessions:
        world.db.delete_session(session_id)
        assert sweeping.is_due(world.home)
        sweeping.sweep(world.home)
        assert not sweeping.is_due(world.home)
    assert world.on_disk() == set()


def test_the_hook_of_newer_hosts_sweeps_at_once(world):
    chat = live(world, "say look")
    world.db.delete_session(chat.current())
    Hooks(world.path, None).on_session_delete(session_id=chat.current(), reason="delete")
    assert world.on_disk() == set()


def test_a_continuation_that_was_deleted_and_made_again_inherits_nothing(world):
    chat = live(world, "say remember handoff delete say prune")
    assert "Never touch" not in world.command(chat, "decisions")


def test_the_packet_goes_with_the_continuation_and_the_parents_transcript_stays(world):
    chat = live(world, "say handoff delete sweep")
    assert not packet_of(world, chat.session.previous).exists()
    assert world.on_disk(world.home.exports) == chat.session.previous.said()


@pytest.mark.parametrize("how", ["undo", "retry"])
def test_what_is_taken_back_after_a_handoff_leaves_every_file(world, how):
    chat = live(world, "say decide extract look handoff handoff_undo")
    first = set(chat.session.turns[0])
    live(world, f"{how} sweep")
    assert first <= world.on_disk(world.home.exports) and not world.on_disk() & chat.taken_back


def test_resume_prints_nothing_that_was_undone(world, capsys):
    chat = live(world, "say handoff handoff_undo")
    packet, marker = str(packet_of(world, chat.session)), chat.session.turns[0][0]
    assert main(["resume", packet]) == 0 and marker in capsys.readouterr().out
    live(world, "undo")
    assert main(["resume", packet]) == 2 and "undone or deleted" in capsys.readouterr().err
    assert world.on_disk(world.home.exports) == set()  # nor the title in chains.json


@pytest.mark.parametrize("state", ["missing", "damaged", "afresh", "afresh and used"])
def test_a_lost_state_db_deletes_nothing(world, state):
    chat = live(world, "say remember look handoff say")
    before, path = world.on_disk(), world.home.database_path
    world.db.close()
    path.unlink()
    if state == "damaged":
        path.write_bytes(b"not a database" * 100)
    elif state != "missing":
        shutil.copy(f"{_empty_home().name}/state.db", path)
        world.db = SessionDB(db_path=path)
        world.db.create_session("other", "cli")
        world.skipped += 7200
        for number in range(40 * (state == "afresh and used")):
            world.db.append_message("other", "assistant" if number % 2 else "user", "hello")
    with pytest.raises(Exception, match="cannot be read") if state == "damaged" else contextlib.nullcontext():
        sweeping.sweep(world.home)
    assert main(["resume", str(packet_of(world, chat.session.previous))]) == 0
    assert world.on_disk() == before


def test_another_tools_files_stay_and_a_killed_exports_pieces_go(world):
    chat = live(world, "say handoff")
    exports, parent = world.home.exports, chat.session.previous
    theirs = [exports / "x" / "04-index.json", exports / "x" / ".abcd1234.tmp", exports / parent.id / "mine.txt"]
    pieces = [folder / ".abcd1234.tmp" for folder in (exports, exports / chat.current(), world.home.data / "state")]
    world.home.lock_file(chat.current()).touch()
    for path in theirs + pieces:
        path.parent.mkdir(exist_ok=True)
        path.write_text('{"session_id": "x"}')
    links = [*json.loads(world.home.chains_file.read_text()), {"parent": parent.id, "child": "y", "title": "Theirs"}]
    world.home.chains_file.write_text(json.dumps(links))
    world.db.delete_session(parent.id)
    sweeping.sweep(world.home)
    assert sorted(exports.glob("*/*")) == sorted(theirs) and not any(path.exists() for path in pieces)
    assert [link["title"] for link in json.loads(world.home.chains_file.read_text())] == [None, "Theirs"]


def test_an_earlier_releases_files_are_masked_once(world):
    chat = live(world, "say handoff")
    folder, marker = world.home.export_folder(chat.session.previous.id), chat.session.previous.turns[0][0]
    index = json.loads((folder / "04-index.json").read_text())
    (folder / "04-index.json").write_text(json.dumps({key: index[key] for key in index if "sources" not in key}))
    files = [*folder.iterdir(), *(world.home.data / "state").glob("*.md")]
    for path in files:
        path.write_text(path.read_text().replace(marker, f"{marker} {KEY}"))
    world.home.store.set_note("files to mask", "yes")
    sweeping.sweep(world.home)
    assert not any(KEY in path.read_text() for path in files) and marker in (folder / "handoff.json").read_text()
    written = [path.stat().st_ino for path in files]
    sweeping.sweep(world.home)
    assert written == [path.stat().st_ino for path in files]
