"""What the parts of the gateway front end share: homes, threads and tasks."""

import asyncio
import contextvars
import functools
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from ..core.bounded_dict import BoundedDict
from ..home import Home
from ..host.chat import Chat
from ..host.gateway import Gateway
from ..logs import reported
from . import sender

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Service:
    def __init__(self, gateway: Gateway) -> None:
        self.gateway = gateway
        self.unloaded = False
        self.routes: BoundedDict[str, dict[str, Any] | None] = BoundedDict(
            1000
        )  # each conversation's model, as last seen
        self._homes: dict[Path, Home] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        # Our own, so that neither Hermes' work nor a notice ever queues behind a long export.
        self._quick = ThreadPoolExecutor(2, "context-notifier")
        self._slow = ThreadPoolExecutor(8, "context-notifier-handoff")

    def home(self, path: Path) -> Home:
        if path not in self._homes:
            with self.gateway.scope(path):
                self._homes.setdefault(path, Home(path, database_path=self.gateway.database_path()))
        return self._homes[path]

    def spawn(self, doing: str, home: Path, work: Coroutine[Any, Any, object]) -> None:
        async def run() -> None:
            with reported(doing), self.gateway.scope(home):
                await work

        task = self.gateway.loop.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def quickly(
        self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await self._in(self._quick, functools.partial(work, *args, **kwargs))

    async def at_length(
        self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await self._in(self._slow, functools.partial(work, *args, **kwargs))

    async def _in(self, threads: ThreadPoolExecutor, work: Callable[[], Result]) -> Result:
        return await self.gateway.loop.run_in_executor(threads, contextvars.copy_context().run, work)

    async def say(self, chat: Chat, text: str) -> bool:
        return await sender.answer(chat, self.home(chat.home).settings(chat.platform), text)

    def say_soon(self, chat: Chat, text: str) -> None:
        self.spawn("Answering", chat.home, self.say(chat, text))
