"""After a gateway turn: store it, wait until the reply is out, then send what is due."""

import asyncio
import weakref
from collections.abc import Callable

from ..host.chat import Chat
from ..turns import after
from ..turns.turn import Turn
from .coordinator import HandoffCoordinator
from .sender import serves
from .tasks import TaskRunner

_POLL, _LONGEST_DELIVERY = 0.25, 900  # seconds


class Notifier:
    """Follows up each turn, in order. `is_running` says whether the model is at work in a conversation."""

    def __init__(self, tasks: TaskRunner, coordinator: HandoffCoordinator, is_running: Callable[[str], bool]) -> None:
        self._tasks, self._coordinator, self._is_running = tasks, coordinator, is_running
        self._order: weakref.WeakValueDictionary[str, asyncio.Lock] = weakref.WeakValueDictionary()

    def turn_ended(self, turn: Turn, chat: Chat | None) -> None:
        """Start following up `turn`. Call it on the event loop, before Hermes sends the reply."""
        delivered = asyncio.Event()
        if chat:
            chat.turns.after_delivery(delivered.set)
        self._coordinator.routes[turn.key] = turn.route
        work = self._follow(turn, chat, delivered, chat.turns.current if chat else None)
        self._tasks.spawn("Following up a turn", turn.home, work)

    async def _follow(
        self, turn: Turn, chat: Chat | None, delivered: asyncio.Event, delivering: asyncio.Task[object] | None
    ) -> None:
        home, coordinator = turn.home, self._coordinator
        async with self._order.setdefault(turn.key, asyncio.Lock()):
            due = await self._tasks.run_short(after.finish, turn, chat.session.effort_override() if chat else None)
            coordinator.note_due(turn.key, turn.session_id if due.handoff else None)
            is_served = serves(turn.platform, home.settings(turn.platform))
            if chat is None or not is_served or not (due.announcements or due.handoff):
                return
            await asyncio.wait_for(self._until_delivered(chat, delivered, delivering), _LONGEST_DELIVERY)
            if coordinator.is_moving(chat.key) or chat.session.current() != turn.session_id:
                return  # the figures are about a session that the chat is leaving
            if coordinator.start_automatically(home, chat):
                return
            for announcement in due.announcements:
                await coordinator.gauges.show(home, chat, announcement)

    async def _until_delivered(
        self, chat: Chat, delivered: asyncio.Event, delivering: asyncio.Task[object] | None
    ) -> None:
        """Hermes chains more work of its own behind our callback, so that alone is not the end.

        The end is when the delivering task is done, or goes on to a queued turn. Where the callback
        never fires, it is when the conversation is idle.
        """
        while not chat.turns.is_known_idle:
            working, goes_on = delivering is not None and not delivering.done(), self._is_running(chat.key)
            finished = delivering is not None and not working
            if (delivered.is_set() and (goes_on or not working)) or (finished and (goes_on or not chat.turns.busy)):
                return
            await (asyncio.wait([delivering], timeout=_POLL) if delivering and working else asyncio.sleep(_POLL))
