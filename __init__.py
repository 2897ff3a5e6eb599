"""What Hermes loads from a clone."""

from .hermes_context_notifier import register

__all__ = ["register"]
