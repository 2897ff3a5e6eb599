"""Keeps one gauge in a chat: each notice takes the place of the one before, and so does a compaction or a receipt."""

import asyncio
import json
import secrets
import time
import uuid
import weakref
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..host.chat import Chat
from ..host.native import Button
from ..state.home import Home
from ..state.store import Store, Table
from . import notices
from .notices import Announcement, Compaction, LeftBehind
from .policy import Notice, emoji_of
from .sender import Sender, is_temporary
from .tasks import TaskRunner

_BUTTONS_KEPT = 30  # for each conversation; an older one says that its session has moved on
_LABELS = {"handoff": "button.hand_off"}  # any other is named as its verb is
_OFFERED = ("handoff", "always", "mute")
_TRIES_TO_REMOVE = 3  # one with each later message


@dataclass(frozen=True)
class Gauge:
    """A message of ours that shows a notice."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    conversation: str = ""
    session_id: str = ""
    place: str = ""  # the bot and the chat, without which `message_id` means nothing
    message_id: str = ""
    sent_at: float = 0.0
    emoji: str = ""
    without_offer: str = ""  # its text once the offer no longer holds; empty if it makes none
    is_replaced: bool = False
    failures: int = 0  # to remove it


_GAUGES = Table("gauges", Gauge)
put_gauge = _GAUGES.put
remove_gauges = _GAUGES.delete


@dataclass(frozen=True)
class StoredButton:
    """A command that can be given once, for one session. `verb` is empty if the button is unknown.

    The button itself carries only a random id, so a client cannot make it mean more.
    """

    id: str
    conversation: str = ""
    session_id: str = ""
    address: str = ""  # `Chat.address` as JSON
    verb: str = ""
    is_used: bool = False


_BUTTONS = Table("buttons", StoredButton)
stored_button = _BUTTONS.get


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
            earlier = await run(standing, store, chat.key) if sender.replaces_by else []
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
                await self.add_buttons(home, chat, gauge.session_id, gauge.message_id, text, _OFFERED)
            if isinstance(due, LeftBehind):
                await self.add_buttons(home, chat, due.session_id, gauge.message_id, text, ("keep",))
            if earlier:
                await self._remove_replaced(home, chat)

    async def after_receipt(self, home: Home, chat: Chat, child: str, message_id: str, text: str) -> None:
        """Follow a handoff up: its receipt, if that was sent, gets its button, and the gauge goes."""
        async with self._order.setdefault(chat.key, asyncio.Lock()):
            await self._tasks.run_short(notices.note_offers, home.store, chat.key, "")
            await self.add_buttons(home, chat, child, message_id, text, ("undo",))
            await self._remove_all(home, chat)

    async def after_undo(self, home: Home, chat: Chat) -> None:
        """Remove the gauge of the session that the chat has left."""
        async with self._order.setdefault(chat.key, asyncio.Lock()):
            await self._remove_all(home, chat)

    async def _remove_all(self, home: Home, chat: Chat) -> None:
        if Sender(home, chat).replaces_by:
            await self._tasks.run_short(mark_replaced, home.store, chat.key)
            await self._remove_replaced(home, chat)

    async def add_buttons(
        self, home: Home, chat: Chat, session_id: str, message_id: str, text: str, verbs: tuple[str, ...]
    ) -> None:
        """Put a button for each verb under our message `text`, where the platform has buttons."""
        sender = Sender(home, chat)
        if sender.has_buttons and message_id:
            ids = await self._tasks.run_short(add_buttons, home, chat.key, session_id, chat.address(), verbs)
            buttons = [Button(ids[verb], sender.words(_LABELS.get(verb, f"button.{verb}"))) for verb in verbs]
            await sender.add_buttons(message_id, text, buttons)

    async def _remove_replaced(self, home: Home, chat: Chat) -> None:
        """Delete them. One that must stay at least stops offering."""
        sender, run = Sender(home, chat), self._tasks.run_short
        for gauge in await run(standing, home.store, chat.key):
            if not gauge.is_replaced:
                continue
            is_ours = gauge.place == chat.place
            stays = is_ours and not (sender.can_delete and await sender.delete(gauge.message_id))
            if stays and gauge.without_offer and sender.can_edit(gauge.sent_at):
                await sender.edit(gauge.message_id, gauge.without_offer)
            if stays and sender.can_delete and gauge.failures + 1 < _TRIES_TO_REMOVE:
                await run(put_gauge, home.store, replace(gauge, without_offer="", failures=gauge.failures + 1))
            else:
                await run(remove_gauges, home.store, [gauge.id])


def standing(store: Store, key: str) -> list[Gauge]:
    """The conversation's gauges, oldest first. All but the last are replaced."""
    return _GAUGES.select(store, "conversation = ? ORDER BY rowid", key)


def mark_replaced(store: Store, key: str) -> None:
    """Record that a later message has taken the place of the conversation's gauge."""
    store.execute("UPDATE gauges SET is_replaced = 1 WHERE conversation = ?", key)


def button_prefix(home: Home) -> str:
    """How the ids of a profile's buttons begin. Several profiles can share a bot."""
    profile = home.path.name if home.path.parent.name == "profiles" else ""
    return f"carry:{zlib.crc32(profile.encode(errors='replace')):08x}:"


def add_buttons(
    home: Home, key: str, session_id: str, address: Mapping[str, object], verbs: Iterable[str]
) -> dict[str, str]:
    """Make a button for each verb, and return their ids by verb."""
    store, ids = home.store, {verb: button_prefix(home) + secrets.token_hex(12) for verb in verbs}
    with store.writing():
        for verb, button_id in ids.items():
            _BUTTONS.put(store, StoredButton(button_id, key, session_id, json.dumps(address), verb))
        old = _BUTTONS.select(store, "conversation = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?", key, _BUTTONS_KEPT)
        _BUTTONS.delete(store, [button.id for button in old])
    return ids


def use_button(store: Store, button_id: str) -> bool:
    """Use the button up, and return whether it was still unused."""
    with store.writing():
        button = stored_button(store, button_id)
        if is_unused := bool(button.verb) and not button.is_used:
            _BUTTONS.put(store, replace(button, is_used=True))
    return is_unused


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
    return notices.state_of(home.store, key).mode == "mute"


def _record(home: Home, shown: Gauge, due: Announcement, *, is_kept: bool) -> None:
    store = home.store
    with store.writing():
        notices.mark_sent(store, shown.conversation, due)
        mark_replaced(store, shown.conversation)
        if is_kept and isinstance(due, Notice):
            put_gauge(store, shown)
        else:  # any other line stays in the chat
            remove_gauges(store, [shown.id])
