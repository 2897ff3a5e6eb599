"""The provider's counts, and the table that keeps each session's last one."""

import json
from collections.abc import Collection
from dataclasses import dataclass, replace

from ..history import sessions
from ..host.limits import Limits
from ..store import Store, Table


@dataclass(frozen=True, slots=True)
class Reading:
    """The provider's count for the last request of a user's turn."""

    session_id: str
    used: int
    limits: Limits
    model: str = ""
    effort: str = ""
    messages: int = 0  # in the prompt

    @property
    def is_limited_by_messages(self) -> bool:
        """Whether the session is nearer to the gateway's limit on messages than to the wall."""
        return 0 < self.used * self.limits.messages < self.messages * self.limits.wall

    @property
    def share(self) -> float:
        """Percent of the way to the next compaction."""
        return 100 * self.used / self.limit("wall")

    def limit(self, basis: str) -> int:
        """What `used` is measured against. Under a limit on messages, that is the likely size on reaching it."""
        if self.is_limited_by_messages:
            return max(1, self.used * self.limits.messages // self.messages)
        return self.limits.window if basis == "window" else self.limits.wall


@dataclass(frozen=True)
class StoredReading:
    """What was last seen of a session's size. None means that it has not been seen."""

    session_id: str
    used: int | None = None
    used_at: str = ""  # the compaction mark under which it was taken
    overhead: int | None = None  # what a request costs before any message
    window: int | None = None
    wall: int | None = None
    compacts: int = 1
    model: str = ""
    effort: str = ""


_TABLE = Table("usage_readings", StoredReading)
get = _TABLE.get
forget = _TABLE.delete


def of_sessions(store: Store, session_ids: Collection[str]) -> dict[str, StoredReading]:
    """The rows that these sessions have."""
    rows = _TABLE.select(store, "session_id IN (SELECT value FROM json_each(?))", json.dumps([*session_ids]))
    return {row.session_id: row for row in rows}


def record(store: Store, reading: Reading, mark: str, overhead: int) -> None:
    """Store a turn's reading, taken under the compaction mark `mark`."""
    row = replace(_settings_of(reading, reading.session_id), used=reading.used, used_at=mark, overhead=overhead)
    _put(store, row)


def inherit(store: Store, child: str, parent: Reading) -> None:
    """Give a continuation its parent's model and limits, until it has a reading of its own."""
    _put(store, _settings_of(parent, child))


def usual_overhead(store: Store, model: str) -> int:
    """The median overhead of the last sessions on `model`; zero if there were none."""
    recent = _TABLE.select(store, "overhead IS NOT NULL AND model = ? ORDER BY rowid DESC LIMIT 9", model)
    return sorted(row.overhead or 0 for row in recent)[len(recent) // 2] if recent else 0


def _settings_of(reading: Reading, session_id: str) -> StoredReading:
    window, wall, compacts = reading.limits.window, reading.limits.wall, reading.limits.compacts
    return StoredReading(session_id, None, "", None, window, wall, compacts, reading.model, reading.effort)


def _put(store: Store, row: StoredReading) -> None:
    with store.writing():
        sessions.touch(store, row.session_id)
        _TABLE.put(store, row)
