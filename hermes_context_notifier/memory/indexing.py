"""Works out what the index must lose, and what it must keep, when Hermes has changed rows that it holds.

`/undo` hides rows and `sessions delete` removes them: both are then gone from the index too. But to `/retry`,
Hermes 0.19 deletes every row of the session and writes back only the prompt, less its last turn. What compaction
had taken out of the prompt then exists nowhere but in the index, so it is copied to a table of its own.

Keeps the search index in step with Hermes' transcript.
"""

import contextlib
import heapq
import json
import sqlite3
import threading
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain as concatenated

from ..base.jobs import Jobs
from ..base.text import Message
from ..host.database import Database
from ..state import history, sessions
from ..state.history import Chain, Part
from ..state.home import Home
from ..state.logs import report
from ..state.store import Store, Table
from . import index
from .index import Document, documents_of

_COLUMNS = "session_id, message_id, source, name, timestamp, text"


@dataclass
class TranscriptOutline:
    """What Hermes now holds of one session, without the text."""

    dropped: dict[int, bool] = field(default_factory=dict)  # by message id
    texts: set[int] = field(default_factory=set)
    dated_texts: set[int] = field(default_factory=set)
    has_summary: bool = False  # the one that the index last saw


def fingerprint(summary: str) -> list[int]:
    """Marks by which to know a compaction's summary again, whatever is put before or after it."""
    return [_checksum(line) for line in summary.splitlines()[1:-1] if line]


def _outlines(
    messages: Iterable[Message], session_ids: Iterable[str], summary: set[int]
) -> dict[str, TranscriptOutline]:
    """An outline of each of these sessions. `summary` is the fingerprint of the latest one."""
    outlines = {session_id: TranscriptOutline() for session_id in session_ids}
    for message in messages:
        documents = documents_of(message)
        found = outlines.setdefault(message.session_id, TranscriptOutline())
        if summary and message.role != "tool" and not found.has_summary:
            found.has_summary = summary.issubset(map(_checksum, message.text.splitlines()))
        for document in documents:
            found.dropped[message.id] = message.dropped
            found.texts.add(hash(document.text))
            found.dated_texts.add(hash((document.text, document.timestamp)))
    return outlines


def worth_keeping(
    stored: Iterable[Document], now: TranscriptOutline, first_row: int, *, rewritten: bool, started_at: float
) -> list[Document]:
    """Those of `stored`, oldest first, that Hermes has deleted although nobody took them back.

    A rewrite takes back only the end of a chat. So whatever stood before a message that is still there was not
    taken back, nor was what a summary that is still there stands for. A deleted session has neither, and
    one that Hermes made again under the same id started after all of them.
    """
    kept: list[Document] = []
    unproven: list[Document] = []
    was_made_again = True
    for document in stored if first_row else ():
        was_made_again &= 0 < document.timestamp < started_at
        if document.message_id < first_row and (document.dropped or hash(document.text) not in now.texts):
            unproven.append(document)
        if document.message_id in now.dropped or hash((document.text, document.timestamp)) in now.dated_texts:
            kept += unproven
            unproven = []
    if was_made_again:
        return []
    return kept + [document for document in unproven if document.dropped and (now.has_summary or not rewritten)]


def read_kept(connection: sqlite3.Connection, session_id: str, after: int = 0) -> list[Document]:
    """The documents of a session that Hermes no longer has, oldest first."""
    query = f"SELECT {_COLUMNS}, dropped FROM recall_kept WHERE session_id = ? AND message_id > ? ORDER BY rowid"
    return [Document(*row) for row in connection.execute(query, (session_id, after))]


def replace_kept(connection: sqlite3.Connection, session_id: str, documents: Collection[Document]) -> None:
    """Keep these of a session, and no others."""
    connection.execute("DELETE FROM recall_kept WHERE session_id = ?", (session_id,))
    connection.executemany("INSERT INTO recall_kept VALUES (?, ?, ?, ?, ?, ?, 1)", (row[:6] for row in documents))


def _checksum(line: str) -> int:
    return zlib.crc32(line.encode("utf-8", "replace"))


_CHARACTERS_A_WRITE = 200_000  # short transactions, so that other conversations' writes do not wait
_BATCH_ROWS = 16  # fewer than a compaction keeps, so a `/retry` after it deletes nothing that is not indexed
_locks = [threading.Lock() for _ in range(16)]
_jobs = Jobs("history indexing", 1, report)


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


def index_soon(home: Home, key: str, session_id: str) -> None:
    """Bring the index of the session's chain up to date in the background, unless it is forgotten first."""

    def index() -> None:
        with home.database() as database:
            update_index(home, database, history.chain_of(home.store, database, session_id))

    _jobs.submit((home.path, key), index)


