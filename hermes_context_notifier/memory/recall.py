"""The `recall_history` tool, and keeping its index in step with Hermes' transcript."""

import json
import threading
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .. import history
from ..history import Chain, Part
from ..home import Home
from ..host.database import Database
from ..transcript import Message
from . import search

NOTHING_FOUND = "Nothing found in this conversation's history. Other words may match."

_CHARACTERS_A_WRITE = 200_000  # short transactions, so that other conversations' writes do not wait
_locks = [threading.Lock() for _ in range(16)]


@dataclass(frozen=True)
class _InPrompt:
    first_live: int
    carried: frozenset[int]

    def __contains__(self, message_id: object) -> bool:
        return isinstance(message_id, int) and (0 < self.first_live <= message_id or message_id in self.carried)


def recall(home: Home, session_id: str, arguments: Mapping[str, Any]) -> str:
    """The tool's answer. A failure is raised, so that it cannot look like an empty result."""
    query, message_id = str(arguments.get("query") or "").strip(), str(arguments.get("message_id") or "").lstrip("#")
    if not query and not message_id.isdecimal():
        return "Give a query, or the message_id of a result."
    with home.database() as database:
        chain = history.chain_of(home.store, database, session_id)
        update_index(home, database, chain)
        seed_is_live = not database.compaction_mark(session_id)
        carried = json.loads(home.store.session(session_id).carried) if seed_is_live else ()
        in_prompt = _InPrompt(database.row_span(session_id, live=True)[0], frozenset(carried))
    with home.store.reading() as connection:
        if message_id.isdecimal():
            offset = str(arguments.get("offset") or "")
            start = int(offset[:12]) if offset.isdecimal() else 0
            page = search.open_message(connection, chain.sessions, int(message_id[:20]), offset=start)
            return page or f"This conversation's history has no message #{message_id[:20]}."
        return search.search(connection, chain.sessions, query, in_prompt=in_prompt).text or NOTHING_FOUND


def update_index(home: Home, database: Database, chain: Chain) -> None:
    with _locks[hash(chain.root) % len(_locks)]:
        for part in chain.parts:
            _update_part(home, database, part)


def _update_part(home: Home, database: Database, part: Part) -> None:
    state = home.store.session(part.sessions[0])
    first_row, last_row = database.row_span(part.sessions[0])
    last_row = database.row_span(part.sessions[-1])[1] if len(part.sessions) > 1 else last_row
    # `/undo` hides rows, `/retry` renumbers them and `sessions delete` removes them: begin again.
    stamp, position = f"{database.rewinds(part.sessions)}:{first_row}", state.indexed_to
    if stamp != state.indexed_stamp:
        with home.store.writing() as connection:
            for session_id in part.sessions:
                search.drop_session(connection, session_id)
            home.store.update_session(state.id, indexed_to=0, indexed_stamp=stamp)
        position = 0
    if last_row <= position:
        return
    for chunk in _chunks(history.later_messages(database, part, position)):
        with home.store.writing() as connection:
            if home.store.session(state.id).indexed_to != position:
                return  # another process is indexing it
            search.index_messages(connection, chunk)
            position = chunk[-1].id
            home.store.update_session(state.id, indexed_to=position)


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
