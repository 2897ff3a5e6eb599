"""A chat's handoff, from the command to the receipt, and its undo.

`HandoffCoordinator.hand_off` starts a move. It waits for the turn to end, runs `handoff/engine.py` with the chat
to itself, and sends the receipt. Messages that arrive meanwhile are held, and delivered after the task.
A message that may or may not be a task is held in the same way, while `ask` waits for the user's answer.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Literal, TypeVar

from ..base.bounded_dict import BoundedDict
from ..base.errors import Refusal, cause_for_chat
from ..base.messages import Phrase
from ..handoff import engine, journal
from ..handoff.plan import Request
from ..host.chat import Chat, Incoming
from ..memory import extraction, indexing
from ..state import conversations
from ..state.home import Home
from ..state.logs import report, reported
from ..state.sessions import allow_auto
from . import presenters
from .gauge import GaugeKeeper
from .readiness import Readiness
from .sender import Sender
from .tasks import TaskRunner
from .waiting import Waiting, WaitingLines

Value = TypeVar("Value")

_BRIEF_WAIT = 1.0  # seconds; a wait this short needs no acknowledgement
_ANSWER_WAIT = 300  # seconds, after which a message that we asked about goes to the model
_RESULT_WAIT = 30  # seconds for Hermes to bring a finished delegation's result to the session
_QUEUE_WAIT, _QUEUE_POLL = 30, 0.2  # seconds, for Hermes to start a turn that it has queued


class Phase(Enum):
    """How far a move has come, which decides what becomes of a message."""

    WAITING_FOR_TURN = auto()  # ordinary messages are held; `/stop`, answers and background results reach the turn
    WAITING_FOR_BACKGROUND = auto()  # that can take long, so the chat goes on
    SWITCHING = auto()  # everything is held, and it can no longer be called off
    CALLED_OFF = auto()


@dataclass
class Move:
    """A conversation's change of session, from the request until the user is told."""

    home: Home
    chat: Chat
    kind: Literal["handoff", "undo", "recovery", "question", "thread", "take"]
    task: Waiting | None = None  # of `handoff: <task>`
    automatic: bool = False
    phase: Phase = Phase.WAITING_FOR_TURN
    afterwards: list[Callable[[], None]] = field(default_factory=list)  # what was asked for during a recovery
    asked_about: Waiting | None = None  # the message that `task` would come from


