"""How far extraction has come in each session, and what it has cost."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ..base.text import Message
from ..state import sessions
from ..state.history import Chain
from ..state.store import Store, Table


@dataclass(frozen=True)
class Progress:
    """One session's row. What concerns a whole part is kept under the part's first session."""

    session_id: str
    topic_changed_at: float = 0.0
    extracted_to: int = 0
    calls: int = 0
    tokens: int = 0
    failures: int = 0
    retry_at: float = 0.0
    skipped: int = 0  # batches that the provider refused
    waiting: bool = False  # for a model that may see this text
    claim: str = ""  # marks the request in flight; an answer counts only while its mark is here
    step: int = 0  # how many of the points at which we extract it has passed since its last compaction
    due_to: int = 0  # the row up to which extraction is owed
    endpoint: str = ""  # the server that answered its last turn
    first_row: int = 0  # its lowest row id when we last stored one; Hermes has rewritten it if that differs
    inherited: bool = False  # a branch has been given its origin's decisions
    needs: int = 0  # the tokens of a call for which the daily cap had no room


@dataclass(frozen=True)
class Costs:
    """What extraction has cost a chain, and what holds it up."""

    calls: int
    tokens: int
    failing: bool  # the last try failed
    skipped: int = 0  # batches that the provider refused for good
    waiting: bool = False  # no model is known that may see the text
    needs: int = 0  # the tokens of the call that the daily cap holds up


_TABLE = Table("ledger_progress", Progress)
get = _TABLE.get


def update(store: Store, session_id: str, change: Callable[[Progress], Progress]) -> None:
    with store.writing():
        sessions.touch(store, session_id)
        _TABLE.update(store, session_id, change)


def costs(store: Store, chain: Chain) -> Costs:
    """What extraction has cost `chain`."""
    rows = [get(store, session) for session in chain.sessions]
    return Costs(
        calls=sum(row.calls for row in rows),
        tokens=sum(row.tokens for row in rows),
        failing=any(row.failures for row in rows),
        skipped=sum(row.skipped for row in rows),
        waiting=any(row.waiting for row in rows),
        needs=max(row.needs for row in rows),
    )


def held(store: Store) -> list[Progress]:
    """The rows of the parts that the daily cap holds up."""
    return _TABLE.select(store, "needs > 0")


def was_sent(store: Store, session_id: str, message: Message) -> bool:
    """`/retry` gives every row a new id, so `extracted_to` alone cannot tell."""
    sql = "SELECT 1 FROM extracted WHERE session_id = ? AND digest = ?"
    return bool(store.rows(sql, session_id, _sent_digest(message)))


def note_sent(store: Store, session_id: str, messages: Iterable[Message], digest_id: int) -> None:
    for message in messages:
        store.execute("INSERT OR IGNORE INTO extracted VALUES (?, ?, ?)", session_id, _sent_digest(message), digest_id)


def unsend(store: Store, session_id: str, from_digest: int) -> None:
    """Have the messages sent again that went into this digest or a later one."""
    store.execute("DELETE FROM extracted WHERE session_id = ? AND digest_id >= ?", session_id, from_digest)


def source_of(message: Message) -> bytes:
    """What tells a message when its row id has changed."""
    return _digest(f"{message.role} {message.text}")


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "replace"), digest_size=12).digest()


def _sent_digest(message: Message) -> bytes:
    return _digest(f"{message.role} {message.timestamp} {message.text}")
