"""What a conversation keeps between handoffs."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..history import conversations, sessions
from ..store import Store, Table


@dataclass(frozen=True)
class _HandoffState:
    key: str
    effort: str | None = None  # a /reasoning choice as JSON, which Hermes forgets on a restart
    last_request: str = ""  # the message that last asked for a handoff or an undo


_TABLE = Table("handoff_state", _HandoffState)
forget = _TABLE.delete


def set_effort(store: Store, key: str, effort: Mapping[str, Any] | None) -> None:
    """Keep a continuation's /reasoning choice across restarts, or with None stop keeping one."""
    _TABLE.update(store, key, lambda row: replace(row, effort=json.dumps(effort) if effort else None))


def follow_effort(store: Store, key: str, session_id: str, effort: Mapping[str, Any] | None) -> None:
    """Note a turn's /reasoning choice. Only a continuation keeps it: Hermes means any other to lose it on a restart."""
    if _TABLE.get(store, key).effort is not None or (effort and sessions.get(store, session_id).began == "handoff"):
        set_effort(store, key, effort)


def kept_efforts(store: Store) -> dict[str, dict[str, Any]]:
    """The /reasoning choices that are kept, by conversation."""
    return {row.key: json.loads(row.effort or "{}") for row in _TABLE.select(store, "effort IS NOT NULL")}


def is_repeat(store: Store, key: str, message_id: str | None) -> bool:
    """Note the message that asks for a handoff or an undo, and return whether it has asked before."""
    with store.writing():
        if message_id and _TABLE.get(store, key).last_request == message_id:
            return True
        conversations.touch(store, key)
        _TABLE.update(store, key, lambda row: replace(row, last_request=message_id or ""))
    return False
