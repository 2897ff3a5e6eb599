"""Hermes' interactive terminal."""

import sys
from typing import Any

from ..core.errors import Refusal
from .sessions import Sessions


class Terminal:
    def __init__(self, cli: Any) -> None:
        self._cli = cli

    @classmethod
    def find(cls) -> "Terminal | None":
        """None in a one-shot run, a gateway or the TUI."""
        from hermes_cli.plugins import get_plugin_manager

        cli = getattr(get_plugin_manager(), "_cli_ref", None)
        return cls(cli) if getattr(cli, "_app", None) is not None else None

    @property
    def agent(self) -> Any:
        return getattr(self._cli, "agent", None)

    @property
    def busy(self) -> bool:
        return bool(getattr(self._cli, "_agent_running", False))

    def sessions(self) -> Sessions:
        session_db = getattr(self._cli, "_session_db", None)
        if session_db is None:
            raise Refusal("Hermes has no session database open")
        return Sessions(session_db)

    def current(self) -> str | None:
        return getattr(self._cli, "session_id", None)

    def switch(self, session_id: str) -> None:
        self._cli.process_command(f"/resume {session_id}")


def show(text: str, *, interactive: bool) -> None:
    """Tell the person, not the model. A one-shot run keeps its standard output for the reply."""
    printer = getattr(sys.modules.get("cli"), "_cprint", None) if interactive else None
    if printer:
        printer(text)
    else:
        print(text, file=sys.stderr)
