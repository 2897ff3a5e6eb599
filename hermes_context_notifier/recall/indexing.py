"""Keeps the search index in step with Hermes' transcript."""

import json
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from .. import history
from ..core.jobs import Jobs
from ..history import Chain, Part, sessions
from ..home import Home
from ..host.database import Database
from ..logs import report
from ..store import Store, Table
from ..text.transcript import Message
from . import search

_CHARACTERS_A_WRITE = 200_000  # short transactions, so that other conversations' writes do not wait
_locks = [threading.Lock() for _ in range(16)]
_jobs = Jobs("history indexing", 1, report)


@dataclass(frozen=True)
class _Progress:
    session_id: str
    indexed_to: int = 0
    stamp: str = ""
    carried: str = "[]"  # the ids of the messages that its seed holds whole, as JSON


_TABLE = Table("recall_progress", _Progress)


def _update(store: Store, session_id: str, change: Callable[[_Progress], _Progress]) -> None:
    with store.writing():
        sessions.touch(store, session_id)
        _TABLE.update(store, session_id, change)


def index_soon(home: Home, key: str, session_id: str) -> None:
    """Bring the index of the session's chain up to date in the background."""

    def index() -> None:
        with home.database() as database:
            update_index(home, database, history.chain_of(home.store, database, session_id))

    _jobs.submit((home.path, key), index)


def is_indexed(store: Store, session_id: str) -> bool:
    """Whether any of the session is in the index, which must then be kept current."""
    return bool(_TABLE.get(store, session_id).indexed_to)


def note_carried(store: Store, session_id: str, message_ids: Collection[int]) -> None:
    """Record which messages a continuation's seed holds whole, so that a search prefers others."""
    _update(store, session_id, lambda row: replace(row, carried=json.dumps(sorted(message_ids))))


def carried(store: Store, session_id: str) -> list[int]:
    return list(json.loads(_TABLE.get(store, session_id).carried))


def forget_sessions(store: Store, session_ids: Sequence[str]) -> None:
    """Remove all that the index holds of these sessions."""
    for session_id in session_ids:
        with store.writing() as connection:
            search.drop_session(connection, session_id)
            _TABLE.delete(store, [session_id])


def update_index(home: Home, database: Database, chain: Chain) -> None:
    with _locks[hash(chain.root) % len(_locks)]:
        for part in chain.parts:
            _update_part(home, database, part)


def _update_part(home: Home, database: Database, part: Part) -> None:
    state = _TABLE.get(home.store, part.sessions[0])
    first_row, last_row = database.row_span(part.sessions[0])
    last_row = database.row_span(part.sessions[-1])[1] if len(part.sessions) > 1 else last_row
    # `/undo` hides rows, `/retry` renumbers them and `sessions delete` removes them: begin again.
    stamp, position = f"{database.rewinds(part.sessions)}:{first_row}", state.indexed_to
    if stamp != state.stamp:
        with home.store.writing() as connection:
            for session_id in part.sessions:
                search.drop_session(connection, session_id)
            _update(home.store, state.session_id, lambda row: replace(row, indexed_to=0, stamp=stamp))
        position = 0
    if last_row <= position:
        return
    for chunk in _chunks(history.read_later(database, part, position)):
        with home.store.writing() as connection:
            if _TABLE.get(home.store, state.session_id).indexed_to != position:
                return  # another process is indexing it
            search.index_messages(connection, chunk)
            position = chunk[-1].id
            _TABLE.put(home.store, replace(_TABLE.get(home.store, state.session_id), indexed_to=position))


def _chunks(messages: Iterable[Message]) -> Iterator[list[Message]]:
    chunk: list[Message] = []
    size = 0
    for message in messages:
        chunk.append(message)
        size += len(message.text) + 100
        if size >= _CHARACTERS_A_WRITE and message.role not in ("system", "summary"):
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
