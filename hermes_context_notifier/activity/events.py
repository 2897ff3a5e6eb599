"""The table of readings and events."""

import time
from typing import Literal

from ..store import Store

Kind = Literal["reading", "notice", "compaction", "handoff", "undo", "extraction"]


def record(store: Store, key: str, session_id: str, kind: Kind, tokens: int = 0) -> None:
    """Note an event. `tokens` is the session's size then, or for an extraction its cost."""
    store.execute("INSERT INTO activity VALUES (NULL, ?, ?, ?, ?, ?)", key, session_id, kind, time.time(), tokens)
