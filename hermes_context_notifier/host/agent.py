"""The live agent that runs a conversation's turns."""

import os
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from . import private
from .limits import Limits, uncompacted
from .model import hermes_has_key

Todos = Sequence[Mapping[str, str]]  # each with id, content and status


class Agent:
    """What we read from Hermes' agent, and the one thing that we give it: its to-do list."""

    def __init__(self, agent: Any) -> None:
        self._agent = agent
        self.identity = id(agent)

    @property
    def _compressor(self) -> Any:
        return getattr(self._agent, "context_compressor", None)  # a context engine has the same fields

    @property
    def session_id(self) -> str | None:
        return getattr(self._agent, "session_id", None)

    @property
    def limits(self) -> Limits | None:
        window = getattr(self._compressor, "context_length", 0)
        if not isinstance(window, int) or window <= 0:
            return None
        threshold = getattr(self._compressor, "threshold_tokens", 0)
        if getattr(self._agent, "compression_enabled", True) and isinstance(threshold, int) and threshold > 0:
            return Limits(window, threshold, True)
        return uncompacted(window, getattr(self._agent, "max_tokens", None))

    @property
    def count_is_stale(self) -> bool:
        """Whether it has compacted since the provider's last count."""
        return getattr(self._compressor, "last_prompt_tokens", 0) == -1

    @property
    def compactions(self) -> int | None:
        return getattr(self._compressor, "compression_count", None)

    @property
    def effort(self) -> str:
        return effort_in(getattr(self._agent, "reasoning_config", None))

    @property
    def route(self) -> dict[str, Any]:
        """Where its requests go, in the form that Hermes' model client takes. The key only where Hermes needs it."""
        names = ("model", "provider", "base_url", "api_key", "api_mode")
        route = {name: getattr(self._agent, name, "") for name in names}
        if hermes_has_key(route["provider"], route["base_url"], route["api_key"]):
            del route["api_key"]
        return route

    def runs_turn(self, session_id: str, turn_id: str) -> bool:
        """Whether the turn is its own. Background review and background tasks borrow a chat's identity."""
        return self.session_id == session_id and private.find(self._agent, "turn_id", turn_id) == turn_id

    def end_memory_session(self, messages: list[dict[str, Any]]) -> None:
        """Give a memory provider its end-of-session step, as `/new` does. It may call a model, and block."""
        if shut_down := getattr(self._agent, "shutdown_memory_provider", None):
            shut_down(messages)

    def todos(self) -> Todos | None:
        """Its to-do list, or None if this Hermes does not show it."""
        store = private.find(self._agent, "todos")
        return tuple(store.read()) if store else None

    def set_todos(self, todos: Todos) -> None:
        """Replace its to-do list, as the to-do tool would."""
        if store := private.find(self._agent, "todos"):
            store.write([dict(todo) for todo in todos])


def works_alone() -> bool:
    """Whether this thread is background review or a kanban worker, which look like a person's chat or terminal."""
    return threading.current_thread().name == "bg-review" or bool(os.environ.get("HERMES_KANBAN_TASK"))


def effort_in(reasoning: object) -> str:
    """The reasoning effort that Hermes' `reasoning_config` names, if any."""
    if not isinstance(reasoning, Mapping):
        return ""
    return "none" if reasoning.get("enabled") is False else str(reasoning.get("effort") or "")
