"""The to-do list that a session was handed, kept until the session changes the list itself.

Hermes holds the list in the agent, and a new agent rebuilds it only from a to-do call in its own session.
"""

import json
from dataclasses import dataclass

from .. import history
from ..host.agent import Todos
from ..host.database import Database
from ..host.work_state import last_todos
from ..masking import mask
from ..store import Store, Table


@dataclass(frozen=True)
class _MovedTodos:
    session_id: str
    todos: str = "null"  # as JSON
    after_row: int = 0  # the session's last message when it was handed them


_TABLE = Table("moved_todos", _MovedTodos)
forget = _TABLE.delete


def hand_to(store: Store, database: Database, session_id: str, todos: Todos) -> None:
    """Keep `todos`, masked, for each new agent of the session."""
    masked = json.dumps([{**todo, "content": mask(todo.get("content", "")).text} for todo in todos])
    with store.writing():
        history.sessions.touch(store, session_id)
        _TABLE.put(store, _MovedTodos(database.lineage(session_id)[0], masked, database.row_span(session_id)[1]))


def to_restore(store: Store, database: Database, part: history.Part) -> Todos | None:
    """The list to give a new agent of `part`, or None where Hermes finds the right one by itself."""
    moved = _TABLE.get(store, part.sessions[0])
    todos: Todos | None = json.loads(moved.todos)
    is_outdated = todos is not None and last_todos(history.read_later(database, part, moved.after_row)) is not None
    return None if is_outdated else todos


def last_known(store: Store, database: Database, part: history.Part) -> Todos | None:
    """The list of a session that has no agent to ask, or None if it never had one."""
    handed = to_restore(store, database, part)
    return last_todos(history.read(database, [part])) if handed is None else handed


def count_open(todos: Todos | None) -> int:
    """How many of `todos` are still to be done."""
    return sum(todo.get("status") in ("pending", "in_progress") for todo in todos or ())
