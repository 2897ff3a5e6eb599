"""The gateway front end, put together and started."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..handoff.journal import Entry
from ..home import Home
from ..host.gateway import Gateway
from ..logs import reported
from ..turns.turn import Turn
from . import startup
from .delivery import Delivery
from .desk import Desk
from .moves import Moves
from .service import Service


class Front:
    def __init__(
        self, runner: Any, loop: asyncio.AbstractEventLoop, loaded_for: Path, is_running: Callable[[str], bool]
    ) -> None:
        self.gateway = Gateway(runner, loop, loaded_for)
        self.service = Service(self.gateway)
        self._moves = Moves(self.service)
        self._desk = Desk(self.service, self._moves)
        self._delivery = Delivery(self.service, self._moves, is_running)
        for path in self.gateway.homes():
            with reported("Starting"), self.gateway.scope(path):
                home = self.service.home(path)
                work = self._start(home, startup.prepare(self.service, home))
                loop.call_soon_threadsafe(self.service.spawn, "Starting", path, work)

    async def _start(self, home: Home, unfinished: list[Entry]) -> None:
        while not self.gateway.started:
            await asyncio.sleep(0.1)
        self.gateway.listen_while_busy(self._take_while_busy)
        await startup.look_after(self.service, self._moves, home, unfinished)

    def take(self, event: Any) -> bool:
        self.gateway.listen_while_busy(self._take_while_busy, event.source)
        return self._desk.take(event, event.source)

    async def _take_while_busy(self, event: Any, source: Any) -> bool:
        return not self.service.unloaded and await self._desk.take_while_busy(event, source)

    def turn_ended(self, turn: Turn) -> None:
        """On the turn's thread. The loop gets to it before it hears that the turn is over."""
        self.gateway.loop.call_soon_threadsafe(self._follow_up, turn)

    def _follow_up(self, turn: Turn) -> None:
        with reported("Following up a turn"):
            self._delivery.turn_ended(turn)
