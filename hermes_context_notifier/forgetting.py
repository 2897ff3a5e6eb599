"""Removes what the plugin has stored. Hermes' own sessions are never touched."""

import json
import shutil
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from . import history
from .errors import Refusal
from .files import read_json
from .handoff import chains
from .handoff.export import INDEX
from .home import Home
from .memory import continuity, search

_CONTINUATIONS = "SELECT id FROM sessions WHERE previous IN (SELECT value FROM json_each(?))"


@dataclass
class Removal:
    home: Home
    conversations: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)

    def apply(self) -> None:
        store = self.home.store
        chains.remove_links(self.home.chains_file, self.sessions)  # first: it is the step that can refuse
        for path in self.paths:
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
        for session in self.sessions:
            with store.writing() as connection:
                search.drop_session(connection, session)
                for table, column in (("decisions", "session_id"), ("extracted", "session_id"), ("sessions", "id")):
                    connection.execute(f"DELETE FROM {table} WHERE {column} = ?", (session,))
            self.home.lock_file(session).unlink(missing_ok=True)
        for table, column in (("conversations", "key"), ("journal", "conversation")):
            store.execute(
                f"DELETE FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))",
                json.dumps(self.conversations),
            )
        if self.sessions:
            store.rows("PRAGMA wal_checkpoint(TRUNCATE)")  # or the old text would stay in the log file


def conversation(home: Home, name: str) -> Removal:
    """`name` is a conversation's key, or the id of any session in it."""
    store = home.store
    with home.database() as database:
        session = database.session(name)
        keys = {name, store.session(name).conversation, session.key if session else ""} - {""}
        found = {name} if session or store.session(name).updated_at else set()
        for key in keys:
            found |= {row["id"] for row in store.rows("SELECT id FROM sessions WHERE conversation = ?", key)}
            found |= set(database.sessions_of(key))
        sessions = {each for tip in found for each in history.chain_of(store, database, tip).sessions}
    # Continuations made from the command line are conversations of their own, but hold this one's words.
    while later := {row["id"] for row in store.rows(_CONTINUATIONS, json.dumps([*sessions]))} - sessions:
        sessions |= later
    keys |= {store.session(each).conversation for each in sessions}
    known = [row for row in map(store.conversation, sorted(keys - {""})) if row.updated_at]
    if not sessions and not known:
        raise Refusal(f"there is no conversation or session {name!r}")
    paths = [folder for folder in map(home.export_folder, sorted(sessions)) if folder.exists()]
    for row in known:
        shared = home.settings(row.platform).continuity_scope == "platform"
        in_terminal = row.key.startswith("terminal:")
        paths += continuity.forget(
            home.locations, continuity.Place(row.platform, None if in_terminal else row.key, shared)
        )
    return Removal(home, [row.key for row in known], sorted(sessions), list(dict.fromkeys(paths)))


def older_than(home: Home, before: datetime) -> Removal:
    """A chain that is still in use keeps its decisions, and a conversation keeps its choice to be muted."""
    store, cutoff = home.store, before.timestamp()
    old = {row["id"] for row in store.rows("SELECT id FROM sessions WHERE updated_at < ?", cutoff)}
    if old and home.database_path.exists():
        with home.database() as database:
            for row in store.rows("SELECT id FROM sessions WHERE updated_at >= ?", cutoff):
                old -= set(history.chain_of(store, database, row["id"]).sessions)
    idle = store.rows("SELECT key FROM conversations WHERE updated_at < ? AND mode = 'on' AND auto IS NULL", cutoff)
    exports = [index.parent for index in sorted(home.exports.glob(f"*/{INDEX}")) if _is_our_old_export(index, cutoff)]
    return Removal(
        home, [row["key"] for row in idle], sorted(old), exports + continuity.expired(home.locations, before)
    )


def _is_our_old_export(index: Path, cutoff: float) -> bool:
    try:
        return index.stat().st_mtime < cutoff and "file_tokens" in read_json(index)
    except (Refusal, TypeError):
        return False  # another tool's
