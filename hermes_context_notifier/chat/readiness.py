"""Whether a handoff can work in this gateway. It is tried at the start, and again before each offer.

While it cannot, nothing offers or starts one, and the log and `check` have the cause.
"""

import json
import logging
import sqlite3

from ..base.errors import Refusal, cause, place_of
from ..base.files import try_folder
from ..host.chat import Chat
from ..host.sessions import try_writer
from ..state.home import Home
from ..state.logs import reported
from ..state.masking import mask
from .tasks import TaskRunner

log = logging.getLogger(__name__)

NOTE = "handoffs tried"  # for `check`: each platform's obstacle, which is empty where handoffs work


class Readiness:
    """What the last trial found, for each profile and platform. Every method is called on the event loop."""

    def __init__(self, tasks: TaskRunner) -> None:
        self._tasks = tasks
        self._obstacles: dict[Home, dict[str, str]] = {}

    async def failure(self, home: Home, chat: Chat) -> Exception | None:
        """Use what a handoff of `chat` would, moving nobody, and return what it would fail with."""
        failure, obstacle = None, ""
        try:
            await chat.try_moving(self._tasks.run_short)
            await self._tasks.run_short(try_storage, home)
        except Exception as error:
            failure = error if isinstance(error, Refusal | OSError | sqlite3.Error) else Refusal.of("cannot_move")
            obstacle = describe(error)
        known = self._obstacles.setdefault(home, {})
        if known.get(chat.platform) != obstacle:
            known[chat.platform] = obstacle
            if obstacle:
                log.warning("Handoffs are off on %s: %s.", chat.platform, obstacle)
            with reported("Noting whether handoffs work"):
                await self._tasks.run_short(lambda: home.store.set_note(NOTE, json.dumps(known.copy())))
        return failure

    async def require(self, home: Home, chat: Chat) -> None:
        """Raise the cause, if the last trial failed and another does too."""
        if self._obstacles.get(home, {}).get(chat.platform) and (failure := await self.failure(home, chat)):
            raise failure


def try_storage(home: Home) -> None:
    """Raise unless the profile's folders take a write, its sessions can be read, and Hermes can write a session."""
    for folder in (home.data, home.exports):
        try_folder(folder)
    with home.database():
        try_writer()


def describe(error: Exception) -> str:
    """A trial's failure for the operator. A trial reads nobody's words, so Hermes' own message can be shown."""
    if not isinstance(error, Refusal | OSError | sqlite3.Error):
        return mask(f"Hermes raised {type(error).__name__}: {error}").text
    return f"{cause(error)} ({place})" if (place := place_of(error)) else str(cause(error))
