"""What has happened in each conversation, for its operator."""

from .events import Event, count_before, forget_before, forget_conversations, forget_sessions, of, record
from .sums import Totals, totals

__all__ = [
    "Event",
    "Totals",
    "count_before",
    "forget_before",
    "forget_conversations",
    "forget_sessions",
    "of",
    "record",
    "totals",
]
