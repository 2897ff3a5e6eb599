"""Writes sessions through Hermes' own database class, and runs a stored session's turn in a process of its own."""

import contextlib
import functools
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base.errors import Refusal, at
from ..base.files import try_database, try_folder
from . import database, imported, located, private, runs_terminals
from .database import Fork, Session

# Set for a turn that only reads an export: it is nobody's terminal session, and our hooks stay out.
READER = "HERMES_CARRY_READER"
_READING_SECONDS = 900
# Whose session this is, and what was approved in it, is not the child's.
_NOT_INHERITED = (
    *("HERMES_SESSION_", "_HERMES_GATEWAY", "HERMES_GATEWAY_SESSION", "HERMES_CRON_SESSION"),
    *("HERMES_EXEC_ASK", "HERMES_YOLO_MODE", "HERMES_ACCEPT_HOOKS"),
)

# `hermes chat` has no flag for the endpoint or the effort, and would show the prompt in the process list.
_PROGRAM = """
import json, os, sys
job = json.load(sys.stdin)
sys.path[:] = job["path"]
import cli
cli.CLI_CONFIG["approvals"] = {**(cli.CLI_CONFIG.get("approvals") or {}), "timeout": 1}  # nobody is there to ask
if job["effort"]:
    cli.CLI_CONFIG["agent"]["reasoning_effort"] = job["effort"]
if job["only_reads"]:
    from hermes_cli.plugins import set_thread_tool_whitelist
    set_thread_tool_whitelist({"read_file"})
if job["workdir"] and os.environ.get("TERMINAL_ENV", "local") == "local":
    from tools.terminal_tool import register_task_env_overrides
    register_task_env_overrides(job["arguments"]["resume"], {"cwd": job["workdir"]})
cli.main(**job["arguments"])
"""


class TurnFailed(Exception):
    """Hermes exited with an error. The argument is its last line, not yet masked."""


@dataclass(frozen=True)
class RunSettings:
    """What a continuation keeps of its parent. Empty values mean Hermes' configuration."""

    model: str = ""
    provider: str = ""
    base_url: str = ""
    effort: str = ""
    max_turns: int | None = None
    skills: str = ""
    workdir: str = ""


def new_id() -> str:
    """A session id in Hermes' own form."""
    return f"{time.strftime('%Y%m%d_%H%M%S')}_{uuid.uuid4().hex[:8]}"


class _Storage:
    """What we use of `SessionDB`, on a Hermes that has replaced it with a public storage interface."""

    def __init__(self, home: Path) -> None:
        self._assembly = imported("persistence_assembly")
        self._scope = self._assembly.profile_scope(home=home)
        self.db_path = self._assembly.store_location(self._scope)

    def _open(self) -> Any:
        return self._assembly.open_persistence(self._scope, eager=True)  # it shares the gateway's connection

    def create_session(self, **row: Any) -> None:
        with self._open() as store:
            store.sessions.create(imported("persistence.conversation.sessions").NewSession(**row))

    def append_message(self, session_id: str, **message: str) -> None:
        with self._open() as store:
            store.messages.append(session_id, imported("persistence.conversation.messages").NewMessage(**message))

    def reopen_session(self, session_id: str) -> None:
        with self._open() as store:
            store.sessions.reopen(session_id)

    def update_system_prompt(self, session_id: str, prompt: None) -> None:
        with self._open() as store:
            store.sessions.update_system_prompt(session_id, prompt)

    def get_messages_as_conversation(self, session_id: str) -> list[dict[str, Any]]:
        with self._open() as store:
            return [message.as_openai_message() for message in store.messages.read_conversation(session_id)]

    def delete_session(self, session_id: str) -> None:
        media = imported("gateway.session_ingress_media").native_inputs_root()
        with self._open() as store:
            store.sessions.discard_unadmitted(session_id, media_root=str(media))


def open_database(home: Path, owner: object, need: str) -> Any:
    """Hermes' database for `home`, or None: by its storage interface, or else the one that `owner` has open."""
    if not located("persistence_assembly"):
        return private.find(owner, need)
    with contextlib.suppress(Exception):  # a hosted Hermes refuses to name a home, with an error of its own
        if (storage := _Storage(home)).db_path:
            return storage
    private.miss("storage")
    return None


