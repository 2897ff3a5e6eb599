"""Keeps the search index in step with Hermes' transcript.

What was taken back leaves the index. What Hermes has deleted although nobody took it back exists nowhere else, so
it is copied to a table of its own. `forgetting.Remains` tells the two apart.
"""

import contextlib
import heapq
import json
import math
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import chain as concatenated

from ..base.jobs import Jobs
from ..host.database import Database
from ..state import history, sessions
from ..state.history import Chain, Part
from ..state.home import Home
from ..state.logs import report
from ..state.store import Store, Table
from . import index
from .forgetting import Outline, Remains, fingerprint
from .index import Document, documents_of

_COLUMNS = "session_id, message_id, source, name, timestamp, text"
_CHARACTERS_A_WRITE = 200_000  # short transactions, so that other conversations' writes do not wait
_BATCH_ROWS = 16  # fewer than a compaction keeps, so a `/retry` after it deletes nothing that is not indexed
_locks = [threading.Lock() for _ in range(16)]
_jobs = Jobs("history indexing", 2, report)


@dataclass(frozen=True)
class _Progress:
    """How far a session is indexed, and its rows as they were then. A part's first session speaks for the part."""

    session_id: str
    indexed_to: int = 0  # the last message that was read
    first_row: int = 0
    first_live_row: int = 0
    last_row: int = 0
    rewinds: int = 0
    summary: str = "[]"  # the fingerprint of the last compaction's summary, as JSON
    carried: str = "[]"  # the ids of the messages that its seed holds whole, as JSON


_TABLE = Table("recall_progress", _Progress)


class _Overtaken(Exception):
    """The chain was forgotten meanwhile, or another process is indexing it."""


def index_soon(home: Home, key: str, session_id: str, delay: float = 0.0) -> threading.Event:
    """Bring the index of the session's chain up to date in the background, unless it is forgotten first.

    The event is set when that has ended, well or not.
    """
    ended = threading.Event()

    def index() -> None:
        try:
            with home.database() as database:
                update_index(home, database, history.chain_of(home.store, database, session_id))
        finally:
            ended.set()

    _jobs.submit((home.path, key), index, delay)
    return ended


def behind(store: Store, database: Database, chain: Chain) -> dict[Part, int]:
    """The parts of which the index may lack more than what the prompt shows, each with its last message indexed."""

    def is_current(row: _Progress) -> bool:
        now = _observed(database, row)
        is_open = row.session_id == chain.tip and row.last_row
        return row == (replace(now, last_row=row.last_row) if is_open else now)

    rows = {part: [_TABLE.get(store, id_) for id_ in part.sessions] for part in chain.parts}
    return {part: own[0].indexed_to for part, own in rows.items() if not all(map(is_current, own))}


def _observed(database: Database, row: _Progress) -> _Progress:
    """`row` with the session's rows as they are now."""
    first, last = database.row_span(row.session_id)
    now = replace(row, first_row=first, last_row=last, rewinds=database.rewinds([row.session_id]))
    return row if now == row else replace(now, first_live_row=database.row_span(row.session_id, live=True)[0])


def is_sound(store: Store, database: Database, chain: Chain) -> bool:
    """Whether the index, though it may be behind, holds nothing that was taken back but `chain.undone`."""
    return all(_TABLE.get(store, id_).first_row in (0, database.row_span(id_)[0]) for id_ in chain.sessions)


def has_kept(store: Store, session_id: str) -> bool:
    """Whether the index holds anything of the session that Hermes no longer has."""
    return bool(store.rows("SELECT 1 FROM recall_kept WHERE session_id = ? LIMIT 1", session_id))


