"""What a continuation is handed that Hermes would forget: its to-do list, and its /reasoning choice.

Hermes holds the list in the agent, and a new agent rebuilds it only from a to-do call in its own session.
So the list is kept until the session changes it. The choice is kept because a restart loses it.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..host import messages
from ..host.agent import Todos
from ..host.database import Database
from ..host.work_state import last_todos
from ..state import history, sessions
from ..state.store import Store, Table


@dataclass(frozen=True)
class _MovedTodos:
    session_id: str
    todos: str = "null"  # as JSON
    after_row: int = 0  # the session's last message when it was handed them


_TODOS = Table("moved_todos", _MovedTodos)


def hand_todos(store: Store, database: Database, session_id: str, todos: Todos) -> None:
    """Keep `todos`, masked, for each new agent of the session."""
    known = history.secrets_of(database, history.chain_of(store, database, session_id).parts[-1])
    masked = json.dumps([{**todo, "content": known.mask(todo.get("content", "")).text} for todo in todos])
    with store.writing():
        sessions.touch(store, session_id)
        _TODOS.put(store, _MovedTodos(database.lineage(session_id)[0], masked, database.row_span(session_id)[1]))


def todos_to_restore(store: Store, database: Database, part: history.Part) -> Todos | None:
    """The list to give a new agent of `part`, or None where Hermes finds the right one by itself."""
    moved = _TODOS.get(store, part.sessions[0])
    todos: Todos | None = json.loads(moved.todos)
    later = messages.read(database, part.sessions, moved.after_row)  # unmasked, since a turn waits and none is shown
    is_outdated = todos is not None and last_todos(later) is not None
    return None if is_outdated else todos


def last_known_todos(store: Store, database: Database, part: history.Part) -> Todos | None:
    """The list of a session that has no agent to ask, or None if it never had one."""
    handed = todos_to_restore(store, database, part)
    return last_todos(history.read(database, [part])) if handed is None else handed


def count_open(todos: Todos | None) -> int:
    """How many of `todos` are still to be done."""
    return sum(todo.get("status") in ("pending", "in_progress") for todo in todos or ())


@dataclass(frozen=True)
class _KeptEffort:
    key: str
    effort: str | None = None  # as JSON


_EFFORTS = Table("kept_efforts", _KeptEffort)


def keep_effort(store: Store, key: str, effort: Mapping[str, Any] | None) -> None:
    """Keep a continuation's /reasoning choice across restarts, or with None stop keeping one."""
    _EFFORTS.update(store, key, lambda row: replace(row, effort=json.dumps(effort) if effort else None))


def follow_effort(store: Store, key: str, session_id: str, effort: Mapping[str, Any] | None) -> None:
    """Note a turn's /reasoning choice. Only a continuation keeps it: Hermes means any other to lose it on a restart."""
    if _EFFORTS.get(store, key).effort is not None or (effort and sessions.get(store, session_id).began == "handoff"):
        keep_effort(store, key, effort)


def kept_efforts(store: Store) -> dict[str, dict[str, Any]]:
    """The /reasoning choices that are kept, by conversation."""
    return {row.key: json.loads(row.effort or "{}") for row in _EFFORTS.select(store, "effort IS NOT NULL")}
