"""Readings and events, and their running totals by platform.

Events hold figures only, and the oldest make room for new ones. Totals name nobody, so they outlast the events.
"""

import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict

from . import conversations, sessions
from .store import Store

Kind = Literal["reading", "notice", "compaction", "handoff", "undo", "extraction"]

MOST_IN_A_CONVERSATION = 1000
MOST_IN_ALL = 200_000

_ANY_OF = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened in a session. Only a reading has a wall."""

    session_id: str
    kind: Kind
    at: float
    tokens: int
    wall: int | None


class Totals(TypedDict):
    """What the plugin has done and seen."""

    notices: int
    handoffs: int
    undos: int
    compactions: int
    extractions: int
    extraction_tokens: int


def record(
    store: Store, key: str, session_id: str, kind: Kind, tokens: int = 0, wall: int | None = None, at: float = 0.0
) -> None:
    """Note an event, now or `at`. `tokens` is the session's size then, or for an extraction its cost.

    An empty `key` stands for the session's conversation.
    """
    with store.writing():
        key = key or sessions.get(store, session_id).conversation
        row = (key, session_id, kind, at or time.time(), tokens, wall)
        newest = store.execute("INSERT INTO activity VALUES (NULL, ?, ?, ?, ?, ?, ?)", *row)
        store.execute("DELETE FROM activity WHERE id <= ?", newest - MOST_IN_ALL)
        store.execute(
            "DELETE FROM activity WHERE id IN"
            " (SELECT id FROM activity WHERE conversation = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
            key,
            MOST_IN_A_CONVERSATION,
        )
        if kind != "reading":
            store.execute(
                "INSERT INTO activity_totals VALUES (?, ?, 1, ?)"
                " ON CONFLICT DO UPDATE SET events = events + 1, tokens = tokens + excluded.tokens",
                conversations.get(store, key).platform,
                kind,
                tokens if kind == "extraction" else 0,
            )


def of(store: Store, key: str, session_ids: Sequence[str] = ()) -> list[Event]:
    """The events of a conversation and of these sessions, oldest first."""
    rows = store.rows(
        f"SELECT session_id, kind, at, tokens, wall FROM activity WHERE conversation = ? OR session_id {_ANY_OF}"
        " ORDER BY at, id",
        key,
        json.dumps(session_ids),
    )
    return [Event(*row) for row in rows]


def count_before(store: Store, moment: float) -> int:
    """How many events are older than `moment`."""
    return int(store.rows("SELECT count(*) FROM activity WHERE at < ?", moment)[0][0])


def forget_before(store: Store, moment: float) -> None:
    """Remove the events that are older than `moment`."""
    store.execute("DELETE FROM activity WHERE at < ?", moment)


def totals(store: Store, platform: str = "") -> Totals:
    """The totals of one platform, or of all."""
    rows = store.rows("SELECT * FROM activity_totals WHERE ? IN ('', platform)", platform)
    events: Counter[str] = Counter()
    for row in rows:
        events[row["kind"]] += row["events"]
    return Totals(
        notices=events["notice"],
        handoffs=events["handoff"],
        undos=events["undo"],
        compactions=events["compaction"],
        extractions=events["extraction"],
        extraction_tokens=sum(row["tokens"] for row in rows),
    )