def is_due(home: Home, session_id: str, *, under_pressure: bool) -> bool:
    """Whether to index the session now: it has lost rows that are indexed, or has a batch of new ones.

    A search indexes the rest itself.
    """
    row = _TABLE.get(home.store, session_id)
    if not row.first_row:
        return under_pressure
    with home.database() as database:
        remains = Remains(database, Part((session_id,), ""))
        is_rewritten = (remains.first_row, remains.rewinds) != (row.first_row, row.rewinds)
        return is_rewritten or database.rows_after(session_id, row.last_row) >= _BATCH_ROWS


def note_carried(store: Store, session_id: str, message_ids: Collection[int]) -> None:
    """Record which messages a continuation's seed holds whole, so that a search prefers others."""
    with store.writing():
        sessions.touch(store, session_id)
        _TABLE.update(store, session_id, lambda row: replace(row, carried=json.dumps(sorted(message_ids))))


def carried(store: Store, session_id: str) -> list[int]:
    """The ids of the messages that the session's seed holds whole."""
    return list(json.loads(_TABLE.get(store, session_id).carried))


def update_index(home: Home, database: Database, chain: Chain) -> None:
    """Bring the chain's index up to date. Nothing is written once `history.sessions` has lost its last session."""
    with _locks[hash(chain.root) % len(_locks)]:
        for part in chain.parts:
            # Another process may have moved it on without finishing, and a search must not see it half done.
            while sessions.get(home.store, chain.tip).updated_at:
                with contextlib.suppress(_Overtaken):
                    _PartIndexer(
                        home.store, database, replace(part, last_row=math.inf), chain.tip
                    ).update()  # it serves all chats
                    break


def mask_again(store: Store, chain: Chain, hide: Callable[[str], str]) -> None:
    """Empty the index of each part that holds what `hide` would mask. The next update fills it again."""
    with _locks[hash(chain.root) % len(_locks)]:
        for part in chain.parts:
            with store.reading() as connection:
                sources = (
                    read(connection, id_) for id_ in part.sessions for read in (index.read_documents, _read_kept)
                )
                if all(hide(each.text) == each.text for documents in sources for each in documents):
                    continue
            with store.writing() as connection:
                for id_ in part.sessions:
                    kept = [each._replace(text=hide(each.text)) for each in _read_kept(connection, id_)]
                    _replace_kept(connection, id_, kept)
                    index.drop_session(connection, id_)
                    _TABLE.update(store, id_, lambda row: replace(row, indexed_to=0, last_row=0))


