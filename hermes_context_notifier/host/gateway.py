"""The running gateway, and the conversations in it."""

import asyncio
import contextlib
import dataclasses
import os
import weakref
from collections.abc import Awaitable, Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..base.errors import Refusal
from . import LOCAL_PLATFORM, config, current_home, imported, loaded, located, private
from .agent import Agent
from .chat import Chat, Incoming, agent_of, has_queue, launch_home
from .native import Tap, TapListener, messages_of
from .sessions import open_database

_WITH_THREADS = ("telegram", "slack", "discord")  # where we know who can read one, and what Hermes calls it
_BusyHandler = Callable[[Any, Any], Awaitable[bool]]


def turn_address() -> tuple[str, str]:
    """In a turn's hooks: the conversation's key, and the message that the turn answers."""
    context = private.module("gateway.session_context")
    if context is None or not context.get_session_env("HERMES_SESSION_CHAT_ID"):
        return "", ""
    return context.get_session_env("HERMES_SESSION_KEY"), context.get_session_env("HERMES_SESSION_MESSAGE_ID")


class Gateway:
    """Hermes' gateway, as far as it serves the profiles that this plugin was loaded for."""

    def __init__(self, runner: Any, loop: asyncio.AbstractEventLoop, loaded_for: Path) -> None:
        self._runner = runner
        self.loop = loop
        self.run_id = f"{os.getpid()}:{id(runner)}"
        self._multiplexed = bool(getattr(runner.config, "multiplex_profiles", False))
        self._own = launch_home()
        # Newer hosts load a plugin once for each profile that enables it; 0.19 loads it once for all.
        per_profile = private.find(loaded("hermes_cli.plugins"), "plugins_by_profile") is not None
        self._only = loaded_for if per_profile else None
        self._chained: weakref.WeakSet[Any] = weakref.WeakSet()
        self._heard: dict[int, Any] = {}  # the clients that we listen to, by id; not all of them allow a weak reference

    @classmethod
    def find(cls, loaded_for: Path) -> "Gateway | None":
        """The gateway of this process, once it has an event loop."""
        module = loaded("gateway.run")
        reference = private.find(module, "runner") if hasattr(module, "GatewayRunner") else None  # it may be loading
        runner = reference() if reference else None
        loop = private.find(runner, "loop") if hasattr(runner, "adapters") and private.has(runner, "loop") else None
        return cls(runner, loop, loaded_for) if loop else None

    @classmethod
    def from_hook(cls, runner: Any, loaded_for: Path) -> "Gateway | None":
        """The gateway that called a hook. None under `plugins.isolation: host`, where hooks get a stand-in."""
        is_real = hasattr(getattr(runner, "session_store", None), "peek_session_id")
        return cls(runner, asyncio.get_running_loop(), loaded_for) if is_real else None

    def wraps(self, runner: Any) -> bool:
        return self._runner is runner

    @property
    def started(self) -> bool:
        return bool(private.find(self._runner, "started", self._runner.adapters))

    @property
    def has_queue(self) -> bool:
        return has_queue(self._runner)

    @property
    def is_restoring(self) -> bool:
        """Whether it is still resuming interrupted turns. It queues messages meanwhile, and later sends all at once."""
        return bool(private.find(self._runner, "restoring", False))

    def homes(self) -> list[Path]:
        root = config.root_of(self._own)
        homes = [root, *sorted((root / "profiles").glob("*/"))] if self._multiplexed else [self._own]
        return [home for home in homes if self._serves(home)]

    def _serves(self, home: Path) -> bool:
        return self._only in (None, home) or bool(self._only and self._only.resolve() == home.resolve())

    def missing(self) -> list[str]:
        """The entries of `private.NEEDS` that this gateway lacks."""
        runner = self._runner
        owners = {"module": loaded("gateway.run"), "gateway": runner, "store": runner.session_store}
        adapters = [each for platform, each in runner.adapters.items() if platform.value != LOCAL_PLATFORM]
        for name in private.MODULES:
            private.module(name)
        self.database_path()
        needless = ["database"] if located("persistence_assembly") else []
        if self.has_queue:
            private.find(runner, "queue_running")
            needless += ["busy", "queued"]
        return private.missing(*needless, **owners, **({"adapter": adapters[0]} if adapters else {}))

    def home_of(self, incoming: Incoming) -> Path | None:
        """The home of the profile that a message is for, or None if that is not this plugin's to serve."""
        return self._home_of(incoming.source)

    def _home_of(self, source: Any) -> Path | None:
        home = self._own
        if self._multiplexed:
            resolve = private.find(self._runner, "profile_home")
            if not resolve or not private.find(loaded("gateway.run"), "profile_scope"):
                return None
            home = Path(resolve(source))
        return home if self._serves(home) else None

    @contextlib.contextmanager
    def scope(self, home: Path) -> Iterator[None]:
        """Make Hermes act for the profile in `home`. Tasks started inside keep it."""
        enter = private.find(loaded("gateway.run"), "profile_scope") if self._multiplexed else None
        with enter(home) if enter and current_home() != home else contextlib.nullcontext():
            yield

    def database_path(self) -> Path | None:
        """Hermes' database. On 0.19 all multiplexed profiles share the root's; newer hosts give each its own."""
        session_db = open_database(current_home(), self._runner.session_store, "database")
        return Path(session_db.db_path) if session_db else None

    def agent(self, key: str) -> Agent | None:
        return agent_of(self._runner, key)

    def session_id(self, key: str) -> str | None:
        session_id: str | None = self._runner.session_store.peek_session_id(key)
        return session_id

    def chat(self, incoming: Incoming) -> Chat | None:
        """The conversation of a message. None, here and below, where this Hermes gives no way to reach it."""
        return self._chat(incoming.source, incoming.message_id)

    def chat_around(self, thread: Chat) -> Chat | None:
        """The conversation outside a thread."""
        return self._chat(dataclasses.replace(thread.source, thread_id=None), thread.anchor)

    async def open_thread(self, chat: Chat, name: str) -> Chat:
        """A new thread in the same chat. Refuses if more people could read or use its session than this one."""
        source, messages = dataclasses.replace(chat.source, message_id=None), messages_of(self._adapter(chat.source))
        if chat.platform not in _WITH_THREADS:
            raise Refusal.of("no_threads")
        is_wider = self._is_shared(dataclasses.replace(source, thread_id="new")) and not self._is_shared(source)
        if is_wider or await messages.is_closed_thread(source):
            raise Refusal.of("thread_is_wider")
        fields = await messages.open_thread(source, name)
        thread = self._chat(dataclasses.replace(source, **fields), None) if fields else None
        if thread is None or thread.key == chat.key or thread.home != chat.home:
            raise Refusal.of("no_threads")
        return thread

    def _is_shared(self, source: Any) -> bool:
        """Whether someone else who wrote there would reach the same session."""
        key_for = private.find(self._runner, "key")
        return bool(key_for(source) == key_for(dataclasses.replace(source, user_id="another", user_id_alt=None)))

    def chat_of_turn(self, key: str, anchor: str) -> Chat | None:
        cached = private.find(self._runner, "source")
        source = cached(key) if cached else None
        return self._chat(source, anchor, key) if source else None

    def chat_at(self, address: Mapping[str, Any]) -> Chat | None:
        """The conversation that `Chat.address` described, perhaps before a restart."""
        return self._chat(imported("gateway.session").SessionSource.from_dict(address["source"]), address.get("anchor"))

    def chat_of_tap(self, address: Mapping[str, Any], tap: Tap) -> Chat | None:
        """The conversation that the tapper would reach by writing at `address`. None if the adapter turns them away."""
        source = imported("gateway.session").SessionSource.from_dict(address["source"])
        if source.user_id:  # a group that Hermes observes is one conversation, whose messages name no sender
            tapper = {"user_id": tap.user_id, "user_name": tap.user_name, "user_id_alt": None}
            source = dataclasses.replace(source, **tapper, role_authorized=tap.has_role)
        return self._chat(source, address.get("anchor")) if tap.is_admitted else None

    def blank_chats(self, home: Path) -> list[Chat]:
        """For a trial: a conversation that nobody has, on each platform that the profile in `home` is reached by."""
        source = imported("gateway.session").SessionSource
        profile = home.name if self._multiplexed and home != config.root_of(home) else None
        adapters = private.find(self._runner, "profile_adapters", {}).get(profile) or self._runner.adapters
        return [
            Chat(self._runner, adapter, source(platform, "0", user_id="0", profile=profile), "", home, None)
            for platform, adapter in adapters.items()
            if platform.value != LOCAL_PLATFORM
        ]

    def _chat(self, source: Any, anchor: str | None, key: str = "") -> Chat | None:
        adapter, home = self._adapter(source), self._home_of(source)
        if not key and (key_for := private.find(self._runner, "key")):
            key = key_for(source)
        leaves_thread = source.thread_id and not private.find(self._runner, "thread")
        if adapter is None or home is None or not key or leaves_thread:
            return None
        return Chat(self._runner, adapter, source, key, home, anchor or None)

    def _adapter(self, source: Any) -> Any:
        adapter_for = private.find(self._runner, "adapter")
        return adapter_for(source) if adapter_for else None

    def listen_while_busy(self, take: Callable[[Incoming], bool], seen: Incoming | None = None) -> None:
        """Offer `take` the messages that skip the dispatch hook because the agent is working.

        That is on the adapter of `seen`, or without one on each primary adapter. With a durable queue none skip it.
        """
        if self.has_queue:
            return
        primary = list(self._runner.adapters.values())
        for adapter in [self._adapter(seen.source)] if seen else primary:
            previous = private.find(adapter, "busy") if adapter else None
            # Once in the chain we stay there, whoever wraps us, unless Hermes puts its own handler back.
            is_hermes_own = str(getattr(previous, "__module__", "")).startswith("gateway.")
            if previous is not None and (adapter not in self._chained or is_hermes_own):
                profile = seen.source.profile if seen and adapter not in primary else None
                adapter.set_busy_session_handler(_chain(take, previous, profile))
                self._chained.add(adapter)

    def listen_for_taps(self, listener: TapListener) -> None:
        """Give `listener` the taps of each client that does not yet. A reconnect makes a new one, so call it often."""
        of_profiles = private.find(self._runner, "profile_adapters", {}).values()
        found = [messages_of(each) for adapters in (self._runner.adapters, *of_profiles) for each in adapters.values()]
        heard, self._heard = self._heard, {id(each.client): each.client for each in found}
        for messages in found:
            if id(messages.client) not in heard:
                messages.listen(listener)

    def restore_effort(self, key: str, reasoning: Mapping[str, Any]) -> None:
        if restore := private.find(self._runner, "set_effort"):
            restore(key, dict(reasoning))


def _chain(take: Callable[[Incoming], bool], theirs: _BusyHandler, profile: str | None) -> _BusyHandler:
    async def chained(event: Any, key: Any) -> bool:
        source = event.source
        if profile and not source.profile:  # 0.19 names a secondary profile only later
            source = dataclasses.replace(source, profile=profile)
        return take(Incoming(event, source)) or await theirs(event, key)

    return chained
