"""Which sessions make up a chain."""

from dataclasses import dataclass
from pathlib import Path

from ..core.bounded_dict import BoundedDict
from ..host import messages as stored
from ..host.database import Database
from ..store import Store
from . import sessions

_undone_rows: BoundedDict[tuple[Path, str, int, int], frozenset[int]] = BoundedDict(1000)


@dataclass(frozen=True)
class Part:
    """A session and those that compaction rotated it into."""

    sessions: tuple[str, ...]
    began: str  # "handoff", "reset", or anything else for a chain's first part


@dataclass(frozen=True)
class Chain:
    """The path from a chain's first session to one of its sessions. Undone continuations are not on it."""

    parts: tuple[Part, ...]
    undone: frozenset[int] = frozenset()  # the messages that were taken back with `/undo`

    @property
    def sessions(self) -> list[str]:
        return [session for part in self.parts for session in part.sessions]

    @property
    def root(self) -> str:
        return self.parts[0].sessions[0]

    @property
    def tip(self) -> str:
        return self.parts[-1].sessions[-1]


def chain_of(store: Store, database: Database, session_id: str) -> Chain:
    """The chain that leads to `session_id`."""
    parts: list[Part] = []
    seen: set[str] = set()
    current: str | None = session_id
    while current and current not in seen:
        lineage = database.lineage(current)
        seen.update(lineage)
        first = _before_branching(store, database, lineage[0])
        state, session = sessions.get(store, first), database.session(first)
        current, began = state.previous, state.began
        if not current and session and session.handed_off_from:  # by another tool, or our state was lost
            current, began = session.handed_off_from, "handoff"
        parts.append(Part(tuple(lineage), began))
    return Chain(tuple(reversed(parts)), frozenset().union(*(_undone(database, part) for part in parts)))


def _before_branching(store: Store, database: Database, session_id: str) -> str:
    """`/branch` copies a session with its seed, so the copy has the same past, unless it went to another chat."""
    seen = set()
    while session_id not in seen and (session := database.session(session_id)) and session.branched_from:
        origin = database.session(session.branched_from)
        if (origin.key if origin else sessions.get(store, session.branched_from).conversation) != session.key:
            break
        seen.add(session_id)
        session_id = database.lineage(session.branched_from)[0]
    return session_id


def _undone(database: Database, part: Part) -> frozenset[int]:
    if not (rewinds := database.rewinds(part.sessions)):
        return frozenset()
    # The first row too, since Hermes makes a deleted session again under its id, and counts from zero.
    key = (database.path, part.sessions[0], rewinds, database.row_span(part.sessions[0])[0])
    if _undone_rows.get(key) is None:
        _undone_rows[key] = stored.undone(database, part.sessions)
    return _undone_rows.get(key) or frozenset()
