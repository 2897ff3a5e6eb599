"""Finishes what the gateway's last run left: interrupted handoffs, and the messages that they held."""

import asyncio
import dataclasses
import functools
import json
import time
from collections.abc import Mapping
from typing import Any

from ..base.messages import Phrase, Quoted
from ..base.text import clip
from ..handoff import engine, journal
from ..handoff.journal import JournalEntry
from ..host.chat import Chat
from ..host.gateway import Gateway
from ..host.sessions import writing
from ..state.home import Home
from . import presenters, waiting
from .moves import HandoffCoordinator, Move, Phase
from .sender import Sender
from .tasks import TaskRunner

_ADAPTER_WAIT = 600  # seconds for a platform to connect
_ORIGIN_WAIT = 30  # the same for the other chat of a fork, while messages are held
_STALE = 3600  # seconds after which a held message is quoted back, and not acted on


class Recovery:
    """The unfinished business of one home. Make it before any turn, and `start` it once the gateway runs."""

    def __init__(self, gateway: Gateway, tasks: TaskRunner, coordinator: HandoffCoordinator, home: Home) -> None:
        self._gateway, self._tasks, self._coordinator, self._home = gateway, tasks, coordinator, home
        # After a reload of the plugin, some are this run's and still going on.
        self._entries = [each for each in journal.unfinished(home.store) if each.details.get("run") != gateway.run_id]
        self._held = waiting.left_by_other_runs(home.store, gateway.run_id)

    def start(self) -> None:
        if not all(entry.has_listener for entry in self._entries):
            self._tasks.spawn("Recovering a handoff", self._home, self._tasks.run_short(self._sweep))
        addresses = {message.conversation: json.loads(message.address) for message in self._held}
        addresses |= {entry.conversation: entry.details["address"] for entry in self._entries if entry.has_listener}
        for key, address in addresses.items():
            self._tasks.spawn("Recovering a handoff", self._home, self._recover(key, address))

    def _sweep(self) -> None:
        with writing(self._home.database_path) as writer:
            engine.sweep(self._home, writer)

    async def _recover(self, key: str, address: Mapping[str, Any]) -> None:
        for _ in range(_ADAPTER_WAIT):
            chat = self._gateway.chat_at(address)
            if chat and chat.is_connected and not self._coordinator.is_moving(chat.key):
                settle = functools.partial(self._settle_chat, key=key, unanswered=self._hold_again(key))
                return self._coordinator.start(Move(self._home, chat, "recovery"), settle)
            await asyncio.sleep(1)

    def _hold_again(self, key: str) -> list[waiting.HeldMessage]:
        """Put the messages that can still be answered back in line, and return the others."""
        others = []
        for message in (each for each in self._held if each.conversation == key):
            chat = self._gateway.chat_at(json.loads(message.address))
            is_fit = message.can_redeliver and time.time() - message.held_at < _STALE
            if chat and is_fit and chat.access() != "stranger":  # a Discord role is not stored with the sender
                stored = dataclasses.replace(message, run=self._gateway.run_id)
                self._coordinator.lines.add(
                    self._home, chat, chat.turns.rebuild(message.text, message.quoted_text), stored
                )
            else:
                others.append(message)
        return others

    async def _settle_chat(self, move: Move, key: str, unanswered: list[waiting.HeldMessage]) -> None:
        sender = Sender(self._home, move.chat)
        for entry in (each for each in self._entries if each.conversation == key and each.has_listener):
            async with move.chat.turns.exclusive():
                move.phase = Phase.SWITCHING
                told = await self._tasks.run_short(self._settle, move.chat, entry)
            text = " ".join(map(sender.words.render, told))
            sent = await sender.reply(text)  # nothing, if there is nothing to tell
            if entry.fork and entry.has_reached("switched") and not entry.details.get("receipt_failed"):
                await self._tell_origin(entry)
            if sent.ok:
                await self._tasks.run_short(entry.close)
            if told and entry.fork != "thread" and move.chat.session.current() == entry.child:
                await self._coordinator.gauges.after_receipt(self._home, move.chat, entry.child, sent.message_id, text)
        quoted = [
            Quoted(clip(each.text, 300)) if each.text else Phrase("recovery.an_attachment") for each in unanswered
        ]
        lines = [sender.words("recovery.unanswered"), *(sender.words("common.bullet", text=text) for text in quoted)]
        if unanswered and await sender.answer("\n".join(lines)):
            await self._tasks.run_short(waiting.remove_held, self._home.store, [each.id for each in unanswered])
        while self._gateway.is_restoring:  # the held messages follow this move, and must go one at a time
            await asyncio.sleep(0.2)

    async def _tell_origin(self, entry: JournalEntry) -> None:
        for _ in range(_ORIGIN_WAIT):
            if (chat := self._gateway.chat_at(entry.details["origin"])) and chat.is_connected:
                sender = Sender(self._home, chat)
                await sender.answer(presenters.origin_text(sender.words, entry))
                return
            await asyncio.sleep(1)

    def _settle(self, chat: Chat, entry: JournalEntry) -> list[Phrase]:
        """Returns what to tell the chat."""
        session, details = chat.session, entry.details
        session.recovered_model = details.get("model")
        was_switching = entry.has_reached("verified") and not entry.has_reached("switched")
        moved, current = engine.settle(self._home, session, entry), session.current()
        if current and current in (entry.left, entry.child):
            if was_switching:  # the switch is several writes; do them all
                session.switch(current)
            if details.get("effort"):
                self._gateway.restore_effort(chat.key, details["effort"])
        title = Quoted(details.get("title", ""))
        task = [Phrase("recovery.task_not_started")] * details.get("had_task", 0)
        if not moved:  # or it has moved on since
            return [] if entry.has_reached("switched") else [Phrase("recovery.not_moved"), *task]
        if details.get("receipt_failed"):
            return [Phrase("recovery.moved_earlier", title=title)]
        return [Phrase("recovery.moved", title=title), *task]
