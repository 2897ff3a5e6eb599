"""Warns before Hermes Agent compacts a chat, and hands it off to a fresh session.

`register` is the only public Python name.
"""

from typing import Any

__all__ = ["register"]

NAME = "hermes-context-notifier"


def register(ctx: Any) -> None:
    """Hermes' entry point."""
    from .plugin import wire  # late, so that the command line starts without it

    wire(ctx)
