"""Runs the engine for a gateway chat: waits for the turn to end, holds messages meanwhile, and tells the user."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from .. import ledger, recall
from ..core.errors import cause
from ..handoff import engine, journal, state
from ..handoff.plan import Request
from ..handoff.receipt import receipt
from ..history import conversations
from ..home import Home
from ..host.chat import Chat
from ..host.sessions import Sessions
from ..logs import report, reported
from ..masking import mask
from ..notices.state import allow_auto
from ..settings.platforms import traits_for
from .service import Service

_BRIEF_WAIT = 1.0  # seconds; a wait this short needs no acknowledgement
_RESULT_WAIT = 30  # seconds for Hermes to bring a finished task's result to the session


@dataclass
class ChatSeat:
    chat: Chat
    model_override: dict[str, Any] | None

    def sessions(self) -> Sessions:
        return self.chat.sessions()

    def current(self) -> str | None:
        return self.chat.current()

    def switch(self, session_id: str) -> None:
        self.chat.switch(session_id, self.model_override)


@dataclass
class Move:
    chat: Chat
    task: str = ""
    holding: bool = True
    running: bool = False
    undoing: bool = False
    cancelled: bool = False
    asked_again: tuple[Chat, str] | None = None  # after it was called off
    then: str = ""  # the task, once the chat is on the child
    held: list[tuple[Chat, Any]] = field(default_factory=list)


class Moves:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._moves: dict[str, Move] = {}

    def __bool__(self) -> bool:
        return bool(self._moves)

    def is_moving(self, key: str) -> bool:
        return key in self._moves

    def hold(self, chat: Chat, event: Any) -> bool:
        """Keep a message for the session that the chat is moving to, so that it cuts nothing off."""
        move = self._moves.get(chat.key)
        if move is None or not move.holding:
            return False
        # While the turn still runs, it must get `/stop`, its approvals and its own background results.
        if not move.running and (event.internal or event.is_command() or chat.awaits_answer()):
            return False
        if not event.internal and chat.access() == "stranger":
            return False
        move.held.append((chat, event))
        return True

    def hand_off(self, chat: Chat, task: str) -> None:
        if (move := self._moves.get(chat.key)) is None:
            self.start(Move(chat, task), self._hand_off)
        elif move.cancelled:
            move.asked_again = (chat, task)
            self._service.say_soon(chat, "⏳ I will hand off when this turn ends.")
        elif move.undoing:
            self._service.say_soon(chat, "This chat is going back to its earlier session. Ask again once it has.")
        elif task and task != move.task and not move.task and not move.running:
            move.task = task
        elif task and task != move.task:
            self._service.say_soon(chat, "A handoff is already under way here. Send that task again once it is done.")

    def start_automatically(self, chat: Chat) -> bool:
        """Only in a quiet moment. Otherwise the next reply brings another."""
        if not chat.is_known_idle or chat.background_tasks():
            return False
        self.start(Move(chat), lambda move: self._hand_off(move, automatic=True))
        return True

    def undo(self, chat: Chat) -> None:
        if (move := self._moves.get(chat.key)) is None:
            self.start(Move(chat, undoing=True), self._undo)
        elif move.running:
            self._service.say_soon(chat, "The chat is being moved right now. Try again in a moment.")
        else:
            move.cancelled, move.holding, move.asked_again = True, False, None
            self._service.say_soon(chat, "Called off. This chat stays on its session.")

    def start(self, move: Move, work: Callable[[Move], Awaitable[None]]) -> None:
        async def run() -> None:
            try:
                with reported("Moving the chat"):
                    await work(move)
            finally:
                del self._moves[move.chat.key]
            if move.asked_again:
                self.hand_off(*move.asked_again)
                self._moves[move.chat.key].held, move.held = move.held, []
            if move.then:
                await move.chat.start_turn(move.then)
            await _release(move)

        self._moves[move.chat.key] = move
        self._service.spawn("Delivering held messages", move.chat.home, run())

    async def _hand_off(self, move: Move, *, automatic: bool = False) -> None:
        service, chat = self._service, move.chat
        home, entry = service.home(chat.home), None
        try:
            if automatic:  # one try a session, whatever comes of it
                await service.quickly(allow_auto, home.store, chat.current() or "", False)
            chat.sessions()
            if not automatic and await service.quickly(state.is_repeat, home.store, chat.key, chat.anchor):
                return
            await service.quickly(home.refresh)
            details = {"address": chat.address(), "run": service.gateway.run_id}
            entry = await service.quickly(journal.begin, home.store, chat.key, chat.current() or "", **details)
            await self._wait(move, home, "hand off")
            if move.cancelled:
                return await service.quickly(entry.close)
            async with chat.to_ourselves():
                move.running = move.holding = True
                handoff = await service.at_length(_run_engine, home, chat, entry, move.task)
        except Exception as error:
            report("The handoff", error)
            text = f"⚠️ No handoff: {cause(error)}. This chat is still on its session, with nothing lost."
            if await service.say(chat, text) and entry:
                await service.quickly(entry.close)
            return
        move.then = mask(move.task).text
        processes = " Background processes keep running." if chat.has_background_processes() else ""
        closing = f'{"Starting on your task" if move.task else "Just carry on"}; "handoff undo" goes back.{processes}'
        told = await service.say(
            chat, receipt(handoff, traits_for(chat.platform).quote, closing=closing, automatic=automatic)
        )
        if told:
            await service.quickly(entry.close)
        else:  # the next start tells them, and must not ask for a task that has run
            await service.quickly(entry.reached, entry.step, receipt_failed=True)
        recall.index_soon(home, chat.key, handoff.child)
        ledger.after_handoff(ledger.Target(home, chat.key, chat.platform, handoff.child, service.routes.get(chat.key)))

    async def _undo(self, move: Move) -> None:
        service, chat = self._service, move.chat
        home = service.home(chat.home)
        try:
            if await service.quickly(state.is_repeat, home.store, chat.key, chat.anchor):
                return
            await self._wait(move, home, "go back")
            if move.cancelled:
                return
            async with chat.to_ourselves():
                move.running = move.holding = True
                title = await service.at_length(_run_undo, home, chat)
        except Exception as error:
            report("Undoing the handoff", error)
            await service.say(chat, f"⚠️ Nothing undone: {cause(error)}.")
            return
        named = f": {traits_for(chat.platform).quote(title)}" if title else ""
        await service.say(
            chat, f"↩️ Back on the earlier session{named}. The continuation is kept, and /resume lists it."
        )

    async def _wait(self, move: Move, home: Home, action: str) -> None:
        """For the running turn, and for background tasks, whose results an ended session would lose."""
        service, chat = self._service, move.chat
        try:
            await asyncio.wait_for(chat.until_idle(), _BRIEF_WAIT)
        except TimeoutError:
            await service.say(chat, f"⏳ I will {action} when this turn ends.")
            await chat.until_idle()
        if move.cancelled or not (chat.background_tasks() or await service.quickly(_awaits_results, home, chat)):
            return
        await service.say(
            chat, f'⏳ I will {action} when the background work has reported. "handoff undo" calls it off.'
        )
        move.holding = False  # that can take long, so the chat goes on meanwhile
        await _release(move)
        patience = _RESULT_WAIT
        while not move.cancelled and patience:
            await asyncio.sleep(1)
            await chat.until_idle()
            if not chat.background_tasks():
                patience = patience - 1 if await service.quickly(_awaits_results, home, chat) else 0


async def _release(move: Move) -> None:
    while move.held:
        chat, event = move.held.pop(0)
        if not event.is_command():
            await chat.until_idle()  # one at a time, or each would interrupt the one before
        await chat.deliver(event)


def _awaits_results(home: Home, chat: Chat) -> bool:
    with home.database() as database:
        return bool(database.undelivered_results(chat.current() or ""))


def _run_engine(home: Home, chat: Chat, entry: journal.Entry, task: str) -> engine.Handoff:
    entry.parent = chat.current() or ""  # a compaction may have changed it while we waited
    seat = ChatSeat(chat, chat.model_override())
    with reported("Tidying earlier handoffs"):
        engine.sweep(home, seat.sessions())
    entry.details |= {"model": seat.model_override, "effort": chat.effort_override(), "had_task": bool(task)}
    return engine.hand_off(home, seat, entry, Request(task=task, platform=chat.platform))


def _run_undo(home: Home, chat: Chat) -> str:
    title = engine.undo(home, ChatSeat(chat, chat.model_override()))
    with reported("Recording the undo"):
        conversations.touch(home.store, chat.key, session_id=chat.current() or "")
    return title
