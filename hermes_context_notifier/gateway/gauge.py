"""Keeps one gauge in a chat: each notice takes the place of the one before, and so does a compaction or a receipt."""

import asyncio
import time
import weakref
from dataclasses import replace

from ..home import Home
from ..host.chat import Chat
from ..host.native import Button
from ..notices import buttons, gauges, state, tracking
from ..notices.gauges import Gauge
from ..notices.policy import Notice, emoji_of
from ..notices.tracking import Announcement, Compaction
from .sender import Sender, is_temporary
from .tasks import TaskRunner

_LABELS = {"handoff": "button.hand_off", "mute": "button.mute", "undo": "button.undo"}
_TRIES_TO_REMOVE = 3  # one with each later message


class GaugeKeeper:
    """Shows announcements, and tidies up after them. What replaces a gauge is always out before the gauge goes."""

    def __init__(self, tasks: TaskRunner) -> None:
        self._tasks = tasks
        self._order: weakref.WeakValueDictionary[str, asyncio.Lock] = weakref.WeakValueDictionary()

    async def show(self, home: Home, chat: Chat, due: Announcement) -> None:
        """Tell the chat, and record that it was told. Otherwise `due` is due again after the next turn."""
        sender, run, store = Sender(home, chat), self._tasks.run_short, home.store
        if not home.settings(chat.platform).notices:
            return
        text = sender.text_of(due)
        async with self._order.setdefault(chat.key, asyncio.Lock()):
            earlier = await run(gauges.standing, store, chat.key) if sender.replaces_by else []
            gauge = next((each for each in earlier if _can_become(each, due, chat, sender)), None)
            if gauge and not (edited := await sender.edit(gauge.message_id, text)).ok:
                if is_temporary(edited):  # a new message might say it twice
                    return
                gauge = None
            if gauge is None:
                if not (sent := await sender.announce(text, lambda: run(_is_muted, home, chat.key))).ok:
                    return
                gauge = Gauge(conversation=chat.key, place=chat.place, message_id=sent.message_id, sent_at=time.time())
            offers = isinstance(due, Notice) and sender.shows_offer(due)
            if isinstance(due, Notice):
                bare = text.partition("\n")[0] if offers else ""
                gauge = replace(
                    gauge, session_id=due.reading.session_id, emoji=emoji_of(due.bucket), without_offer=bare
                )
            await run(_record, home, gauge, due, is_kept=bool(sender.replaces_by and gauge.message_id))
            if offers:
                await self._add_buttons(home, chat, gauge.session_id, gauge.message_id, text, ("handoff", "mute"))
            if earlier:
                await self._remove_replaced(home, chat)

    async def after_receipt(self, home: Home, chat: Chat, child: str, message_id: str, text: str) -> None:
        """Follow a handoff up: its receipt, if that was sent, gets its button, and the gauge goes."""
        async with self._order.setdefault(chat.key, asyncio.Lock()):
            await self._tasks.run_short(state.note_offers, home.store, chat.key, "")
            await self._add_buttons(home, chat, child, message_id, text, ("undo",))
            await self._remove_all(home, chat)

    async def after_undo(self, home: Home, chat: Chat) -> None:
        """Remove the gauge of the session that the chat has left."""
        async with self._order.setdefault(chat.key, asyncio.Lock()):
            await self._remove_all(home, chat)

    async def _remove_all(self, home: Home, chat: Chat) -> None:
        if Sender(home, chat).replaces_by:
            await self._tasks.run_short(gauges.mark_replaced, home.store, chat.key)
            await self._remove_replaced(home, chat)

    async def _add_buttons(
        self, home: Home, chat: Chat, session_id: str, message_id: str, text: str, verbs: tuple[str, ...]
    ) -> None:
        sender = Sender(home, chat)
        if sender.has_buttons and message_id:
            ids = await self._tasks.run_short(buttons.add, home, chat.key, session_id, chat.address(), verbs)
            await sender.add_buttons(message_id, text, [Button(ids[v], sender.words(_LABELS[v])) for v in verbs])

    async def _remove_replaced(self, home: Home, chat: Chat) -> None:
        """Delete them. One that must stay at least stops offering."""
        sender, run = Sender(home, chat), self._tasks.run_short
        for gauge in await run(gauges.standing, home.store, chat.key):
            if not gauge.is_replaced:
                continue
            is_ours = gauge.place == chat.place
            stays = is_ours and not (sender.can_delete and await sender.delete(gauge.message_id))
            if stays and gauge.without_offer and sender.can_edit(gauge.sent_at):
                await sender.edit(gauge.message_id, gauge.without_offer)
            if stays and sender.can_delete and gauge.failures + 1 < _TRIES_TO_REMOVE:
                await run(gauges.put, home.store, replace(gauge, without_offer="", failures=gauge.failures + 1))
            else:
                await run(gauges.remove, home.store, [gauge.id])


def _can_become(gauge: Gauge, due: Announcement, chat: Chat, sender: Sender) -> bool:
    """Whether `due` is shown by editing `gauge`. What the user should not miss gets a new message."""
    if sender.replaces_by != "editing" or gauge.is_replaced or gauge.place != chat.place:
        return False
    if isinstance(due, Notice):
        is_news = due.is_first_offer or gauge.emoji != emoji_of(due.bucket)
        follows = gauge.session_id == due.reading.session_id and not is_news
    else:
        follows = isinstance(due, Compaction) and gauge.session_id == due.session_before
    return follows and sender.can_edit(gauge.sent_at)


def _is_muted(home: Home, key: str) -> bool:
    return state.get(home.store, key).mode == "mute"


def _record(home: Home, shown: Gauge, due: Announcement, *, is_kept: bool) -> None:
    store = home.store
    with store.writing():
        tracking.mark_sent(store, shown.conversation, due)
        gauges.mark_replaced(store, shown.conversation)
        if is_kept and isinstance(due, Notice):
            gauges.put(store, shown)
        else:  # any other line stays in the chat
            gauges.remove(store, [shown.id])
