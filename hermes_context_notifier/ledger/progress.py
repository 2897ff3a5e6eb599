"""How far extraction has come in each session, what it has cost, and the running summary."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..history import Chain, sessions
from ..store import Store, Table


@dataclass(frozen=True)
class Progress:
    session_id: str
    summary: str = ""
    summary_told: str = ""
    topic_changed_at: float = 0.0
    extracted_to: int = 0
    calls: int = 0
    tokens: int = 0
    failures: int = 0
    retry_at: float = 0.0


@dataclass(frozen=True)
class Costs:
    """What extraction has cost a chain, and whether its last try failed."""

    calls: int
    tokens: int
    failing: bool


_TABLE = Table("ledger_progress", Progress)
get = _TABLE.get
forget = _TABLE.delete


def update(store: Store, session_id: str, change: Callable[[Progress], Progress]) -> None:
    with store.writing():
        sessions.touch(store, session_id)
        _TABLE.update(store, session_id, change)


def costs(store: Store, chain: Chain) -> Costs:
    """What extraction has cost `chain`."""
    rows = [get(store, session) for session in chain.sessions]
    return Costs(sum(row.calls for row in rows), sum(row.tokens for row in rows), any(row.failures for row in rows))


def topic_changed(store: Store, session_id: str) -> bool:
    """Whether the session's newest messages have left the earlier subject."""
    return bool(get(store, session_id).topic_changed_at)


def summary_of(store: Store, session_ids: Sequence[str]) -> str:
    """The running summary as the last of these sessions that has one left it."""
    return next(filter(None, (get(store, session).summary for session in reversed(session_ids))), "")
