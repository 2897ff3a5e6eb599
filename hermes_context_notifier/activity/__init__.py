"""What has happened in each conversation, for its operator."""

from .events import record

__all__ = ["record"]
