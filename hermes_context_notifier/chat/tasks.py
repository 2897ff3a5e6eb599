"""Runs our work in the gateway: tasks on its event loop, and whatever blocks on threads of our own."""

import asyncio
import contextvars
import functools
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar

from ..host.gateway import Gateway
from ..state.home import Home
from ..state.logs import reported

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


class TaskRunner:
    """Two pools, so that neither Hermes' work nor a notice ever queues behind a long export."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._tasks: set[asyncio.Task[None]] = set()
        self._short = ThreadPoolExecutor(2, "context-notifier")
        self._long = ThreadPoolExecutor(8, "context-notifier-handoff")

    def spawn(self, doing: str, home: Home, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        """Start `work` for the profile in `home`. A failure is logged, and goes no further."""

        async def run() -> None:
            with reported(doing), self._gateway.scope(home.path):
                await work

        task = self._gateway.loop.create_task(run(), name=f"context-notifier: {doing}")
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def run_short(
        self, work: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Value:
        """Run a call that blocks for a moment."""
        return await self._run(self._short, functools.partial(work, *args, **kwargs))

    async def run_long(
        self, work: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Value:
        """Run a call that may block for seconds."""
        return await self._run(self._long, functools.partial(work, *args, **kwargs))

    async def _run(self, threads: ThreadPoolExecutor, work: Callable[[], Value]) -> Value:
        return await self._gateway.loop.run_in_executor(threads, contextvars.copy_context().run, work)
