"""A model's short account of each stretch of a chain, written once.

A merged digest stands in front of those that it covers, which are kept. It goes when any of them is taken back.
So does a chat's own copy of another chat's digest, which covers the same ones.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..base.text import Message, tokens
from ..state.history import Chain
from ..state.store import Store
from . import progress, sentences

ROOM = 10_000  # tokens, for a chain's digests together


@dataclass(frozen=True)
class Digest:
    """The account of the messages from `first_id` to `last_id`. A time or a first id is zero if it is unknown."""

    text: str
    first_id: int = 0
    last_id: int = 0
    first_at: float = 0.0
    last_at: float = 0.0
    session_id: str = ""  # that it ends in
    id: int = 0
    source: bytes | None = None  # tells the last message, should its row id change
    covers: tuple[int, ...] = ()  # the digests that were merged into it


def _stored(store: Store, session_ids: Sequence[str]) -> list[Digest]:
    sql = (
        "SELECT text, first_id, last_id, first_at, last_at, session_id, d.id, source, covers"
        " FROM json_each(?) AS wanted JOIN ledger_digests AS d ON session_id = wanted.value ORDER BY wanted.key, d.id"
    )
    rows = store.rows(sql, json.dumps(list(session_ids)))
    return [Digest(**{**row, "covers": tuple(json.loads(row["covers"]))}) for row in rows]


def _visible(store: Store, chain: Chain) -> list[Digest]:
    ends = chain.borrowed
    return [each for each in _stored(store, chain.sessions) if each.last_id <= ends.get(each.session_id, each.last_id)]


def of_sessions(store: Store, session_ids: Sequence[str]) -> list[Digest]:
    """One for each stretch, oldest first: none merged, and some perhaps without a text."""
    return [each for each in _stored(store, session_ids) if not each.covers]


def of_chain(store: Store, chain: Chain) -> list[Digest]:
    """What there is to show, oldest first. `/undo` takes a session's last messages, so a digest's last one tells."""
    stored = _visible(store, chain)
    left = {each.id: each for each in stored if not each.covers and each.last_id not in chain.undone}
    shown = dict(left)
    place = {session_id: at for at, session_id in enumerate(chain.sessions)}
    covering = (each for each in stored if each.covers)
    for merged in sorted(covering, key=lambda each: (-place[each.session_id], -len(each.covers))):
        if left.keys() >= set(merged.covers):
            run = [left.pop(covered) for covered in merged.covers]
            shown.update(dict.fromkeys(merged.covers, Digest("")))
            shown[run[0].id] = replace(merged, first_id=run[0].first_id, last_id=run[-1].last_id)
    return [each for each in shown.values() if each.text]


def add(store: Store, session_id: str, text: str, stretch: Sequence[Message]) -> int:
    """Returns the new digest's id. Without a text it only marks the stretch."""
    first, last = stretch[0], stretch[-1]
    source = progress.source_of(last)
    return _insert(store, Digest(text, first.id, last.id, first.timestamp, last.timestamp, session_id, source=source))


def _insert(store: Store, new: Digest) -> int:
    return store.execute(
        "INSERT INTO ledger_digests (text, first_id, last_id, first_at, last_at, session_id, source, covers)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(new.text, new.first_id, new.last_id, new.first_at, new.last_at, new.session_id, new.source),
        json.dumps(new.covers),
    )


def to_merge(shown: Sequence[Digest]) -> Sequence[Digest]:
    """If `shown` has outgrown its room, the older neighbours that have been merged least. They fill a fifth of it."""
    sizes = [tokens(each.text) for each in shown]
    if sum(sizes) <= ROOM:
        return []
    older = range(2 * len(shown) // 3 + 1)
    ends = {at: next((end for end in older[at + 2 :] if sum(sizes[at:end]) >= ROOM // 5), 0) for at in older}
    runs = (shown[at:end] for at, end in ends.items() if end)
    return min(runs, key=lambda run: max(len(each.covers) for each in run), default=[])


def merge(store: Store, run: Sequence[Digest], text: str) -> None:
    """Have `text` stand for the neighbours `run`."""
    covers = tuple(covered for each in run for covered in each.covers or (each.id,))
    _insert(store, replace(run[-1], text=text, first_at=run[0].first_at, covers=covers))
    remove(store, [each for each in run if each.covers])


def move(store: Store, moved: Digest, first_id: int, last_id: int) -> None:
    store.execute("UPDATE ledger_digests SET first_id = ?, last_id = ? WHERE id = ?", first_id, last_id, moved.id)


def remove(store: Store, removed: Sequence[Digest] = ()) -> None:
    """Remove these, and each merged digest that covers one which is gone."""
    for each in removed:
        store.execute("DELETE FROM ledger_digests WHERE id = ?", each.id)
    store.execute(
        "DELETE FROM ledger_digests WHERE covers != '[]'"
        " AND EXISTS (SELECT 1 FROM json_each(covers) WHERE value NOT IN (SELECT id FROM ledger_digests))"
    )


def copy_borrowed(store: Store, chain: Chain) -> None:
    """Give the chain its own copies of other chats' digests, so that what either strikes stays in the other."""
    with store.writing():
        copied = {covered for each in _stored(store, [chain.own.root]) for covered in each.covers}
        theirs = {
            each.covers or (each.id,): each for each in _visible(store, chain) if each.session_id in chain.borrowed
        }
        for covers, each in theirs.items():
            if copied.isdisjoint(covers):
                _insert(store, replace(each, session_id=chain.own.root, covers=covers))


def strike(store: Store, chain: Chain, words: str) -> None:
    """Take out of this chat's digests each sentence that repeats half of `words`."""
    copy_borrowed(store, chain)
    for each in _stored(store, chain.own.sessions):
        said = sentences.split(each.text)
        kept = [sentence for sentence in said if sentences.share(words, sentence) < 0.5]
        if kept != said:
            store.execute("UPDATE ledger_digests SET text = ? WHERE id = ?", " ".join(kept), each.id)
