"""Hermes' interactive terminal: the process of its own, and the screens that newer hosts run in the gateway."""

import sys
from typing import Any

from . import current_home, imported, loaded, private, work_state
from .agent import Agent
from .sessions import SessionWriter, open_database

SCREENS = ("cli", "tui", "desktop")  # as the hooks name them; not an editor, a hosted room or another agent


class Terminal:
    """The `hermes chat` that this process is, and its session."""

    def __init__(self, cli: Any) -> None:
        self._cli = cli

    @classmethod
    def find(cls) -> "Terminal | None":
        """None in a one-shot run, a gateway or the TUI."""
        cli = private.find(imported("hermes_cli.plugins").get_plugin_manager(), "terminal")
        return cls(cli) if private.find(cli, "terminal_screen") is not None else None

    @property
    def agent(self) -> Agent | None:
        agent = getattr(self._cli, "agent", None)
        return Agent(agent) if agent else None

    @property
    def busy(self) -> bool:
        return bool(private.find(self._cli, "terminal_busy"))

    def writer(self) -> SessionWriter:
        return SessionWriter(open_database(current_home(), self._cli, "terminal_database"))

    def current(self) -> str | None:
        return getattr(self._cli, "session_id", None)

    def live_work(self) -> work_state.LiveWork:
        session_id = self.current() or ""
        return work_state.read(session_id, session_id, self.agent)

    def switch(self, session_id: str) -> None:
        self._cli.process_command(f"/resume {session_id}")


def show(text: str, *, interactive: bool) -> None:
    """Tell the person, not the model. A one-shot run keeps its standard output for the reply."""
    printer = private.find(loaded("cli"), "terminal_print") if interactive else None
    if printer:
        printer(text)
    else:
        print(text, file=sys.stderr)


def is_on_screen(ctx: Any, platform: str) -> bool:
    """Whether the turn whose hook is running is that of a person at a screen, and no fork of it."""
    surface = ctx.session_surface() if hasattr(ctx, "session_surface") else platform
    return surface in SCREENS and not (hasattr(ctx, "fork_origin") and ctx.fork_origin())


def post_to_screen(ctx: Any, text: str) -> bool:
    """Show `text` in the session whose hook is running, and return whether a screen got it. Blocks."""
    post = private.find(ctx, "post")
    posted = post(text) if post else None
    return bool(posted and posted.ok and getattr(posted, "result", {}).get("delivered", True))