def is_due(home: Home, session_id: str, *, under_pressure: bool) -> bool:
    """Whether to index the session now: it has lost rows that are indexed, or has a batch of new ones.

    A search indexes the rest itself.
    """
    row = _TABLE.get(home.store, session_id)
    if not row.first_row:
        return under_pressure
    with home.database() as database:
        is_rewritten = (database.row_span(session_id)[0], database.rewinds([session_id])) != (
            row.first_row,
            row.rewinds,
        )
        return is_rewritten or database.rows_after(session_id, row.last_row) >= _BATCH_ROWS


def note_carried(store: Store, session_id: str, message_ids: Collection[int]) -> None:
    """Record which messages a continuation's seed holds whole, so that a search prefers others."""
    with store.writing():
        sessions.touch(store, session_id)
        _TABLE.update(store, session_id, lambda row: replace(row, carried=json.dumps(sorted(message_ids))))


def carried(store: Store, session_id: str) -> list[int]:
    """The ids of the messages that the session's seed holds whole."""
    return list(json.loads(_TABLE.get(store, session_id).carried))


def forget_sessions(store: Store, session_ids: Sequence[str]) -> None:
    """Remove all that the index holds of these sessions."""
    for session_id in session_ids:
        with store.writing() as connection:
            index.drop_session(connection, session_id)
            replace_kept(connection, session_id, [])
            _TABLE.delete(store, [session_id])


def update_index(home: Home, database: Database, chain: Chain) -> None:
    """Bring the chain's index up to date. Nothing is written once `history.sessions` has lost its last session."""
    with _locks[hash(chain.root) % len(_locks)]:
        for part in chain.parts:
            # Another process may have moved it on without finishing, and a search must not see it half done.
            while sessions.get(home.store, chain.tip).updated_at:
                with contextlib.suppress(_Overtaken):
                    _PartIndexer(home.store, database, part, chain.tip).update()
                    break


class _PartIndexer:
    def __init__(self, store: Store, database: Database, part: Part, tip: str) -> None:
        self._store, self._database, self._part, self._tip = store, database, part, tip
        self._stored = self._progress()

    def update(self) -> None:
        now = [self._observe(row) for row in self._stored]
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

    def _observe(self, row: _Progress) -> _Progress:
        """`row` with the session's rows as they are now."""
        first, last = self._database.row_span(row.session_id)
        now = replace(row, first_row=first, last_row=last, rewinds=self._database.rewinds([row.session_id]))
        return row if now == row else replace(now, first_live_row=self._database.row_span(row.session_id, live=True)[0])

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
            held = any(index.find_sessions(connection, [id_]) or read_kept(connection, id_) for id_ in ids)
        messages = history.read(self._database, [self._part]) if held else ()
        outlines = _outlines(messages, ids, set(json.loads(first.summary)))
        if any(self._database.row_span(row.session_id)[0] != row.first_row for row in now):
            raise _Overtaken  # by a rewrite while it was being read
        kept, is_right = {}, True
        with self._store.reading() as connection:
            for old, new in zip(self._stored, now, strict=True):
                id_, outline = old.session_id, outlines[old.session_id]
                before = read_kept(connection, id_)
                last_kept = before[-1].message_id if before else 0
                indexed = (d for d in index.read_documents(connection, id_) if d.message_id > last_kept)
                rewritten, session = old.first_row != new.first_row, self._database.session(id_)
                kept[id_] = worth_keeping(
                    concatenated(before, indexed),
                    outline,
                    new.first_row,
                    rewritten=rewritten,
                    started_at=session.started_at if session else 0,
                )
                wanted = {*outline.dropped, *(document.message_id for document in kept[id_])}
                is_right &= index.message_ids(connection, id_) == {n for n in wanted if n <= first.indexed_to}
        progress = [replace(new, last_row=0) for new in now]
        if not is_right:
            progress[0] = replace(progress[0], indexed_to=0)
        with self._writing(progress) as connection:
            for id_ in ids:
                replace_kept(connection, id_, kept[id_])
                if not is_right:
                    index.drop_session(connection, id_)
                index.note_dropped(connection, id_, outlines[id_].dropped)

    def _chunks(self) -> Iterator[tuple[list[Document], int, str]]:
        """What is still to index, each batch with the last message that it covers and the latest summary's marks."""
        position, summary = self._stored[0].indexed_to, self._stored[0].summary
        with self._store.reading() as connection:
            kept = [d for id_ in self._part.sessions for d in read_kept(connection, id_, position)]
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
