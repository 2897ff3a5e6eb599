"""The `recall_history` tool."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .. import history
from ..home import Home
from . import indexing, search

NOTHING_FOUND = "Nothing found in this conversation's history. Other words may match."


@dataclass(frozen=True)
class _InPrompt:
    first_live: int
    carried: frozenset[int]

    def __contains__(self, message_id: object) -> bool:
        return isinstance(message_id, int) and (0 < self.first_live <= message_id or message_id in self.carried)


def run_tool(home: Home, session_id: str, arguments: Mapping[str, Any]) -> str:
    """The tool's answer. A failure is raised, so that it cannot look like an empty result."""
    query, message_id = str(arguments.get("query") or "").strip(), str(arguments.get("message_id") or "").lstrip("#")
    if not query and not message_id.isdecimal():
        return "Give a query, or the message_id of a result."
    with home.database() as database:
        chain = history.chain_of(home.store, database, session_id)
        if not history.sessions.get(home.store, session_id).updated_at:  # this is its first turn
            session = database.session(session_id)
            history.sessions.touch(home.store, session_id, session.key if session else "")
        indexing.update_index(home, database, chain)
        seed_is_live = not database.compaction_mark(session_id)
        carried = indexing.carried(home.store, session_id) if seed_is_live else ()
        in_prompt = _InPrompt(database.row_span(session_id, live=True)[0], frozenset(carried))
    with home.store.reading() as connection:
        if message_id.isdecimal():
            offset = str(arguments.get("offset") or "")
            start = int(offset[:12]) if offset.isdecimal() else 0
            page = search.open_message(connection, chain.sessions, int(message_id[:20]), offset=start)
            return page or f"This conversation's history has no message #{message_id[:20]}."
        return search.search(connection, chain.sessions, query, in_prompt=in_prompt).text or NOTHING_FOUND
