"""The messages that arrive during a handoff: held back, kept on disk, and then given to Hermes one at a time."""

import asyncio
import json
import time
import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ..host import work_state
from ..host.chat import Chat, Incoming
from ..state import history
from ..state.home import Home
from ..state.logs import reported
from ..state.store import Store, Table
from .tasks import TaskRunner


@dataclass(frozen=True)
class HeldMessage:
    """A message as it is stored. Its text is masked."""

    id: str
    conversation: str = ""
    run: str = ""  # the gateway run that holds it
    address: str = "{}"  # Chat.address as JSON
    text: str = ""
    quoted_text: str = ""
    can_redeliver: int = 0  # not if masking changed it, it has an attachment, or Hermes may have begun on it
    held_at: float = 0.0


_TABLE = Table("held_messages", HeldMessage)
remove_held = _TABLE.delete


def left_by_other_runs(store: Store, run: str) -> list[HeldMessage]:
    """The messages that an earlier run of the gateway did not see answered, oldest first."""
    return _TABLE.select(store, "run != ? ORDER BY held_at, rowid", run)


@dataclass
class Waiting:
    """A message for Hermes, and the chat as its author sees it."""

    chat: Chat
    incoming: Incoming
    stored: HeldMessage | None = None  # a person's message is stored; Hermes' own and a task are not
    saving: asyncio.Task[None] | None = None


@dataclass
class _Line:
    home: Home
    messages: deque[Waiting] = field(default_factory=deque)
    goal_step: Waiting | None = None  # needless once any other message starts a turn, since Hermes then makes another
    delivering: asyncio.Task[None] | None = None


class WaitingLines:
    """Each conversation's held messages, in order. Nothing is delivered while `is_paused(key)`."""

    def __init__(self, tasks: TaskRunner, run_id: str, is_paused: Callable[[str], bool]) -> None:
        self._tasks, self._run_id, self._is_paused = tasks, run_id, is_paused
        self._lines: dict[str, _Line] = {}
        self._handed_over: dict[str, Waiting] = {}  # the last that Hermes was given, until we see it come in

    def __bool__(self) -> bool:
        return bool(self._lines or self._handed_over)

    def has_line(self, key: str) -> bool:
        return key in self._lines

    def has_handed_over(self, key: str, incoming: Incoming) -> bool:
        """Whether `incoming` is the message that we have just given to Hermes."""
        return key in self._handed_over and self._handed_over[key].incoming.is_same(incoming)

    def take_back(self, key: str, incoming: Incoming, *, is_switching: bool) -> bool | None:
        """For a message that we have just handed over: whether it must wait again. None for any other."""
        if not self.has_handed_over(key, incoming):
            return None
        waiting = self._handed_over.pop(key)
        if is_switching and key in self._lines:
            self._lines[key].messages.appendleft(waiting)
        return is_switching

    def add(self, home: Home, chat: Chat, incoming: Incoming, stored: HeldMessage | None = None) -> Waiting:
        """Put a message at the end of its conversation's line. `stored` is its row, if it has one already."""
        line, waiting = self._lines.setdefault(chat.key, _Line(home)), Waiting(chat, incoming, stored)
        if incoming.is_goal_step:
            line.goal_step = waiting
            return waiting
        line.messages.append(waiting)
        if not incoming.is_internal:
            waiting.saving = self._tasks.spawn("Keeping a held message", home, self._save(home, waiting, time.time()))
        return waiting

    def withdraw(self, home: Home, waiting: Waiting) -> None:
        """Take a message out of a paused line, and off the disk."""

        async def remove() -> None:
            await (waiting.saving or asyncio.sleep(0))
            await self._tasks.run_short(remove_held, home.store, [waiting.stored.id] if waiting.stored else [])

        self._lines[waiting.chat.key].messages.remove(waiting)
        self._tasks.spawn("Dropping a held message", home, remove())

    def add_task(self, home: Home, task: Waiting) -> None:
        """Put the task of `handoff: <task>` before all else."""
        self._lines.setdefault(task.chat.key, _Line(home)).messages.appendleft(task)

    def release(self, key: str) -> None:
        """Start delivering the conversation's line, if it has one."""
        if (line := self._lines.get(key)) and line.delivering is None:
            line.delivering = self._tasks.spawn("Delivering held messages", line.home, self._deliver_all(key, line))

    async def _save(self, home: Home, waiting: Waiting, held_at: float) -> None:
        waiting.stored = waiting.stored or await self._tasks.run_long(self._row, home, waiting, held_at)
        await self._tasks.run_short(_TABLE.put, home.store, waiting.stored)

    def _row(self, home: Home, waiting: Waiting, held_at: float) -> HeldMessage:
        chat, incoming = waiting.chat, waiting.incoming
        known = history.secrets_at(home, session_id := chat.session.current() or "")
        text, quoted = known.mask_new(incoming.text, session_id), known.mask(incoming.quoted_text)
        is_whole = incoming.is_only_text and not (text.secrets or quoted.secrets)
        address = json.dumps(chat.address())
        return HeldMessage(uuid.uuid4().hex, chat.key, self._run_id, address, text.text, quoted.text, is_whole, held_at)

    async def _deliver_all(self, key: str, line: _Line) -> None:
        try:
            while not self._is_paused(key) and (first := line.messages[0] if line.messages else line.goal_step):
                # One at a time, or each would interrupt the one before.
                if not first.incoming.is_slash_command and first.chat.turns.busy:
                    await first.chat.turns.until_idle()
                    continue
                if line.messages:
                    line.messages.popleft()
                if not first.incoming.is_slash_command:
                    line.goal_step = None
                with reported("Delivering a held message"):
                    await self._deliver(key, line.home, first)
        finally:
            line.delivering = None
            if not line.messages and not line.goal_step:
                del self._lines[key]

    async def _deliver(self, key: str, home: Home, waiting: Waiting) -> None:
        chat, tasks = waiting.chat, self._tasks
        if waiting.incoming.is_goal_step and not await tasks.run_short(
            work_state.goal_is_active, chat.session.current() or ""
        ):
            return
        if waiting.saving:
            await waiting.saving
        if waiting.stored:
            with reported("Keeping a held message"):  # so that it can never be run twice
                await tasks.run_short(_TABLE.put, home.store, replace(waiting.stored, can_redeliver=0))
        self._handed_over[key] = waiting
        await chat.turns.deliver(waiting.incoming)
        tasks.spawn("Waiting for an answer", home, self._remove_once_answered(key, home, waiting))

    async def _remove_once_answered(self, key: str, home: Home, waiting: Waiting) -> None:
        turn = waiting.chat.turns.current
        if turn and not waiting.incoming.is_slash_command:
            await asyncio.wait([turn])
        if self._handed_over.get(key) is waiting and (turn is None or turn.done()):
            del self._handed_over[key]
        line = self._lines.get(key)
        if waiting.stored and not (turn and turn.cancelled()) and not (line and waiting in line.messages):
            await self._tasks.run_short(remove_held, home.store, [waiting.stored.id])
