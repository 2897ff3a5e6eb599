"""The running gateway, and the conversations in it."""

import asyncio
import contextlib
import contextvars
import dataclasses
import os
import sys
import weakref
from collections.abc import Awaitable, Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from . import config, private
from .chat import Chat

BusyHandler = Callable[[Any, Any], Awaitable[bool]]


def find_runner() -> Any:
    module = sys.modules.get("gateway.run")
    if module is None or not hasattr(module, "GatewayRunner"):  # still being imported
        return None
    reference = private.find(module, "runner")
    return reference() if reference else None


def loop_of(runner: Any) -> asyncio.AbstractEventLoop | None:
    return getattr(runner, "_gateway_loop", None)


def is_placeholder(runner: Any) -> bool:
    """Under `plugins.isolation: host`, hooks get a stand-in for the gateway."""
    return not hasattr(getattr(runner, "session_store", None), "peek_session_id")


def turn_address() -> tuple[str, str]:
    """In a turn's hooks: the conversation's key, and the message that the turn answers."""
    context = sys.modules.get("gateway.session_context")
    if context is None or not context.get_session_env("HERMES_SESSION_CHAT_ID"):
        return "", ""
    return context.get_session_env("HERMES_SESSION_KEY"), context.get_session_env("HERMES_SESSION_MESSAGE_ID")


class Gateway:
    def __init__(self, runner: Any, loop: asyncio.AbstractEventLoop, loaded_for: Path) -> None:
        self.runner = runner
        self.loop = loop
        self.multiplexed = bool(getattr(runner.config, "multiplex_profiles", False))
        self.run_id = f"{os.getpid()}:{id(runner)}"
        self._own = contextvars.Context().run(config.current_home)  # whatever profile this thread acts for
        # Newer hosts load a plugin once for each profile that enables it; 0.19 loads it once for all.
        per_profile = hasattr(sys.modules.get("hermes_cli.plugins"), "_plugin_managers_by_home")
        self._only = loaded_for if per_profile else None
        self._chained: weakref.WeakSet[Any] = weakref.WeakSet()

    @property
    def started(self) -> bool:
        return bool(getattr(self.runner, "_running", self.runner.adapters))

    def homes(self) -> list[Path]:
        root = config.root_of(self._own)
        homes = [root, *sorted((root / "profiles").glob("*/"))] if self.multiplexed else [self._own]
        return [home for home in homes if self._serves(home)]

    def _serves(self, home: Path) -> bool:
        return self._only in (None, home) or bool(self._only and self._only.resolve() == home.resolve())

    def missing(self) -> list[str]:
        owners = {"module": sys.modules.get("gateway.run"), "gateway": self.runner, "store": self.runner.session_store}
        adapters = list(self.runner.adapters.values())
        return private.missing(**owners, **({"adapter": adapters[0]} if adapters else {}))

    def home_of(self, source: Any) -> Path | None:
        """None for a profile that is not this plugin's to serve."""
        home = self._own
        if self.multiplexed:
            resolve = private.find(self.runner, "profile_home")
            if not resolve or not private.find(sys.modules["gateway.run"], "profile_scope"):
                return None
            home = Path(resolve(source))
        return home if self._serves(home) else None

    @contextlib.contextmanager
    def scope(self, home: Path) -> Iterator[None]:
        """Make Hermes act for the profile in `home`. Tasks started inside keep it."""
        enter = private.find(sys.modules["gateway.run"], "profile_scope") if self.multiplexed else None
        with enter(home) if enter and config.current_home() != home else contextlib.nullcontext():
            yield

    def database_path(self) -> Path | None:
        """On 0.19 all multiplexed profiles share the root's; newer hosts give each its own."""
        session_db = private.find(self.runner.session_store, "database")
        return Path(session_db.db_path) if session_db else None

    def agent(self, key: str) -> Any:
        """The conversation's own agent. On 0.19 a turn has begun before _running_agents lists it."""
        agents = private.find(self.runner, "agent")
        found = agents(key) if callable(agents) else agents.get(key) if agents else None
        return found[0] if isinstance(found, tuple) else found

    def session_id(self, key: str) -> str | None:
        session_id: str | None = self.runner.session_store.peek_session_id(key)
        return session_id

    def chat(self, source: Any, anchor: str | None = None) -> Chat | None:
        """None where this Hermes gives no way to reach the conversation."""
        adapter, key_for, home = self._adapter(source), private.find(self.runner, "key"), self.home_of(source)
        if adapter is None or key_for is None or home is None:
            return None
        return self._chat(adapter, source, key_for(source), home, anchor)

    def outside_thread(self, chat: Chat) -> Chat | None:
        return self.chat(dataclasses.replace(chat.source, thread_id=None), chat.anchor)

    def chat_of_turn(self, key: str, anchor: str) -> Chat | None:
        cached = private.find(self.runner, "source")
        source = cached(key) if cached else None
        adapter, home = (self._adapter(source), self.home_of(source)) if source else (None, None)
        return self._chat(adapter, source, key, home, anchor) if adapter and home else None

    def chat_at(self, address: Mapping[str, Any]) -> Chat | None:
        """The conversation that Chat.address described, perhaps before a restart."""
        from gateway.session import SessionSource

        return self.chat(SessionSource.from_dict(address["source"]), address.get("anchor"))

    def _chat(self, adapter: Any, source: Any, key: str, home: Path, anchor: str | None) -> Chat | None:
        if source.thread_id and not private.find(self.runner, "thread"):
            return None  # a message would land outside its thread
        return Chat(self.runner, adapter, source, key, home, anchor or None)

    def _adapter(self, source: Any) -> Any:
        adapter_for = private.find(self.runner, "adapter")
        return adapter_for(source) if adapter_for else None

    def listen_while_busy(self, handler: BusyHandler, source: Any = None) -> None:
        """While the agent works, messages skip the dispatch hook. Put `handler` before Hermes' own."""
        primary = list(self.runner.adapters.values())
        for adapter in [self._adapter(source)] if source else primary:
            previous = private.find(adapter, "busy") if adapter else None
            # Once in the chain we stay there, whoever wraps us, unless Hermes puts its own handler back.
            is_hermes_own = str(getattr(previous, "__module__", "")).startswith("gateway.")
            if previous is not None and (adapter not in self._chained or is_hermes_own):
                profile = source.profile if source and adapter not in primary else None
                adapter.set_busy_session_handler(_chain(handler, previous, profile))
                self._chained.add(adapter)

    def restore_effort(self, key: str, reasoning: Mapping[str, Any]) -> None:
        if restore := private.find(self.runner, "set_effort"):
            restore(key, dict(reasoning))


def _chain(ours: BusyHandler, theirs: BusyHandler, profile: str | None) -> BusyHandler:
    async def chained(event: Any, key: Any) -> bool:
        source = event.source
        if profile and not source.profile:  # 0.19 names a secondary profile only later
            source = dataclasses.replace(source, profile=profile)
        return await ours(event, source) or await theirs(event, key)

    return chained