class SessionWriter:
    """Makes, seeds and removes continuations in Hermes' database."""

    def __init__(self, session_db: Any) -> None:
        if session_db is None:
            raise Refusal.of("cannot_move")
        self._db = session_db
        self.path = Path(session_db.db_path)

    def open_child(
        self,
        child: str,
        parent: Session,
        *,
        platform: str,
        config: Mapping[str, Any],
        workdir: str,
        fork: Fork | None = None,
    ) -> None:
        """A session that no chat points at yet. It has no parent_session_id, which would hide it from lists."""
        is_owners = platform == "cli" and runs_terminals()  # that gateway resumes no row with another's id
        self._db.create_session(
            session_id=child,
            source=platform,
            model=parent.model or None,
            model_config={**config, **({"_forked_from": list(fork)} if fork else {"_handoff_from": parent.id})},
            user_id=None if is_owners else parent.user_id or None,
            cwd=workdir or None,
        )
        self._set(child, billing_provider=parent.provider or None, billing_base_url=parent.base_url or None)

    def set_title(self, session_id: str, title: str) -> None:
        # Hermes' own setter strips the zero-width non-joiners that Persian is spelled with.
        self._set(session_id, title=title)

    def seed(self, session_id: str, record: str, acknowledgement: str) -> None:
        # Unlike the gateway's append_to_transcript, this raises when a write fails.
        self._db.append_message(session_id=session_id, role="user", content=record)
        self._db.append_message(session_id=session_id, role="assistant", content=acknowledgement)

    def make_up(self, words: str) -> str:
        """A session in which someone has said `words`, for a scratch database. Returns its id."""
        nobody = Session("", "cli", "", "", "", "", {}, None, "", False, "", "", "", "", 0, 0)
        self.open_child(made := new_id(), nobody, platform="cli", config={}, workdir="")
        self.seed(made, words, "Noted.")
        return made

    def reopen(self, session_id: str) -> None:
        """After a headless turn, which ends the row and stores a terminal's system prompt in it."""
        self._db.reopen_session(session_id)
        self._db.update_system_prompt(session_id, None)

    def keep_results_coming(self, session_id: str) -> None:
        """Let a process that the session started report to the chat's next session.

        Newer hosts drop the result if the session ended as `/resume` ends one, taking that for the user's wish.
        """
        with contextlib.suppress(sqlite3.Error):  # the chat has moved, and this must not move it back
            self._set(session_id, end_reason="plugin_handoff")

    def transcript(self, session_id: str) -> list[dict[str, Any]]:
        """The session's live messages in Hermes' own form, for Hermes."""
        return list(self._db.get_messages_as_conversation(session_id))

    def discard(self, session_id: str) -> None:
        self.require_writable()
        self._db.delete_session(session_id)

    def require_writable(self) -> None:
        """Hermes waits long for a lock, and then passes over many failed writes in silence."""
        try_database(self.path)

    def _set(self, session_id: str, **columns: str | None) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        with contextlib.closing(sqlite3.connect(self.path, timeout=5)) as connection, connection:
            connection.execute(f"UPDATE sessions SET {assignments} WHERE id = ?", (*columns.values(), session_id))


@contextlib.contextmanager
def writing(path: Path, *, is_new: bool = False) -> Iterator[SessionWriter]:
    """Open Hermes' database for writing, in a process that has not opened it yet."""
    if located("persistence_assembly"):
        yield SessionWriter(open_database(path.parent, None, "database"))
        return
    if not is_new:
        with database.reading(path) as reader:
            require_known_schema(reader)
    with at(path, sqlite3.Error):
        session_db = imported("hermes_state").SessionDB(db_path=path)
    try:
        yield SessionWriter(session_db)
    finally:
        session_db.close()


def require_known_schema(reader: database.Database) -> None:
    """Refuse a database that this Hermes is too old to write to."""
    known = None if located("persistence_assembly") else getattr(imported("hermes_state"), "SCHEMA_VERSION", None)
    if known is not None and (version := reader.schema_version()) > known:
        raise Refusal(f"{reader.path} was written by a newer Hermes (schema {version}; this one knows {known})")


class NoScratchRoom(Exception):
    """The temporary folder cannot be used, which says nothing about a real handoff."""


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder to try things in, which is removed afterwards."""
    try:
        try_folder(Path(tempfile.gettempdir()))
    except OSError as error:
        raise NoScratchRoom(error.strerror) from error
    with tempfile.TemporaryDirectory(prefix="hermes-carry-") as folder:
        yield Path(folder)


@functools.cache  # once it has worked, since a running Hermes does not change
def try_writer() -> None:
    """Raise unless Hermes makes and stores a session as a handoff needs it to, in a scratch database."""
    with (
        contextlib.suppress(NoScratchRoom),
        scratch_folder() as home,
        writing(home / "state.db", is_new=True) as writer,
    ):
        writer.set_title(made := writer.make_up("A trial."), "A trial")
        with database.reading(writer.path) as reader:
            if not reader.session(made) or [row["content"] for row in reader.rows([made])][:1] != ["A trial."]:
                raise Refusal.of("seed_differs")


def run_turn(home: Path, session_id: str, prompt: str, runtime: RunSettings, *, only_reads: bool = False) -> str:
    """The model's final reply."""
    if runs_terminals():
        if only_reads:
            raise TurnFailed("this Hermes cannot limit a turn to reading; set read to seeded")
        # Its gateway takes the model, the effort and the folder from the session's row, and refuses any override.
        runtime = RunSettings()
    arguments = {
        "query": prompt,
        "resume": session_id,
        "quiet": True,
        "model": runtime.model,
        "provider": runtime.provider,
        # A known provider finds its own endpoint, and an explicit one would bypass its sign-in.
        "base_url": runtime.base_url if runtime.provider in ("", "custom", "auto") else "",
        "max_turns": runtime.max_turns,
        "skills": runtime.skills,
        "toolsets": "file" if only_reads else "",
    }
    workdir = runtime.workdir if os.path.isdir(runtime.workdir) else None
    job = {
        "path": [os.path.abspath(entry) for entry in sys.path if entry],
        "effort": runtime.effort,
        "only_reads": only_reads,
        "workdir": workdir,  # newer hosts put terminal.cwd before the process's own folder
        "arguments": {name: value for name, value in arguments.items() if value},
    }
    variables = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
    variables |= {"HERMES_HOME": str(home), "PYTHONIOENCODING": "utf-8", READER: "1" if only_reads else ""}
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _PROGRAM],
            input=json.dumps(job),
            env=variables,
            cwd=workdir,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_READING_SECONDS if only_reads else None,
        )
    except subprocess.TimeoutExpired:
        raise Refusal.of("still_reading", minutes=_READING_SECONDS // 60) from None
    if done.returncode != 0:
        lines = [
            line for line in (done.stdout + done.stderr).splitlines() if line.strip() and "session_id:" not in line
        ]
        raise TurnFailed(lines[-1] if lines else "no output")
    return done.stdout.strip()
