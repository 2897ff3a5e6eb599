"""A continuation's /reasoning choice, which Hermes forgets on a restart."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..history import sessions
from ..store import Store, Table


@dataclass(frozen=True)
class _KeptEffort:
    key: str
    effort: str | None = None  # as JSON


_TABLE = Table("kept_efforts", _KeptEffort)
forget = _TABLE.delete


def keep(store: Store, key: str, effort: Mapping[str, Any] | None) -> None:
    """Keep a continuation's /reasoning choice across restarts, or with None stop keeping one."""
    _TABLE.update(store, key, lambda row: replace(row, effort=json.dumps(effort) if effort else None))


def follow(store: Store, key: str, session_id: str, effort: Mapping[str, Any] | None) -> None:
    """Note a turn's /reasoning choice. Only a continuation keeps it: Hermes means any other to lose it on a restart."""
    if _TABLE.get(store, key).effort is not None or (effort and sessions.get(store, session_id).began == "handoff"):
        keep(store, key, effort)


def kept(store: Store) -> dict[str, dict[str, Any]]:
    """The /reasoning choices that are kept, by conversation."""
    return {row.key: json.loads(row.effort or "{}") for row in _TABLE.select(store, "effort IS NOT NULL")}
