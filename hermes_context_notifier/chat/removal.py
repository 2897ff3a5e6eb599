"""Removes what the plugin has stored, on request or by age. Hermes' own sessions are never touched."""

import shutil
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from ..base.errors import Refusal
from ..chat import notices
from ..handoff import chains
from ..handoff.export import INDEX, read_index
from ..memory import continuity_paths, decisions, forgetting
from ..state import activity, conversations, history, sessions
from ..state.history import Chain, Part
from ..state.home import Home
from ..state.sessions import descending, get, latest, of_conversation


@dataclass
class Removal:
    """What is to be removed. Nothing is, until `apply`."""

    home: Home
    conversations: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    events_before: float = 0.0  # readings and events up to this time go too, whoever's they are
    thinned: list[str] = field(default_factory=list)  # sessions that keep only their notes
    forked: set[str] = field(default_factory=set)  # those of `sessions` that are other chats', and keep their own notes

    @property
    def is_empty(self) -> bool:
        has_events = self.events_before and activity.count_before(self.home.store, self.events_before)
        return not (self.conversations or self.sessions or self.paths or self.thinned or has_events)

    def apply(self) -> None:
        store = self.home.store
        chains.remove_links(self.home.chains_file, self.sessions)  # first: it is the step that can refuse
        for path in self.paths:
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
        with store.writing():  # at once, so that no background job finds a session half forgotten
            forgetting.forget_sessions(store, sorted(set(self.sessions) - self.forked))
            forgetting.forget_all_but_own_notes(store, sorted(self.forked))
            forgetting.forget_all_but_notes(store, self.thinned)
            forgetting.forget_conversations(store, self.conversations)
            activity.forget_before(store, self.events_before)
        for session in self.sessions:
            self.home.lock_file(session).unlink(missing_ok=True)
        if self.sessions or self.thinned:
            self.home.changes.note()  # for the gateway, which is another process
            store.empty_log()


def conversation(home: Home, name: str) -> Removal:
    """All that is stored of one conversation, named by its key or by the id of any session in it."""
    store = home.store
    with home.database() as database:
        session = database.session(name)
        keys = {name, get(store, name).conversation, session.key if session else ""} - {""}
        is_exported = read_index(home.export_folder(name))
        found = {name} if session or is_exported or get(store, name).updated_at else set()
        for key in keys:
            found |= of_conversation(store, key)
            found |= set(database.sessions_of(key))
        sessions = {each for tip in found for each in history.chain_of(store, database, tip).own.sessions}
        seen = (history.chain_of(store, database, each.id) for each in latest(store))
        forked = {each for chain in seen if sessions & chain.borrowed.keys() for each in chain.own.sessions}
    # Continuations in other conversations hold this one's words. A chat that has one keeps all else that it has.
    later = descending(store, sessions | forked)
    forked = descending(store, forked | {each for each in later if get(store, each).began == "fork"}) - sessions
    keys |= {get(store, each).conversation for each in later - forked}
    sessions = later
    known = [row for key in sorted(keys - {""}) if (row := conversations.get(store, key)).updated_at]
    if not sessions and not known:
        raise Refusal(f"there is no conversation or session {name!r}")
    paths = [folder for folder in map(home.export_folder, sorted(sessions)) if folder.exists()]
    locations = continuity_paths.locations_of(home)
    for row in known:
        paths += continuity_paths.forget(locations, continuity_paths.Place(row.platform, row.key))
    for path, tail in continuity_paths.written(locations):  # those that terminals or a platform's chats share
        paths += [path] if any(exchange.session_id in sessions for exchange in tail.exchanges) else []
    return Removal(home, [row.key for row in known], sorted(sessions), list(dict.fromkeys(paths)), forked=forked)


def older_than(home: Home, before: datetime, *, keeps_notes: bool = True) -> Removal:
    """All that has not been used since `before`.

    A chain that is still in use keeps its decisions. A conversation keeps its choice to be muted.
    """
    store, cutoff = home.store, before.timestamp()
    old, recent = sessions.split_at(store, cutoff)
    idle = [key for key in conversations.unused_since(store, cutoff) if not notices.state_of(store, key).has_chosen]
    noted = {each for each in old if not home.database_path.exists() and _has_notes(home, Chain((Part((each,), ""),)))}
    if old and home.database_path.exists():
        with home.database() as database:
            for session in recent:
                old -= set(history.chain_of(store, database, session).sessions)
            for session in old - database.absent(old):
                chain = history.chain_of(store, database, session)
                if _has_notes(home, chain):
                    noted |= old & set(chain.sessions)
    noted = noted if keeps_notes else set()
    idle = sorted(set(idle) - {get(store, each).conversation for each in noted})
    indexes = (index for index in sorted(home.exports.glob(f"*/{INDEX}")) if index.is_file())
    exports = [index.parent for index in indexes if index.stat().st_mtime < cutoff and read_index(index.parent)]
    paths = exports + continuity_paths.expired(continuity_paths.locations_of(home), before)
    return Removal(home, idle, sorted(old - noted), paths, cutoff, sorted(noted))


def _has_notes(home: Home, chain: Chain) -> bool:
    return any(not each.message_id or each.forgotten for each in decisions.everything(home.store, chain))
