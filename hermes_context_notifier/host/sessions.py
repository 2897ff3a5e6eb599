"""Writes sessions, through Hermes' own database class."""

import contextlib
import sqlite3
import time
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..core.errors import Refusal
from . import database, local
from .database import Session


def new_id() -> str:
    """A session id in Hermes' own form."""
    return f"{time.strftime('%Y%m%d_%H%M%S')}_{uuid.uuid4().hex[:8]}"


class SessionWriter:
    """Makes, seeds and removes continuations in Hermes' database."""

    def __init__(self, session_db: Any) -> None:
        self._db = session_db
        self.path = Path(session_db.db_path)

    def open_child(
        self, child: str, parent: Session, *, platform: str, config: Mapping[str, Any], workdir: str
    ) -> None:
        """A session that no chat points at yet. It has no parent_session_id, which would hide it from lists."""
        is_owners = platform == "cli" and local.runs_terminals()  # that gateway resumes no row with another's id
        self._db.create_session(
            session_id=child,
            source=platform,
            model=parent.model or None,
            model_config={**config, "_handoff_from": parent.id},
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
        with contextlib.closing(sqlite3.connect(self.path, timeout=5, isolation_level=None)) as connection:
            connection.execute("BEGIN IMMEDIATE")

    def _set(self, session_id: str, **columns: str | None) -> None:
        assignments = ", ".join(f"{name} = ?" for name in columns)
        with contextlib.closing(sqlite3.connect(self.path, timeout=5)) as connection, connection:
            connection.execute(f"UPDATE sessions SET {assignments} WHERE id = ?", (*columns.values(), session_id))


@contextlib.contextmanager
def writing(path: Path) -> Iterator[SessionWriter]:
    """Open Hermes' database for writing, in a process that has not opened it yet."""
    import hermes_state

    with database.reading(path) as reader:
        version, known = reader.schema_version(), getattr(hermes_state, "SCHEMA_VERSION", None)
    if known is not None and version > known:
        raise Refusal(f"{path} was written by a newer Hermes (schema {version}; this one knows {known})")
    session_db = hermes_state.SessionDB(db_path=path)
    try:
        yield SessionWriter(session_db)
    finally:
        session_db.close()
