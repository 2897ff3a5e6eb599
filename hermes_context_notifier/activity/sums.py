"""The table of running totals by platform. They name nobody, so they outlast the events."""

from collections import Counter
from typing import TypedDict

from ..store import Store


class Totals(TypedDict):
    """What the plugin has done and seen."""

    notices: int
    handoffs: int
    undos: int
    compactions: int
    extractions: int
    extraction_tokens: int


def add(store: Store, platform: str, kind: str, cost: int) -> None:
    store.execute(
        "INSERT INTO activity_totals VALUES (?, ?, 1, ?)"
        " ON CONFLICT DO UPDATE SET events = events + 1, tokens = tokens + excluded.tokens",
        platform,
        kind,
        cost,
    )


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