class HandoffCoordinator:
    """Moves gateway conversations, one move each at a time. Every method is called on the event loop."""

    def __init__(self, tasks: TaskRunner, run_id: str) -> None:
        self._tasks, self._run_id = tasks, run_id
        self._moves: dict[str, Move] = {}
        self._due: BoundedDict[str, str] = BoundedDict(1000)  # the session that a conversation should leave unasked
        self.lines = WaitingLines(tasks, run_id, self._holds)
        self.gauges = GaugeKeeper(tasks)
        self.readiness = Readiness(tasks)
        self.routes: BoundedDict[str, dict[str, Any] | None] = BoundedDict(1000)  # each one's model, as last seen

    def hand_off(self, home: Home, chat: Chat, task: Waiting | None) -> None:
        """Start a handoff, or fold the request into the one that is under way."""
        move = self._moves.get(chat.key)
        if move is None:
            self.start(Move(home, chat, "handoff", task), self._hand_off)
        elif move.kind == "question":
            task = task or move.task
            self._give_way(move, task)
            self.start(Move(home, chat, "handoff", task), self._hand_off)
        elif move.kind == "recovery":
            move.afterwards.append(lambda: self.hand_off(home, chat, task))
        elif move.kind in ("thread", "take"):
            self._say_soon(home, chat, "handoff.being_moved")
        elif move.kind == "undo":
            self._say_soon(home, chat, "handoff.going_back")
        elif task and not move.task and move.phase is not Phase.SWITCHING:
            move.task = task
        elif task and task.incoming.text != (move.task and move.task.incoming.text):
            self._say_soon(home, chat, "handoff.under_way")

    def can_ask(self, chat: Chat, incoming: Incoming) -> bool:
        """False for a message that has been asked about, and while the chat is in a move that cannot be called off."""
        move = self._moves.get(chat.key)
        is_free = move is None or (move.kind in ("handoff", "question") and move.phase is not Phase.SWITCHING)
        return is_free and not self.lines.has_handed_over(chat.key, incoming)

    def ask(self, home: Home, chat: Chat, incoming: Incoming, task: Waiting) -> None:
        """Hold `incoming` and ask whether to hand off with `task`. On anything but a yes, the model gets it whole."""
        if (move := self._moves.get(chat.key)) and move.kind == "question":
            self._give_way(move, task)
        elif move:  # the message may be meant to stop it
            self.undo(home, chat)
        self._moves[chat.key] = move = Move(
            home, chat, "question", task, asked_about=self.lines.add(home, chat, incoming)
        )
        asyncio.get_running_loop().call_later(_ANSWER_WAIT, self._end, move)
        self._tasks.spawn("Asking", home, self._ask(move))

    def stay(self, home: Home, chat: Chat) -> None:
        """Answer the question with no, or call off the move that is waiting."""
        move = self._moves.get(chat.key)
        if move is None or move.kind == "recovery":
            self._say_soon(home, chat, "handoff.called_off")
        else:
            self.undo(home, chat)

    def undo(self, home: Home, chat: Chat) -> None:
        """Go back to the earlier session, or call off the move that is waiting."""
        move = self._moves.get(chat.key)
        if move is None:
            self.start(Move(home, chat, "undo"), self._undo)
        elif move.kind == "recovery":
            move.afterwards.append(lambda: self.undo(home, chat))
        elif move.phase is Phase.SWITCHING:
            self._say_soon(home, chat, "handoff.being_moved")
        else:
            move.phase = Phase.CALLED_OFF
            self._end(move)
            self._say_soon(home, chat, "handoff.called_off")

    def note_due(self, key: str, session_id: str | None) -> None:
        """Record that the conversation should leave this session at its next quiet moment, or with None not."""
        self._due[key] = session_id or ""

    def start_automatically(self, home: Home, chat: Chat) -> bool:
        """Start a handoff that is due if the chat is idle, and return whether it started."""
        return chat.turns.is_known_idle and self._start_if_due(home, chat)

    def is_moving(self, key: str) -> bool:
        return key in self._moves

    def may_hold(self, incoming: Incoming) -> bool:
        """False when `hold` certainly would not, which spares most messages the search for their conversation."""
        return bool(self._moves or self.lines or incoming.is_goal_step)

    def hold(self, home: Home, chat: Chat, incoming: Incoming) -> bool:
        """Keep a message back if it must wait for a move or for earlier messages, and return whether it was."""
        move = self._moves.get(chat.key)
        is_switching = move is not None and move.phase is Phase.SWITCHING
        if (again := self.lines.take_back(chat.key, incoming, is_switching=is_switching)) is not None:
            return again
        if move and move.kind == "question" and not (incoming.is_internal or incoming.is_goal_step):
            if chat.access() == "stranger":
                return False
            self._end(move)  # the chat has gone on, so this message follows the one that we asked about
        if incoming.is_goal_step and move is None:  # a chat with a goal is never idle, except here
            self._start_if_due(home, chat)
        if not self._holds(chat.key) and not self.lines.has_line(chat.key):
            return False
        if not is_switching and (incoming.is_internal or incoming.is_slash_command or chat.turns.awaits_answer()):
            return False
        if not incoming.is_internal and chat.access() == "stranger":
            return False
        self.lines.add(home, chat, incoming)
        return True

    def start(self, move: Move, work: Callable[[Move], Awaitable[None]]) -> None:
        """Run `work` as the conversation's move, and deliver the held messages afterwards."""

        async def run() -> None:
            try:
                await work(move)
            except Exception as error:  # not a cancellation: the gateway is stopping, and the next start delivers
                report("Moving the chat", error)
            self._end(move)

        self._moves[move.chat.key] = move
        self._tasks.spawn("Moving the chat", move.home, run())

    @contextlib.contextmanager
    def joining(self, move: Move) -> Iterator[None]:
        """Make `move` its conversation's for a while: that of the second chat in a move between two."""
        if self._moves.setdefault(move.chat.key, move) is not move:
            raise Refusal.of("another_handoff")
        try:
            yield
        finally:
            self._end(move)

    async def _ask(self, move: Move) -> None:
        sender, session_id = Sender(move.home, move.chat), move.chat.session.current() or ""
        sent = await sender.reply(text := sender.words("handoff.question"))
        if sent.ok:
            await self.gauges.add_buttons(move.home, move.chat, session_id, sent.message_id, text, ("handoff", "stay"))
        else:
            self._end(move)

    def _give_way(self, question: Move, task: Waiting | None) -> None:
        """End a question in favour of `task`. If that is the task asked about, its message must not run as well."""
        if task and question.task and question.asked_about and task.incoming.text == question.task.incoming.text:
            self.lines.withdraw(question.home, question.asked_about)
        self._end(question)

    async def _hand_off(self, move: Move) -> None:
        home, chat, tasks, entry = move.home, move.chat, self._tasks, None
        try:
            await self.readiness.require(home, chat)
            entry = await tasks.run_short(self._begin, move)
            handoff = await self.when_idle(move, lambda: _run_engine(move, entry))
        except Exception as error:
            report("The handoff", error)
            if await tell_of_failure(move, error) and entry:
                await tasks.run_short(entry.close)
            return
        if handoff is None:
            return await tasks.run_short(entry.close)
        if move.task:
            self.lines.add_task(home, move.task)
        sender = Sender(home, chat)
        text = presenters.receipt(sender.words, handoff, *_closing(move, handoff), automatic=move.automatic)
        sent = await sender.reply(text)
        tasks.spawn("Tidying up", home, self.gauges.after_receipt(home, chat, entry.child, sent.message_id, text))
        if sent.ok:
            await tasks.run_short(entry.close)
        else:  # the next start tells them, and must not ask for a task that has run
            await tasks.run_short(entry.reached, entry.step, receipt_failed=True)
        indexing.index_soon(home, chat.key, entry.child)
        target = extraction.Target(home, chat.key, chat.platform, entry.child, self.routes.get(chat.key))
        await tasks.run_short(extraction.after_handoff, target)

    def _begin(self, move: Move) -> journal.JournalEntry:
        home, chat, parent = move.home, move.chat, move.chat.session.current() or ""
        if move.automatic:  # one try a session, whatever comes of it
            allow_auto(home.store, parent, False)
        chat.session.writer()  # refuses now what could not be done after the wait
        home.refresh()
        conversations.touch(home.store, chat.key, platform=chat.platform)
        return journal.begin(
            home.store, chat.key, parent, address=chat.address(), run=self._run_id, had_task=bool(move.task)
        )

    async def _undo(self, move: Move) -> None:
        sender = Sender(move.home, move.chat)
        try:
            await self.readiness.require(move.home, move.chat)
            undone = await self.when_idle(move, lambda: _run_undo(move))
        except Exception as error:
            report("Undoing the handoff", error)
            await sender.answer(Phrase("undo.failed", cause=cause_for_chat(error, move.home.path)))
            return
        if undone:
            await sender.answer(presenters.undone_text(sender.words, undone))
            self._tasks.spawn("Tidying up", move.home, self.gauges.after_undo(move.home, move.chat))

    async def when_idle(self, move: Move, switch: Callable[[], Value], *others: Move) -> Value | None:
        """Run `switch` with the chat, and those of `others`, to ourselves. None if a move is called off first."""
        for each in (moves := (move, *others)):
            await self.wait(each)
        if any(each.phase is Phase.CALLED_OFF for each in moves):
            return None
        for each in moves:
            each.phase = Phase.SWITCHING
        async with contextlib.AsyncExitStack() as stack:
            for each in moves:
                await stack.enter_async_context(each.chat.turns.exclusive())
            return await self._tasks.run_long(switch)

    async def wait(self, move: Move) -> None:
        """Wait for the running turn, and for delegations, whose results an ended session would lose."""
        turns, sender, untold = move.chat.turns, Sender(move.home, move.chat), {"after_turn", "after_background"}
        patience, stalled = _RESULT_WAIT, 0

        async def tell_once(name: str) -> None:
            if name in untold and not move.automatic and move.phase is not Phase.CALLED_OFF:
                untold.clear() if name == "after_background" else untold.remove(name)
                await sender.answer(Phrase(f"{'undo' if move.kind == 'undo' else 'handoff'}.{name}"))

        while True:
            results, queued = await self._tasks.run_short(_outstanding, move)
            if move.phase is Phase.CALLED_OFF:
                return
            if move.phase is Phase.WAITING_FOR_TURN and turns.busy:
                stalled = 0
                try:
                    await asyncio.wait_for(turns.until_idle(), _BRIEF_WAIT)
                except TimeoutError:
                    await tell_once("after_turn")
            elif move.kind != "thread" and (turns.has_delegations() or (results and patience > 0)):  # it ends nothing
                patience -= not (turns.has_delegations() or turns.busy)
                move.phase = Phase.WAITING_FOR_BACKGROUND
                await tell_once("after_background")
                self.lines.release(move.chat.key)
                await asyncio.sleep(1)
            elif move.phase is Phase.WAITING_FOR_BACKGROUND:
                move.phase = Phase.WAITING_FOR_TURN
            elif queued:  # between two turns of Hermes' durable queue, or it has paused
                if (stalled := stalled + 1) > _QUEUE_WAIT / _QUEUE_POLL:
                    raise Refusal.of("still_working")
                await asyncio.sleep(_QUEUE_POLL)
            else:
                return

    def _end(self, move: Move) -> None:
        if self._moves.get(move.chat.key) is move:
            del self._moves[move.chat.key]
            for request in move.afterwards:
                request()
            self.lines.release(move.chat.key)

    def _holds(self, key: str) -> bool:
        return key in self._moves and self._moves[key].phase is not Phase.WAITING_FOR_BACKGROUND

    def _start_if_due(self, home: Home, chat: Chat) -> bool:
        if self._due.get(chat.key) != (chat.session.current() or 0) or chat.turns.has_delegations():
            return False
        self._due.pop(chat.key)
        self.start(Move(home, chat, "handoff", automatic=True), self._hand_off)
        return True

    def _say_soon(self, home: Home, chat: Chat, key: str) -> None:
        self._tasks.spawn("Answering", home, Sender(home, chat).answer(Phrase(key)))


