"""Takes a chain to another chat: a side thread, or a direct message that claims it with a code.

Either is a handoff whose child is for the other chat. The origin keeps its session, and from then on neither sees
what is said in the other (`Chain.borrowed`). Both chats are paused for the switch, and both are told.
"""

import hashlib
import json
import re
import secrets
import time
from dataclasses import dataclass

from ..base.bounded_dict import BoundedDict
from ..base.errors import Refusal, cause_for_chat
from ..base.messages import Phrase
from ..handoff import engine, journal, plan
from ..handoff.journal import JournalEntry
from ..host.chat import Chat
from ..host.gateway import Gateway
from ..memory import extraction, indexing
from ..state import conversations, history
from ..state.home import Home
from ..state.logs import report
from ..state.masking import REDACTED
from ..state.platforms import traits_for
from ..state.store import Store, Table
from . import presenters
from .moves import HandoffCoordinator, Move, Phase, tell_of_failure
from .sender import Sender
from .tasks import TaskRunner
from .waiting import Waiting

_LASTS = 600  # seconds, for a code and for the count of wrong ones
_MOST_WRONG = 5
_LETTERS = "23456789bcdfghjkmnpqrstvwxyz"  # 16 of them are 76 bits, and spell no word
_CODE = re.compile(rf"hc(?:-[{_LETTERS}]{{4}}){{4}}", re.IGNORECASE)


@dataclass(frozen=True)
class Offer:
    """A conversation that can be taken. It has one code at a time."""

    conversation: str
    digest: str = ""
    session_id: str = ""
    address: str = "{}"  # `Chat.address` as JSON
    given_at: float = 0.0


_OFFERS = Table("move_codes", Offer)


def without_codes(text: str) -> str:
    """A code that is quoted or pasted must reach neither a prompt nor a transcript."""
    return _CODE.sub(REDACTED, text)


