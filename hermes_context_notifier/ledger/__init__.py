"""A chain's decisions and its running summary: extracted by a model, checked by code, and given back."""

from .background import Pressure, Target, after_handoff, after_turn, during_turn
from .decisions import (
    PROMPT_BUDGET,
    SENTENCE_LIMIT,
    Decision,
    current,
    everything,
    forget,
    forget_sessions,
    lines,
    remember,
)
from .extraction import is_behind
from .progress import Costs, costs, topic_changed
from .reminding import Reminder, note_summary_told, reminder
from .rewrites import sync
from .summaries import Summary, summary, summary_of

__all__ = [
    "Costs",
    "Decision",
    "PROMPT_BUDGET",
    "Pressure",
    "Reminder",
    "SENTENCE_LIMIT",
    "Summary",
    "Target",
    "after_handoff",
    "after_turn",
    "costs",
    "current",
    "during_turn",
    "everything",
    "forget",
    "forget_sessions",
    "is_behind",
    "lines",
    "note_summary_told",
    "remember",
    "reminder",
    "summary",
    "summary_of",
    "sync",
    "topic_changed",
]
