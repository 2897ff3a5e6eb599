"""`check` with its real rehearsal. A Hermes that has changed is a module of ours, ahead of the real one on the path."""

import json
import sqlite3
import tempfile

import hermes_state
import pytest

from hermes_context_notifier import NAME
from hermes_context_notifier.admin import check, rehearsal
from support import fingerprint

SETTINGS = {"plugins": {"enabled": [NAME]}, "model": {"context_length": 200_000}}
CHANGED = """
import runpy
globals().update(runpy.run_path({real!r}))
class SessionDB(SessionDB):
    def append_message(self, session_id, role, content):
        {body}
"""


@pytest.fixture
def scratch(home, run, tmp_path, monkeypatch):
    (home.path / "plugins" / NAME).mkdir(parents=True)
    (home.path / "config.yaml").write_text(json.dumps(SETTINGS))
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    monkeypatch.setattr(check, "rehearse", rehearsal.rehearse)
    return tmp_path / "tmp"


def found(run, level, status):
    return [each for each in run("check", "--json", status=status)["findings"] if each["level"] == level]


def test_it_leaves_nothing_and_calls_no_model_whatever_the_settings(home, run, scratch, tmp_path, monkeypatch):
    monkeypatch.setenv("HERMES_CONTEXT_NOTIFIER_READ", "full")
    monkeypatch.setenv("HERMES_AGENT_MEMORY_BASE", str(tmp_path / "memory"))
    home.db.close()
    before = fingerprint(tmp_path)
    assert "an undo worked on scratch data" in run("check", "--verbose") and fingerprint(tmp_path) == before


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("raise TypeError('no such keyword')", "while writing a session, Hermes raised TypeError: no such keyword"),
        ("super().append_message(session_id, role, content[:60])", "while handing off, "),
    ],
    ids=["refuses", "clips"],
)
def test_a_writer_that_has_changed_is_a_problem(run, scratch, tmp_path, monkeypatch, body, named):
    (tmp_path / "hermes_state.py").write_text(CHANGED.format(real=hermes_state.__file__, body=body))
    monkeypatch.syspath_prepend(tmp_path)
    (problem,) = found(run, "problem", 1)
    assert named in problem["text"] and "hermes plugins update" in problem["remedy"] and not list(scratch.iterdir())


def test_an_unusable_temporary_folder_is_only_a_warning(run, scratch):
    scratch.rmdir()
    scratch.touch()
    assert any("TMPDIR" in each["remedy"] for each in found(run, "warning", 0))


def test_a_python_without_fts5_is_a_problem(run, scratch, monkeypatch):
    def connect(*arguments, real=sqlite3.connect, **options):
        connection = real(*arguments, **options)
        connection.set_authorizer(lambda action, *_: int(action == sqlite3.SQLITE_CREATE_VTABLE))
        return connection

    monkeypatch.setattr(sqlite3, "connect", connect)
    (problem,) = found(run, "problem", 1)
    assert "has no FTS5" in problem["text"] and "under a Python that has it" in problem["remedy"]


def test_a_database_from_a_newer_hermes_is_a_problem(home, run):
    with sqlite3.connect(home.database_path) as connection:
        connection.execute("UPDATE schema_version SET version = 999")
    assert any("written by a newer Hermes" in each["text"] for each in found(run, "problem", 1))


def test_a_wall_worked_out_beside_a_context_engine_is_called_a_guess(home, run):
    (home.path / "config.yaml").write_text(json.dumps(SETTINGS | {"context": {"engine": "trimmer"}}))
    home.chat("s", "hello")
    assert any("context engine trimmer sets the wall" in each["text"] for each in found(run, "warning", 1))
    assert run("weigh", "--json")["sources"]["wall"].startswith("a guess")
