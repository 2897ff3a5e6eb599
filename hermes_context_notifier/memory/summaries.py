"""The running summary. Each batch leaves its own, so that `/undo` can fall back on the one before."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..base.text import Message
from ..state.history import Chain
from ..state.store import Store
from . import progress, sentences

_KEPT = 50  # for each session


@dataclass(frozen=True)
class Summary:
    """A model's account of a chain, up to the message `message_id`."""

    text: str = ""
    made_at: float = 0.0  # when that message was written; zero if unknown
    message_id: int = 0
    id: int = 0
    source: bytes | None = None  # tells that message, should its row id change


def of_sessions(store: Store, session_ids: Sequence[str]) -> list[Summary]:
    """Oldest first."""
    sql = (
        "SELECT text, made_at, message_id, s.id, source FROM json_each(?) AS wanted"
        " JOIN ledger_summaries AS s ON session_id = wanted.value ORDER BY wanted.key, s.id"
    )
    return [Summary(*row) for row in store.rows(sql, json.dumps(list(session_ids)))]


def latest(store: Store, session_ids: Sequence[str], undone: Collection[int]) -> Summary:
    """`/undo` takes a session's last messages, so a summary holds undone text exactly if its last message is undone."""
    sound = (each for each in reversed(of_sessions(store, session_ids)) if each.message_id not in undone)
    return next((each for each in sound if each.text), Summary())


def summary(store: Store, chain: Chain) -> Summary:
    """The chain's running summary with its date, without anything that was undone. Its text may be empty."""
    return latest(store, chain.sessions, chain.undone)


def add(store: Store, session_id: str, text: str, last: Message) -> int:
    """Returns the new summary's id. Without a text it only marks the batch, and the summary before it stands."""
    sql = "INSERT INTO ledger_summaries (session_id, message_id, made_at, text, source) VALUES (?, ?, ?, ?, ?)"
    added = store.execute(sql, session_id, last.id, last.timestamp, text, progress.source_of(last))
    in_use = latest(store, [session_id], ())
    remove(store, [old for old in of_sessions(store, [session_id])[:-_KEPT] if old != in_use])
    return added


def move(store: Store, moved: Summary, message_id: int) -> None:
    store.execute("UPDATE ledger_summaries SET message_id = ? WHERE id = ?", message_id, moved.id)


def remove(store: Store, removed: Sequence[Summary]) -> None:
    for each in removed:
        store.execute("DELETE FROM ledger_summaries WHERE id = ?", each.id)


def strike(store: Store, chain: Chain, words: str) -> None:
    """Take out of the chain's summaries each sentence that repeats half of `words`."""
    for each in of_sessions(store, chain.sessions):
        said = sentences.split(each.text)
        kept = [sentence for sentence in said if sentences.share(words, sentence) < 0.5]
        if kept != said:
            store.execute("UPDATE ledger_summaries SET text = ? WHERE id = ?", " ".join(kept), each.id)