async def tell_of_failure(move: Move, error: Exception) -> bool:
    """Say why the chat has not moved, and return whether that arrived."""
    sender = Sender(move.home, move.chat)
    told = [
        Phrase("handoff.failed", cause=cause_for_chat(error, move.home.path)),
        *[Phrase("recovery.task_not_started")] * bool(move.task),
    ]
    return await sender.answer(" ".join(map(sender.words.render, told)))


def _outstanding(move: Move) -> tuple[int, int]:
    """What Hermes still has for the session: delegations' results, and queued turns."""
    session_id = move.chat.session.current() or ""
    with move.home.database() as database:
        return database.undelivered_results(session_id), database.queued_turns(session_id)


def _run_engine(move: Move, entry: journal.JournalEntry) -> engine.Handoff:
    session = move.chat.session
    entry.parent = session.current() or ""  # a compaction may have changed it while we waited
    entry.details |= {
        "model": session.model_override(),
        "effort": session.effort_override(),
        "had_task": bool(move.task),
    }
    task = move.task.incoming.text if move.task else ""
    return engine.hand_off(move.home, session, entry, Request(task=task, platform=move.chat.platform))


def _run_undo(move: Move) -> engine.Undone:
    undone = engine.undo(move.home, move.chat.session)
    with reported("Recording the undo"):
        conversations.touch(move.home.store, move.chat.key, session_id=move.chat.session.current() or "")
    return undone


def _closing(move: Move, handoff: engine.Handoff) -> list[Phrase]:
    next_step = "receipt.starting_task" if move.task else "receipt.carry_on"
    if not move.task and "goal" in handoff.moved and not handoff.plan.live.goal_is_paused:
        next_step = "receipt.goal_goes_on"
    return [Phrase(next_step), *[Phrase("receipt.processes")] * bool(handoff.plan.live.processes)]
