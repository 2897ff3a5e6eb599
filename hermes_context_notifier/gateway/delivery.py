"""After a gateway turn: wait until the reply is out, then send what is due."""

import asyncio
import weakref
from collections.abc import Callable

from ..host.chat import Chat
from ..notices import state, wording
from ..notices.tracking import Announcement
from ..turns import bookkeeping
from ..turns.turn import Turn
from . import sender
from .moves import Moves
from .service import Service

_POLL, _LONGEST_DELIVERY = 0.25, 900  # seconds


class Delivery:
    """`is_running` says whether the model is at work on a turn in a conversation."""

    def __init__(self, service: Service, moves: Moves, is_running: Callable[[str], bool]) -> None:
        self._service, self._moves, self._is_running = service, moves, is_running
        self._order: weakref.WeakValueDictionary[str, asyncio.Lock] = weakref.WeakValueDictionary()

    def turn_ended(self, turn: Turn) -> None:
        """On the event loop, before Hermes sends the reply."""
        service = self._service
        chat, delivered = service.gateway.chat_of_turn(turn.key, turn.anchor), asyncio.Event()
        delivering = chat.after_delivery(delivered.set) if chat else None
        service.routes[turn.key] = turn.route
        service.spawn("Following up a turn", turn.home.path, self._follow(turn, chat, delivered, delivering))

    async def _follow(
        self, turn: Turn, chat: Chat | None, delivered: asyncio.Event, delivering: asyncio.Task[object] | None
    ) -> None:
        service, home = self._service, turn.home
        async with self._order.setdefault(turn.key, asyncio.Lock()):
            await service.quickly(bookkeeping.record, turn, chat.effort_override() if chat else None)
            offer = wording.OFFER_WITH_MENTION if chat and sender.needs_mention(chat) else wording.OFFER_IN_CHAT
            due = await service.quickly(bookkeeping.assess, turn, offer)
            settings = home.settings(turn.platform)
            if turn.carried_over and (await service.quickly(state.get, home.store, turn.key)).mode != "mute":
                due.announcements.insert(0, Announcement(wording.carried_over(turn.carried_over)))
            if chat is None or not sender.serves(turn.platform, settings) or not (due.announcements or due.handoff):
                return
            await asyncio.wait_for(self._until_delivered(chat, delivered, delivering), _LONGEST_DELIVERY)
            if self._moves.is_moving(chat.key) or chat.current() != turn.session_id:
                return  # the figures are about a session that the chat is leaving
            if due.handoff and self._moves.start_automatically(chat):
                return
            for announcement in due.announcements:
                if await sender.notify(chat, settings, announcement.text):
                    await service.quickly(announcement.once_sent)

    async def _until_delivered(
        self, chat: Chat, delivered: asyncio.Event, delivering: asyncio.Task[object] | None
    ) -> None:
        """Hermes chains more work of its own behind our callback, so that alone is not the end.

        The end is when the delivering task is done, or goes on to a queued turn. Where the callback
        never fires, it is when the conversation is idle.
        """
        while not chat.is_known_idle:
            working, goes_on = delivering is not None and not delivering.done(), self._is_running(chat.key)
            finished = delivering is not None and not working
            if (delivered.is_set() and (goes_on or not working)) or (finished and (goes_on or not chat.busy)):
                return
            await (asyncio.wait([delivering], timeout=_POLL) if delivering and working else asyncio.sleep(_POLL))
