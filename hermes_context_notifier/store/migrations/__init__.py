"""The database's formats, in order. A released migration is never changed: add the next one."""

import sqlite3
from collections.abc import Callable, Sequence

from . import activity, by_feature, format_1, gauges, ledger, recall

Step = str | Callable[[sqlite3.Connection], object]

MIGRATIONS: tuple[Sequence[Step], ...] = (
    format_1.STEPS,
    by_feature.STEPS,
    ledger.STEPS,
    recall.STEPS,
    gauges.STEPS,
    activity.STEPS,
)
