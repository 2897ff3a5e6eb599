"""The table of the sessions that we have seen: whose each is, and which it follows."""

import json
import time
from collections.abc import Collection
from dataclasses import dataclass, replace

from .store import Store, Table

ABSENT = -1


@dataclass(frozen=True)
class KnownSession:
    """What we know of a session. `updated_at` is zero for one that we have never seen."""

    id: str
    conversation: str = ""
    previous: str | None = None
    began: str = ""  # "handoff", "fork", "reset" or "compaction" after `previous`; or "new"
    updated_at: float = 0.0
    swept: int = 0  # how often it had been undone when we last swept, or ABSENT if Hermes did not have it
    replaced: str | None = None  # the session that `/new` left for this one, until its decisions are brought along


_TABLE = Table("sessions", KnownSession)
get = _TABLE.get


def touch(store: Store, session_id: str, conversation: str = "") -> None:
    """Note that a session is in use. A feature that stores something of it does so, or `forget` could miss that."""
    _TABLE.update(
        store, session_id, lambda s: replace(s, conversation=conversation or s.conversation, updated_at=time.time())
    )


def begin(store: Store, session_id: str, conversation: str, began: str, previous: str | None = None) -> None:
    """Record how a session came about."""
    _TABLE.put(store, KnownSession(session_id, conversation, previous, began, time.time()))


def set_replaced(store: Store, session_id: str, replaced: str | None) -> None:
    """Say whose decisions are waiting to be brought to this session."""
    _TABLE.update(store, session_id, lambda row: replace(row, replaced=replaced))


def of_conversation(store: Store, key: str) -> set[str]:
    """The ids of a conversation's sessions."""
    return {session.id for session in _TABLE.select(store, "conversation = ?", key)}


def following(store: Store, session_ids: Collection[str]) -> set[str]:
    """The ids of the sessions that directly continue any of these."""
    condition = "previous IN (SELECT value FROM json_each(?))"
    return {session.id for session in _TABLE.select(store, condition, json.dumps([*session_ids]))}


def descending(store: Store, session_ids: Collection[str]) -> set[str]:
    """These sessions, and all that continue them."""
    found = set(session_ids)
    while later := following(store, found) - found:
        found |= later
    return found


def latest(store: Store, limit: int = -1) -> list[KnownSession]:
    """The sessions, the last used first."""
    return _TABLE.select(store, "true ORDER BY updated_at DESC LIMIT ?", limit)


def note_swept(store: Store, session_id: str, swept: int) -> None:
    """Record how a session stood at a sweep. That is no use of it."""
    store.execute("UPDATE sessions SET swept = ? WHERE id = ?", swept, session_id)


def split_at(store: Store, moment: float) -> tuple[set[str], set[str]]:
    """The ids of the sessions last used before `moment`, and of those used since."""
    every = _TABLE.select(store, "true")
    return {s.id for s in every if s.updated_at < moment}, {s.id for s in every if s.updated_at >= moment}


@dataclass(frozen=True)
class _AutoHandoff:
    session_id: str
    ruled_out: int = 0


_AUTO = Table("auto_handoff", _AutoHandoff)


def allow_auto(store: Store, session_id: str, allowed: bool) -> None:
    """Say whether this session may be handed off unasked."""
    with store.writing():
        touch(store, session_id)
        _AUTO.put(store, _AutoHandoff(session_id, int(not allowed)))


def allows_auto(store: Store, session_id: str) -> bool:
    """Whether this session may be handed off unasked."""
    return not _AUTO.get(store, session_id).ruled_out
