"""Removes what the plugin has stored. Hermes' own sessions are never touched."""

import json
from collections.abc import Mapping, Sequence

from ..state.store import Store
from . import indexing

# The tables whose rows belong to a session or to a conversation, each with the column that names it.
_BY_SESSION = {
    **dict.fromkeys(("activity", "auto_handoff", "buttons", "moved_todos", "usage_readings"), "session_id"),
    **dict.fromkeys(("decisions", "extracted", "ledger_progress", "ledger_summaries"), "session_id"),
    "sessions": "id",
}
_BY_CONVERSATION = {
    **dict.fromkeys(("activity", "buttons", "gauges", "held_messages", "journal", "seen_commands"), "conversation"),
    **dict.fromkeys(("conversations", "kept_efforts", "notice_state"), "key"),
}


def forget_sessions(store: Store, session_ids: Sequence[str]) -> None:
    """Remove every row that belongs to these sessions."""
    with store.writing():
        indexing.forget_sessions(store, session_ids)
        _delete(store, _BY_SESSION, session_ids)


def forget_conversations(store: Store, keys: Sequence[str]) -> None:
    """Remove every row that belongs to these conversations."""
    _delete(store, _BY_CONVERSATION, keys)


def _delete(store: Store, tables: Mapping[str, str], names: Sequence[str]) -> None:
    for table, column in tables.items():
        store.execute(f"DELETE FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))", json.dumps(names))