class _PartIndexer:
    def __init__(self, store: Store, database: Database, part: Part, tip: str) -> None:
        self._store, self._database, self._part, self._tip = store, database, part, tip
        self._stored = self._progress()

    def update(self) -> None:
        now = [_observed(self._database, row) for row in self._stored]
        if now == self._stored:
            return
        # New rows change only `last_row`. Compaction, `/undo`, `/retry` and deletion change more.
        grown = all(new == replace(old, last_row=new.last_row) for old, new in zip(self._stored, now, strict=True))
        if not (grown and self._last_message_is_there()):
            self._reconcile(now)
        for documents, position, summary in self._chunks():
            first = replace(self._stored[0], indexed_to=position, summary=summary)
            with self._writing([first, *self._stored[1:]]) as connection:
                index.add_documents(connection, documents)
        with self._writing([replace(row, last_row=new.last_row) for row, new in zip(self._stored, now, strict=True)]):
            pass

    def _progress(self) -> list[_Progress]:
        return [_TABLE.get(self._store, session_id) for session_id in self._part.sessions]

    @contextlib.contextmanager
    def _writing(self, progress: list[_Progress]) -> Iterator[sqlite3.Connection]:
        """A transaction that also stores `progress`."""
        with self._store.writing() as connection:
            if self._progress() != self._stored or not sessions.get(self._store, self._tip).updated_at:
                raise _Overtaken
            yield connection
            for row in progress:
                if not sessions.get(self._store, row.session_id).updated_at:
                    sessions.touch(self._store, row.session_id)
                _TABLE.put(self._store, row)
        self._stored = progress

    def _last_message_is_there(self) -> bool:
        """Editing a message, on newer hosts, hides the turns from there on and changes nothing else."""
        last = self._stored[0].indexed_to
        found = next(history.read_later(self._database, self._part, last - 1), None) if last else None
        return not last or (found is not None and found.id == last)

    def _reconcile(self, now: list[_Progress]) -> None:
        """Compare the index with the transcript, and empty it if it holds anything that it should not."""
        first, ids = self._stored[0], self._part.sessions
        with self._store.reading() as connection:
            held = any(index.find_sessions(connection, [id_]) or _read_kept(connection, id_) for id_ in ids)
        remains = Remains(self._database, self._part)
        outlines = remains.outlines(set(json.loads(first.summary))) if held else {id_: Outline() for id_ in ids}
        if any(self._database.row_span(row.session_id)[0] != row.first_row for row in now):
            raise _Overtaken  # by a rewrite while it was being read
        kept, is_right = {}, True
        with self._store.reading() as connection:
            for old, new in zip(self._stored, now, strict=True):
                id_, outline = old.session_id, outlines[old.session_id]
                before = _read_kept(connection, id_)
                last_kept = before[-1].message_id if before else 0
                indexed = (d for d in index.read_documents(connection, id_) if d.message_id > last_kept)
                stored, rewritten = concatenated(before, indexed), old.first_row != new.first_row
                kept[id_] = remains.not_taken_back(id_, stored, outline, new.first_row, rewritten=rewritten)
                wanted = {*outline.dropped, *(document.message_id for document in kept[id_])}
                is_right &= index.message_ids(connection, id_) == {n for n in wanted if n <= first.indexed_to}
        progress = [replace(new, last_row=0) for new in now]
        if not is_right:
            progress[0] = replace(progress[0], indexed_to=0)
        with self._writing(progress) as connection:
            for id_ in ids:
                _replace_kept(connection, id_, kept[id_])
                if not is_right:
                    index.drop_session(connection, id_)
                index.note_dropped(connection, id_, outlines[id_].dropped)

    def _chunks(self) -> Iterator[tuple[list[Document], int, str]]:
        """What is still to index, each batch with the last message that it covers and the latest summary's marks."""
        position, summary = self._stored[0].indexed_to, self._stored[0].summary
        with self._store.reading() as connection:
            kept = [d for id_ in self._part.sessions for d in _read_kept(connection, id_, position)]
        read = history.read_later(self._database, self._part, position)
        chunk: list[Document] = []
        size, may_end = 0, False
        for message_id, message, documents in heapq.merge(
            ((document.message_id, None, [document]) for document in kept),
            ((message.id, message, documents_of(message)) for message in read),
            key=lambda item: item[0],
        ):
            if size >= _CHARACTERS_A_WRITE and may_end and message_id != position:
                yield chunk, position, summary
                chunk, size = [], 0
            if message and message.role == "summary":
                summary = json.dumps(fingerprint(message.text))
            chunk += documents
            size += sum(len(document.text) + 100 for document in documents)
            position, may_end = message_id, bool(documents)
        if position != self._stored[0].indexed_to:
            yield chunk, position, summary


def _read_kept(connection: sqlite3.Connection, session_id: str, after: int = 0) -> list[Document]:
    """The documents of a session that Hermes no longer has, oldest first."""
    query = f"SELECT {_COLUMNS}, dropped FROM recall_kept WHERE session_id = ? AND message_id > ? ORDER BY rowid"
    return [Document(*row) for row in connection.execute(query, (session_id, after))]


def _replace_kept(connection: sqlite3.Connection, session_id: str, documents: Collection[Document]) -> None:
    """Keep these of a session, and no others."""
    connection.execute("DELETE FROM recall_kept WHERE session_id = ?", (session_id,))
    connection.executemany("INSERT INTO recall_kept VALUES (?, ?, ?, ?, ?, ?, 1)", (row[:6] for row in documents))
