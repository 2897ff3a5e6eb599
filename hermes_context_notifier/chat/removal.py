"""Removes what the plugin has stored, on request or by age. Hermes' own sessions are never touched."""

import shutil
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from ..base.errors import Refusal
from ..base.files import read_json
from ..chat import notices
from ..handoff import chains
from ..handoff.export import INDEX
from ..memory import continuity_paths, forgetting
from ..state import activity, conversations, history, sessions
from ..state.home import Home
from ..state.sessions import following, get, of_conversation


@dataclass
class Removal:
    """What is to be removed. Nothing is, until `apply`."""

    home: Home
    conversations: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    events_before: float = 0.0  # readings and events up to this time go too, whoever's they are

    @property
    def is_empty(self) -> bool:
        has_events = self.events_before and activity.count_before(self.home.store, self.events_before)
        return not (self.conversations or self.sessions or self.paths or has_events)

    def apply(self) -> None:
        store = self.home.store
        chains.remove_links(self.home.chains_file, self.sessions)  # first: it is the step that can refuse
        for path in self.paths:
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
        with store.writing():  # at once, so that no background job finds a session half forgotten
            forgetting.forget_sessions(store, self.sessions)
            forgetting.forget_conversations(store, self.conversations)
            activity.forget_before(store, self.events_before)
        for session in self.sessions:
            self.home.lock_file(session).unlink(missing_ok=True)
        if self.sessions:
            self.home.changes.note()  # for the gateway, which is another process
            store.empty_log()


def conversation(home: Home, name: str) -> Removal:
    """All that is stored of one conversation, named by its key or by the id of any session in it."""
    store = home.store
    with home.database() as database:
        session = database.session(name)
        keys = {name, get(store, name).conversation, session.key if session else ""} - {""}
        is_exported = _is_our_export(home.export_folder(name) / INDEX)
        found = {name} if session or is_exported or get(store, name).updated_at else set()
        for key in keys:
            found |= of_conversation(store, key)
            found |= set(database.sessions_of(key))
        sessions = {each for tip in found for each in history.chain_of(store, database, tip).sessions}
    # Continuations made from the command line are conversations of their own, but hold this one's words.
    while later := following(store, sessions) - sessions:
        sessions |= later
    keys |= {get(store, each).conversation for each in sessions}
    known = [row for key in sorted(keys - {""}) if (row := conversations.get(store, key)).updated_at]
    if not sessions and not known:
        raise Refusal(f"there is no conversation or session {name!r}")
    paths = [folder for folder in map(home.export_folder, sorted(sessions)) if folder.exists()]
    for row in known:
        shared = home.settings(row.platform).continuity_scope == "platform"
        in_terminal = row.key.startswith("terminal:")
        paths += continuity_paths.forget(
            continuity_paths.locations_of(home),
            continuity_paths.Place(row.platform, None if in_terminal else row.key, shared),
        )
    return Removal(home, [row.key for row in known], sorted(sessions), list(dict.fromkeys(paths)))


def older_than(home: Home, before: datetime) -> Removal:
    """All that has not been used since `before`.

    A chain that is still in use keeps its decisions, and a conversation keeps its choice to be muted.
    """
    store, cutoff = home.store, before.timestamp()
    old, recent = sessions.split_at(store, cutoff)
    if old and home.database_path.exists():
        with home.database() as database:
            for session in recent:
                old -= set(history.chain_of(store, database, session).sessions)
    idle = [key for key in conversations.unused_since(store, cutoff) if not notices.state_of(store, key).has_chosen]
    indexes = (index for index in sorted(home.exports.glob(f"*/{INDEX}")) if index.is_file())
    exports = [index.parent for index in indexes if index.stat().st_mtime < cutoff and _is_our_export(index)]
    paths = exports + continuity_paths.expired(continuity_paths.locations_of(home), before)
    return Removal(home, idle, sorted(old), paths, cutoff)


def _is_our_export(index: Path) -> bool:
    try:
        return index.is_file() and "file_tokens" in read_json(index)
    except (Refusal, TypeError):
        return False  # another tool's
