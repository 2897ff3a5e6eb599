"""The gateway front end, put together and started."""

import asyncio
import json
import os
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

from ..commands import forgetting
from ..handoff import effort
from ..history import conversations
from ..home import Home
from ..host import local
from ..host.gateway import Gateway
from ..host.inbound import Incoming
from ..logs import reported
from ..notices.legacy import import_cache
from ..turns.turn import Turn
from .coordinator import HandoffCoordinator
from .notifier import Notifier
from .recovery import Recovery
from .router import CommandRouter
from .taps import TapRouter
from .tasks import TaskRunner

_CLEAN_UP_EVERY = 6 * 3600  # seconds
_WATCH_EVERY = 0.5  # seconds, for an adapter that has reconnected


class GatewayApp:
    """The plugin in one running gateway. `is_running` says whether the model is at work in a conversation."""

    def __init__(self, gateway: Gateway, is_running: Callable[[str], bool]) -> None:
        self.gateway, self.tasks = gateway, TaskRunner(gateway)
        self.unloaded = False
        self._homes: dict[Path, Home] = {}
        self._coordinator = HandoffCoordinator(self.tasks, gateway.run_id)
        self._router = CommandRouter(gateway, self.tasks, self._coordinator)
        self._notifier = Notifier(self.tasks, self._coordinator, is_running)
        for path in gateway.homes():
            with reported("Starting"), gateway.scope(path):
                home = self.home(path)
                gateway.loop.call_soon_threadsafe(self.tasks.spawn, "Starting", home, self._run(home, self._open(home)))
        for home in list(self._homes.values())[:1]:
            gateway.loop.call_soon_threadsafe(self.tasks.spawn, "Starting", home, self._listen_for_taps())

    def home(self, path: Path) -> Home:
        if path not in self._homes:
            with self.gateway.scope(path):
                self._homes.setdefault(path, Home(path, database_path=self.gateway.database_path()))
        return self._homes[path]

    def dispatch(self, incoming: Incoming) -> bool:
        """Look at a message before Hermes does, and return whether Hermes must leave it alone."""
        if incoming.platform == local.PLATFORM:  # a terminal's, whatever the settings say; its adapter drops answers
            return False
        self.gateway.listen_while_busy(self._take, incoming)
        return self._take(incoming)

    def turn_ended(self, turn: Turn) -> None:
        """Call it on the turn's thread. The event loop gets to it before it hears that the turn is over."""

        def follow_up() -> None:
            with reported("Following up a turn"):
                self._notifier.turn_ended(turn, self.gateway.chat_of_turn(turn.key, turn.anchor))

        self.gateway.loop.call_soon_threadsafe(follow_up)

    def _take(self, incoming: Incoming) -> bool:
        with reported("Reading a message"):
            if not self.unloaded and (path := self.gateway.home_of(incoming)):
                with self.gateway.scope(path):
                    return self._router.try_handle(self.home(path), incoming)
        return False

    def _open(self, home: Home) -> Recovery | None:
        """Before any turn."""
        with reported("Opening the plugin's state"):
            import_cache(home)
            for key, chosen in effort.kept(home.store).items():
                if self.gateway.session_id(key) == conversations.get(home.store, key).session_id:
                    self.gateway.restore_effort(key, chosen)
            self._router.load_seen(home)
            return Recovery(self.gateway, self.tasks, self._coordinator, home)
        return None

    async def _listen_for_taps(self) -> None:
        taps = TapRouter(
            self.gateway, self.tasks, self._router, lambda: [] if self.unloaded else [*self._homes.values()]
        )
        while not self.unloaded:
            with reported("Listening for taps"):
                self.gateway.listen_for_taps(taps)
            await asyncio.sleep(_WATCH_EVERY if self.gateway.started else 0.02)

    async def _run(self, home: Home, recovery: Recovery | None) -> None:
        while not self.gateway.started:
            await asyncio.sleep(0.1)
        self.gateway.listen_while_busy(self._take)
        if recovery:
            recovery.start()
        await self.tasks.run_short(_note_start, home, self.gateway.missing())
        while not self.unloaded:
            with reported("Removing old data"):
                await self.tasks.run_short(_remove_old_data, home)
            await asyncio.sleep(_CLEAN_UP_EVERY)


def _note_start(home: Home, missing: list[str]) -> None:
    """Leave for `check` what this gateway lacks."""
    home.store.set_note(
        "gateway", json.dumps({"pid": os.getpid(), "missing": missing, "database": str(home.database_path)})
    )
    home.store.set_note("missed in chats", "[]")


def _remove_old_data(home: Home) -> None:
    if days := home.settings("").keep_days:
        forgetting.older_than(home, datetime.now() - timedelta(days=days)).apply()
