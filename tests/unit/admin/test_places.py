"""A place that a handoff cannot write to, in ways that also stop root."""

import contextlib
import json
import logging
import resource
import sqlite3

import pytest

from hermes_context_notifier import NAME
from hermes_context_notifier.base.errors import Refusal, cause_for_chat
from hermes_context_notifier.handoff import engine, plan
from hermes_context_notifier.host.sessions import SessionWriter
from hermes_context_notifier.state.logs import report
from support import fingerprint


@pytest.fixture
def home(home, monkeypatch):
    (home.path / "plugins" / NAME).mkdir(parents=True)
    settings = {"plugins": {"enabled": [NAME]}, "model": {"context_length": 200_000}}
    (home.path / "config.yaml").write_text(json.dumps(settings))
    home.chat("s", "hello", "ok")
    home.store.set_note("any", "")
    home.store.close()
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, *_, timeout=0, **options: connect(path, 0.01, **options))
    return home


def problems(run):
    return [each["text"] for each in run("check", "--json", status=1)["findings"] if each["level"] == "problem"]


def told_to_chat(home):
    with pytest.raises((OSError, sqlite3.Error)) as caught:
        writer = SessionWriter(home.db)
        writer.require_writable()
        engine.hand_off_here(home, engine.Detached(writer, "s"), plan.Request())
    told = str(cause_for_chat(caught.value, home.path))
    assert home.path.name not in told
    return told


def test_check_leaves_nothing_behind(home, run):
    home.db.close()
    before = fingerprint(home.path)
    assert run("check", "--verbose").count("can be written to") == 6 and fingerprint(home.path) == before


@pytest.mark.parametrize("place", ["handoffs", f"plugin-data/{NAME}/locks"])
def test_a_folder_that_cannot_be_made_is_named(home, run, place):
    (home.path / place).write_text("a file")
    (problem,) = problems(run)
    assert str(home.path / place) in problem and f"at {place}" in told_to_chat(home)


def test_a_folder_that_takes_no_more_bytes_is_named(home, run):
    home.chat("s", "A long message. " * 20_000)
    home.db._conn.execute("pragma wal_checkpoint(truncate)")
    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limit[1]))
    try:
        found, told = problems(run), told_to_chat(home)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    assert any(f"at {home.data}:" in each for each in found) and told.endswith("at handoffs/s")


@pytest.mark.parametrize("mode", ["wal", "delete"])
@pytest.mark.parametrize("place", ["state.db", f"plugin-data/{NAME}/state.sqlite3"])
def test_a_locked_database_is_named(home, run, place, mode):
    home.db.close()
    with contextlib.closing(sqlite3.connect(home.path / place, isolation_level=None)) as other:
        other.execute(f"pragma journal_mode = {mode}")
        other.execute("begin exclusive")
        assert problems(run) == [f"Handoffs fail at {home.path / place}: a database is locked by another program."]
        assert told_to_chat(home) == f"a database is locked by another program, at {place}"


def test_a_chat_is_not_told_where_the_home_is(home):
    errors = {
        Refusal.of("no_database", path=home.path.parent / "state.db"): "there is no Hermes database at state.db",
        Refusal(f"{home.path / 'config.yaml'} is not valid YAML"): "config.yaml is not valid YAML",
        OSError(28, "No space left", "/srv/anna/notes"): "the disk is full, at notes",
    }
    assert [str(cause_for_chat(error, home.path)) for error in errors] == list(errors.values())


def test_only_a_fault_is_logged_as_a_failure(caplog):
    with caplog.at_level(logging.WARNING):
        report("handoff preview", Refusal.of("nothing_said"))
        report("handoff preview", Refusal.of("seed_differs"))
    assert len(caplog.messages) == 1 and "differs" in caplog.text
