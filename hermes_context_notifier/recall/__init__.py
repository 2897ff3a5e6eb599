"""The `recall_history` tool, and its index."""

from .indexing import forget_sessions, index_soon, is_due, note_carried
from .tool import run_tool

__all__ = ["forget_sessions", "index_soon", "is_due", "note_carried", "run_tool"]