def new_code(store: Store, key: str, session_id: str, address: str) -> str:
    """A code for the conversation, in place of any that it had. Only its hash is stored."""
    code = "-".join(["hc", *("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))])
    _OFFERS.put(store, Offer(key, _digest(code), session_id, address, time.time()))
    return code


def redeem(store: Store, code: str, key: str) -> Offer | None:
    """Use up a code for the conversation `key`. None if it is wrong, used, expired or that conversation's own."""
    with store.writing():
        store.execute("DELETE FROM move_codes WHERE abs(? - given_at) > ?", time.time(), _LASTS)
        found = _OFFERS.select(store, "digest = ? AND conversation != ?", _digest(code), key)
        _OFFERS.delete(store, [offer.conversation for offer in found])
    return found[0] if found else None


def _digest(code: str) -> str:
    return hashlib.sha256(code.lower().encode("utf-8", "replace")).hexdigest()


class Forks:
    """The commands `thread`, `move` and `take`, for an authorised sender. Call them on the event loop."""

    def __init__(self, gateway: Gateway, tasks: TaskRunner, coordinator: HandoffCoordinator) -> None:
        self._gateway, self._tasks, self._coordinator = gateway, tasks, coordinator
        self._tries: BoundedDict[tuple[str, str], list[float]] = BoundedDict(10_000)  # by chat, all its threads as one

    def thread(self, home: Home, chat: Chat, task: Waiting | None) -> None:
        """Open a side thread, and start `task` there."""
        if self._is_free(home, chat):
            self._coordinator.start(Move(home, chat, "thread", task), self._thread)

    def give(self, home: Home, chat: Chat) -> None:
        """Answer with the line that takes this conversation."""
        self._tasks.spawn("Giving a code", home, self._give(home, chat))

    def revoke(self, home: Home, chat: Chat) -> None:
        """Void the conversation's code, if it has one."""
        self._tasks.spawn("Voiding a code", home, self._tasks.run_short(_OFFERS.delete, home.store, [chat.key]))

    def take(self, home: Home, chat: Chat, code: str) -> None:
        """Go on here with the conversation that gave `code`."""
        if not chat.is_direct:  # others have seen it, so it is used up
            self._tasks.spawn("Voiding a code", home, self._tasks.run_short(redeem, home.store, code, ""))
            self._say(home, chat, Phrase("common.not_done", cause=Phrase("refusal.only_direct")))
        elif traits_for(chat.platform).threads_are_sessions == "always" and not (chat.anchor or chat.session.current()):
            self._say(home, chat, Phrase("access.in_a_thread", command="handoff take"))  # a slash command
        elif self._is_free(home, chat):
            self._coordinator.start(Move(home, chat, "take"), lambda move: self._take(move, code))

    def _is_free(self, home: Home, chat: Chat) -> bool:
        if is_moving := self._coordinator.is_moving(chat.key):
            self._say(home, chat, Phrase("handoff.being_moved"))
        return not is_moving

    def _say(self, home: Home, chat: Chat, phrase: Phrase) -> None:
        self._tasks.spawn("Answering", home, Sender(home, chat).answer(phrase))

    async def _give(self, home: Home, chat: Chat) -> None:
        sender, run = Sender(home, chat), self._tasks.run_short
        try:
            if not chat.is_direct:
                raise Refusal.of("only_direct")
            session_id = await run(_forkable, home, chat)
            code = await run(new_code, home.store, chat.key, session_id, json.dumps(chat.address()))
        except Exception as error:
            report("handoff move", error)
            await sender.answer(Phrase("common.not_done", cause=cause_for_chat(error, home.path)))
            return
        if await sender.answer(Phrase("fork.code")):
            await sender.answer(f"handoff take {code}")  # alone, so that it can be copied whole

    async def _thread(self, origin: Move) -> None:
        home, chat, coordinator, entry = origin.home, origin.chat, self._coordinator, None
        try:
            await coordinator.readiness.require(home, chat)
            entry = await self._tasks.run_short(self._begin, origin)
            await coordinator.wait(origin)
            if origin.phase is Phase.CALLED_OFF:
                return await self._tasks.run_short(entry.close)
            await self._tasks.run_short(_forkable, home, chat)  # before there is a thread to leave empty
            thread = await self._gateway.open_thread(chat, Sender(home, chat).words("fork.thread_name"))
            target = Move(home, thread, "thread")
            if task := origin.task:
                target.task = Waiting(thread, thread.turns.task_message(task.incoming.text, task.incoming))
            with coordinator.joining(target):
                await self._fork(origin, target, entry)
        except Exception as error:
            await self._fail(origin, entry, error)

    async def _take(self, target: Move, code: str) -> None:
        home, chat, coordinator, entry = target.home, target.chat, self._coordinator, None
        try:
            await coordinator.readiness.require(home, chat)
            offer, giver = await self._claim(home, chat, code)
            entry = await self._tasks.run_short(self._begin, target)
            await coordinator.wait(target)  # first, so that the giver is not held up by a turn here
            with coordinator.joining(origin := Move(home, giver, "take")):
                await self._fork(origin, target, entry, offer.session_id)
                if origin.phase is Phase.CALLED_OFF:
                    self._say(home, chat, Phrase("handoff.called_off"))
        except Exception as error:
            await self._fail(target, entry, error)

    async def _claim(self, home: Home, chat: Chat, code: str) -> tuple[Offer, Chat]:
        """Whatever is wrong with the code, the refusal is the same."""
        now, place = time.monotonic(), (chat.platform, chat.place)
        tries = self._tries[place] = [at for at in self._tries.get(place) or () if now - at < _LASTS]
        if len(tries) < _MOST_WRONG:
            tries.append(now)  # before the wait, in which more may come
            offer = await self._tasks.run_short(redeem, home.store, code, chat.key)
            giver = self._gateway.chat_at(json.loads(offer.address)) if offer else None
            if offer and giver and giver.home == chat.home and giver.access() == "allowed":
                self._tries[place] = [at for at in self._tries.get(place) or () if at != now]
                return offer, giver
        raise Refusal.of("bad_code")

    def _begin(self, move: Move) -> JournalEntry:
        """The entry is that of the chat which asked, until there is a child to make."""
        move.chat.session.writer()  # refuses now what could not be done after the wait
        move.home.refresh()
        details = {"address": move.chat.address(), "run": self._gateway.run_id, "had_task": bool(move.task)}
        return journal.begin(move.home.store, move.chat.key, move.chat.session.current() or "", **details)

    async def _fork(self, origin: Move, target: Move, entry: JournalEntry, offered: str = "") -> None:
        home, tasks, coordinator = origin.home, self._tasks, self._coordinator
        handoff = await coordinator.when_idle(origin, lambda: _run_engine(origin, target, entry, offered), target)
        if handoff is None:
            return await tasks.run_short(entry.close)
        if effort := entry.details["effort"]:
            self._gateway.restore_effort(target.chat.key, effort)
        if target.task:
            coordinator.lines.add_task(home, target.task)
        sender, old = Sender(home, target.chat), Sender(home, origin.chat)
        closing = Phrase("fork.in_thread" if entry.fork == "thread" else "receipt.carry_on")
        sent = await sender.reply(text := presenters.receipt(sender.words, handoff, closing))
        await old.answer(presenters.origin_text(old.words, entry))
        if entry.fork == "take":
            tidying = coordinator.gauges.after_receipt(home, target.chat, entry.child, sent.message_id, text)
            tasks.spawn("Tidying up", home, tidying)
        tasks.spawn("Following up a fork", home, tasks.run_short(self._follow_up, origin, entry, sent.ok))

    def _follow_up(self, origin: Move, entry: JournalEntry, is_told: bool) -> None:
        entry.close() if is_told else entry.reached(entry.step, receipt_failed=True)
        home, chat, route = origin.home, origin.chat, self._coordinator.routes.get(origin.chat.key)
        indexing.index_soon(home, entry.conversation, entry.child)
        extraction.after_fork(extraction.Target(home, chat.key, chat.platform, entry.parent, route))

    async def _fail(self, move: Move, entry: JournalEntry | None, error: Exception) -> None:
        report(f"handoff {move.kind}", error)
        if await tell_of_failure(move, error) and entry:
            await self._tasks.run_short(entry.close)


def _forkable(home: Home, chat: Chat) -> str:
    """The chat's session. Refuses one that has nothing to carry."""
    if not (session_id := chat.session.current()):
        raise Refusal.of("nothing_said")
    with home.database() as database:
        plan.measure(home, database, session_id, forks=True)
    conversations.touch(home.store, chat.key, platform=chat.platform)
    return session_id


def _run_engine(origin: Move, target: Move, entry: JournalEntry, offered: str) -> engine.Handoff:
    home, chat, parent = origin.home, target.chat, origin.chat.session.current() or ""
    with home.database() as database:
        if offered and offered not in history.chain_of(home.store, database, parent).own.sessions:
            raise Refusal.of("bad_code")  # the giver has gone on to a conversation that it did not offer
    # A thread keeps the origin's model, so that its words go to no other provider. A chat that takes keeps its own.
    choices = (origin if target.kind == "thread" else target).chat.session
    chat.session.recovered_model = model = choices.model_override()
    conversations.touch(home.store, chat.key, platform=chat.platform)
    entry.conversation, entry.parent = chat.key, parent
    entry.details |= {"fork": target.kind, "origin": origin.chat.address(), "address": chat.address()}
    entry.details |= {"left": chat.session.current_or_new(), "model": model, "effort": choices.effort_override()}
    entry.details |= {"taker": chat.sender or "?", "platform": chat.platform}
    task = target.task.incoming.text if target.task else ""
    request = plan.Request(task=task, platform=chat.platform, live=origin.chat.session.live_work())
    return engine.hand_off(home, chat.session, entry, request)
