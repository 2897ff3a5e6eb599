"""Terminal, TUI and Desktop sessions that run inside the gateway, on its platform `local`. See docs/hosts.md."""

import importlib.util
from typing import Any

PLATFORM = "local"
SCREENS = ("cli", "tui", "desktop")  # as the hooks name them; not an editor, a hosted room or another agent


def runs_terminals() -> bool:
    """Whether this Hermes' terminal is only a client of the gateway."""
    return importlib.util.find_spec("hermes_cli.gateway_chat") is not None


def is_local(key: str) -> bool:
    """Whether the gateway's session key is such a session's. A terminal that joins a chat has the chat's key."""
    return key.split(":")[2:3] == [PLATFORM]


def post(ctx: Any, text: str) -> bool:
    """Show `text` in the session whose hook is running, and return whether a screen got it. Blocks."""
    if not hasattr(ctx, "post_message"):
        return False
    posted = ctx.post_message(text)
    return bool(posted.ok and getattr(posted, "result", {}).get("delivered", True))
