"""A user's turn, from top to bottom.

1. `Turns.begin` gives a session's first message the end of the session before.
2. `Turns.amend` gives each request what the prompt lacks, and `Turns.count` sees it come back.
3. `Turns.end` closes it, and `finish` stores what it has shown.
4. In a gateway, `Notifier` waits until the reply is out, and sends what is due.

The first two run on the turn's own thread, and open no database while the prompt holds all of its chain. `finish`
reads the chain again, since a compaction may have changed it.
"""

import asyncio
import contextlib
import functools
import json
import os
import time
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ..base.bounded_dict import BoundedDict
from ..base.errors import Refusal
from ..base.jobs import Jobs
from ..carry.prompt import ROOM, Prompt, hint
from ..carry.steps import paths_touched
from ..handoff import live_work, sweeping
from ..host import private
from ..host.agent import Agent
from ..host.chat import Chat
from ..host.content import own_words
from ..host.database import Database
from ..host.limits import Limits, in_gateway
from ..host.requests import AgentMessages, ModelRequest
from ..memory import (
    continuity,
    continuity_format,
    continuity_paths,
    decisions,
    extraction,
    forgetting,
    indexing,
    passages,
    remasking,
)
from ..memory.search import SearchResult
from ..state import activity, conversations, history, sessions, spending, usage
from ..state.home import Home
from ..state.logs import report, reported
from ..state.platforms import traits_for
from ..state.usage import Reading, weigh
from . import notices, status
from .moves import HandoffCoordinator
from .notices import CarriedOver, Due, LeftBehind, under_pressure
from .sender import serves
from .tasks import TaskRunner

_NEARLY_FULL = 90  # percent of the wall
_REMINDER_SHARE, _RECALL_SHARE, _MOST_RECALLED = 0.03, 0.02, 3000  # of the wall; tokens
_USUAL_WALL = 64_000  # until one is known
_POLL, _LONGEST_DELIVERY = 0.25, 900  # seconds

_jobs = Jobs("extraction during a turn", 1, report)


@dataclass(slots=True)
class Turn:
    """What is known of a turn so far. Nothing in it is masked."""

    home: Home
    key: str
    platform: str
    session_id: str
    in_gateway: bool
    agent: Agent | None = None  # only while it runs, since an agent is large
    anchor: str = ""
    used: int | None = None
    peak: int = 0
    limits: Limits | None = None
    model: str = ""
    effort: str = ""
    route: dict[str, Any] | None = None
    user: str = ""
    reply: str | None = None
    messages: AgentMessages = field(default_factory=AgentMessages)
    carried_over: int = 0  # decisions given to it after an automatic reset
    after_reset: bool = False  # it is the first since an automatic reset
    unstored: str = ""  # what belongs with its message, and Hermes must not be given
    requests: int = 0
    is_slow: bool = False  # finishing it will read a long chain
    recalled: SearchResult | None = None  # None until it has been searched for
    reminder_tokens: int = 0
    counted: int = 0  # the tokens of all its requests, and of those the ones that we added
    added: int = 0

    @property
    def reading(self) -> Reading | None:
        if not self.used or not self.limits or self.used > self.limits.window:
            return None
        limits = in_gateway(self.limits, self.home.config) if self.in_gateway else self.limits
        return Reading(self.session_id, self.used, limits, self.model, self.effort, len(self.messages))

    @property
    def _continuity_platform(self) -> str:
        return continuity_paths.resolve_platform(self.platform, self.home.environ)

    @property
    def place(self) -> continuity_paths.Place:
        platform = self._continuity_platform
        shared = self.home.settings(platform).continuity_scope == "platform"
        if self.in_gateway:
            return continuity_paths.Place(platform, self.key, shared)
        session = None
        with contextlib.suppress(Refusal), self.home.database() as database:
            session = database.session(self.session_id)  # one process may serve terminals in several folders
        return continuity_paths.Place(platform, None, shared, os.path.realpath(session and session.workdir or "."))

    @property
    def retention(self) -> continuity_format.Retention:
        settings = self.home.settings(self._continuity_platform)
        return continuity_format.Retention(
            settings.continuity_min_characters, settings.continuity_exchanges, settings.continuity_message_characters
        )

    @property
    def ledger_target(self) -> extraction.Target:
        route = self.agent.route if self.agent else self.route
        return extraction.Target(self.home, self.key, self.platform, self.session_id, route)

    @property
    def wall(self) -> int:
        limits = self.agent.limits if self.agent else self.limits
        if limits is None:
            return usage.stored_reading(self.home.store, self.session_id).wall or _USUAL_WALL
        return (in_gateway(limits, self.home.config) if self.in_gateway else limits).wall

    def state(self) -> object:
        """Differs once Hermes has compacted or replaced the agent, or the ledger has changed."""
        return self.agent and (self.agent.identity, self.agent.compactions), self.home.changes.mark()


class Turns:
    """The turns of one process, while they run."""

    def __init__(self) -> None:
        self.begun_with_new: BoundedDict[str, bool] = BoundedDict(1000)  # by session
        self._prompts: BoundedDict[str, Prompt] = BoundedDict(10_000)  # by session
        self._running: BoundedDict[str, Turn] = BoundedDict(2000)  # by conversation, as are the next two
        self._served: BoundedDict[str, str] = BoundedDict(10_000)  # its last session
        self._pressure: BoundedDict[str, int] = BoundedDict(10_000)

    def is_running(self, key: str) -> bool:
        return bool(self._running.get(key))

    def _prompt(self, turn: Turn) -> Prompt:
        prompt = self._prompts[turn.session_id] = self._prompts.get(turn.session_id) or Prompt()
        return prompt

    def begin(self, turn: Turn, is_first: bool, *, is_text: bool = True) -> str:
        """The text for Hermes to add to the user's message and store, so that it outlasts a restart.

        Beside an image, Hermes would drop it or store it as the user's words. Then the requests get it instead.
        """
        if unfinished := self._running.get(turn.key):
            unfinished.agent = None  # Hermes reports no end for some failed turns, and an agent is large
        self._running[turn.key] = turn
        prompt, state, parts = self._prompt(turn), turn.state(), []
        if is_first or not turn.agent or state != prompt.begun_at:
            prompt.begun_at = state
            with turn.home.one_connection():
                parts.append(self._take_over(turn, is_first))
        self._served[turn.key] = turn.session_id
        settings = turn.home.settings(turn.platform)
        if not turn.in_gateway or settings.notices or traits_for(turn.platform).allowlisted:  # where the word works
            parts.append(hint(settings, turn.user, in_gateway=turn.in_gateway))
        text = "\n\n".join(filter(None, parts))
        turn.unstored = "" if is_text else text
        prompt.stored += [text] * bool(is_text and text)
        return text if is_text else ""

    def _take_over(self, turn: Turn, is_first: bool) -> str:
        """The previous session's end, for a first turn. A to-do list that a handoff moved goes to the agent."""
        home = turn.home
        began, since_new = "new" if self.begun_with_new.get(turn.session_id) else "", None
        with reported("Reading the chain"), home.database() as database:
            if is_first and not began:
                began = _beginning(turn, database, self._served.get(turn.key))
            chain, turn.after_reset = history.chain_of(home.store, database, turn.session_id), began == "reset"
            since_new = chain.sessions if "new" in (began, chain.parts[0].began) else None
            if turn.agent and (listed := live_work.todos_to_restore(home.store, database, chain.parts[-1])) is not None:
                turn.agent.set_todos(listed)
        if not is_first:
            return ""
        place = turn.place
        settings = home.settings(place.platform)
        if not settings.continuity:
            return ""
        return continuity.injection(
            continuity_paths.locations_of(home),
            place,
            turn.retention,
            exchanges=began != "new" or settings.continuity_after_new,
            room=ROOM,
            only_from=None if settings.continuity_after_new else since_new,
            sift=functools.partial(continuity.standing, home),
        )

    def amend(self, turn: Turn, request: ModelRequest) -> dict[str, Any] | None:
        """The arguments to send in place of `request`, if they differ: with a reminder, and the turn's passages."""
        home, prompt, starts = turn.home, self._prompt(turn), not turn.requests
        recalls = home.settings(turn.platform).recall
        turn.requests += 1
        if starts:
            prompt.start_turn(request)
        if prompt.must_look(request, turn.state(), starts_turn=starts) or (starts and not turn.agent):
            with reported("Reading the decisions"), home.database() as database:
                chain = forgetting.synced_chain(home, database, turn.session_id)
                given = prompt.look(home, database, chain, request, int(turn.wall * _REMINDER_SHARE), recalls=recalls)
                turn.carried_over += given * (turn.after_reset and starts)
                turn.is_slow = prompt.is_slow
        if starts and turn.unstored:
            prompt.keep(request, turn.unstored)
        if recalls and prompt.has_past and turn.recalled is None:  # so also after a first compaction within the turn
            turn.recalled = SearchResult()
            with reported("Recalling"):
                budget, words = min(int(turn.wall * _RECALL_SHARE), _MOST_RECALLED), own_words(turn.user)
                turn.recalled = passages.for_turn(home, turn.key, turn.session_id, words, prompt.said(request), budget)
        if turn.recalled and turn.recalled.text:  # each time, since a compaction may have opened another session
            prompt.recall(request, turn.recalled.text)
        turn.reminder_tokens = prompt.reminder_tokens
        return prompt.amended(request)

    def count(self, turn: Turn, model: str, used: int | None, *, goes_on: bool) -> None:
        """Take in a request's count. A long turn starts extraction, so that decisions are ready for its compaction."""
        turn.used, turn.model, turn.limits = used, model, turn.agent.limits if turn.agent else None
        turn.counted, turn.added = turn.counted + (used or 0), turn.added + (self._prompt(turn).added if used else 0)
        reading = turn.reading
        if reading or not turn.limits:  # not a count above the window
            turn.peak = max(turn.peak, used or 0)
        if reading is None:
            return
        pressed = under_pressure(reading, turn.home.settings(turn.platform))
        level = 2 if reading.share >= _NEARLY_FULL else int(pressed)
        # A later turn may bring a new rule, and then overflow.
        rose = level > (self._pressure.get(turn.key) or 0) or (reading.share >= 100 and reading.used == turn.peak)
        self._pressure[turn.key] = level
        if goes_on and rose:
            target, pressure = turn.ledger_target, extraction.Pressure(reading.share, pressed, compacted=level == 2)
            _jobs.submit((turn.home.path, turn.key), lambda: extraction.during_turn(target, pressure))

    def end(self, turn: Turn) -> None:
        """Take what is needed from the agent, and let go of it."""
        self._running.pop(turn.key)
        if agent := turn.agent:
            turn.used = None if agent.count_is_stale else turn.used
            turn.effort, turn.route, turn.agent = agent.effort, agent.route, None


def _beginning(turn: Turn, database: Database, last_served: str | None) -> str:
    """How an empty session came about. An automatic reset fires no hook, so it is linked to its chain here."""
    store = turn.home.store
    if began := sessions.get(store, turn.session_id).began:
        return began
    last = conversations.get(store, turn.key).session_id
    previous = database.session(database.newest_in_lineage(last)) if last and last != turn.session_id else None
    if previous is None:
        return ""
    never_used = sessions.get(store, previous.id).began == "new" and not database.row_span(previous.id)[0]
    # An overflow ends a session as `/new` does, but we would have heard of a `/new` since we served it.
    overflowed = previous.end_reason == "session_reset" and last_served in database.lineage(previous.id)
    closed_elsewhere = turn.in_gateway and previous.end_reason == "cli_close"  # by a terminal that had resumed it
    if never_used or not (previous.ended_by_itself or overflowed or closed_elsewhere):
        return "new" if never_used or previous.end_reason == "session_reset" else ""
    sessions.begin(store, turn.session_id, turn.key, "reset", previous.id)
    return "reset"


def note_new(home: Home, session_id: str, replaced: str | None) -> None:
    """Record that `/new` has begun a chain of its own."""
    with home.store.writing():
        before = sessions.get(home.store, replaced or "")
        sessions.begin(home.store, session_id, key := before.conversation, "new")
        is_unused = before.replaced and not usage.stored_reading(home.store, before.id).wall  # `/new` twice
        if is_unused and not decisions.current(home.store, history.Chain((history.Part((before.id,), ""),))):
            replaced = before.replaced
        sessions.set_replaced(home.store, session_id, replaced)
        if key:
            conversations.touch(home.store, key, session_id=session_id)
            live_work.keep_effort(home.store, key, None)


def finish(turn: Turn, chosen_effort: Mapping[str, object] | None = None, *, stays_running: bool = True) -> Due:
    """Store what `turn` has shown, start the background work, and return what the user is to be told.

    `chosen_effort` is the conversation's /reasoning choice. A process that is about to exit starts no work.
    """
    with turn.home.one_connection():
        return _finish(turn, chosen_effort, stays_running)


def _finish(turn: Turn, chosen_effort: Mapping[str, object] | None, stays_running: bool) -> Due:
    home, store, reading, due = turn.home, turn.home.store, turn.reading, Due()
    with reported("Reading the settings"):
        home.refresh()
    with reported("Writing the continuity file"):
        _write_continuity(turn)
    share, now = reading.share if reading else _estimated_share(turn), time.time()
    totals = {}
    with reported("Reading what the chat has spent"), home.database() as database:
        totals = spending.totals_around(store, database, turn.session_id)
    with store.writing():
        live_work.follow_effort(store, turn.key, turn.session_id, chosen_effort)
        conversations.touch(store, turn.key, platform=turn.platform, session_id=turn.session_id, share=share)
        sessions.touch(store, turn.session_id, turn.key)
        spending.note_turn(store, turn.session_id, totals, turn.counted, turn.added)
        last = usage.stored_reading(store, turn.session_id)
        if reading:
            activity.record(store, turn.key, turn.session_id, "reading", reading.used, reading.limits.wall, now)
        if turn.recalled or turn.reminder_tokens:
            passages.note_added(store, turn.session_id, turn.recalled or SearchResult(), turn.reminder_tokens)
        if (missed := private.missed_so_far()) or not turn.in_gateway:  # for `check`
            store.set_note("missed in chats" if turn.in_gateway else "missed in terminals", json.dumps(sorted(missed)))
    chain = None
    with reported("Following the transcript"), home.database() as database:
        chain = history.chain_of(store, database, turn.session_id)
        forgetting.follow(home, database, chain)
        remasking.follow(home, database, chain)
    with reported("Sweeping"):
        if chain and sweeping.is_due(home, chain, everywhere=not turn.in_gateway):  # a gateway watches the others
            sweeping.sweep_soon(home) if stays_running else sweeping.sweep(home)
    if reading and chain:
        due = notices.track(
            home, chain, turn.key, turn.platform, reading, offers_only=not turn.in_gateway, peak=turn.peak
        )
        if due.compacted:
            _note_compaction(turn, last, now)
    if turn.carried_over and turn.in_gateway and notices.state_of(store, turn.key).mode != "mute":
        due.announcements.insert(0, CarriedOver(turn.carried_over))
    if stays_running:
        pressed = bool(reading and notices.under_pressure(reading, home.settings(turn.platform)))
        if due.compacted or due.new_bucket or indexing.is_due(home, turn.session_id, under_pressure=pressed):
            indexing.index_soon(home, turn.key, turn.session_id)
        pressure = extraction.Pressure(reading.share if reading else 0, pressed, due.new_bucket, due.compacted)
        extraction.after_turn(turn.ledger_target, pressure)
    return due


def _estimated_share(turn: Turn) -> float | None:
    """Ranks a conversation whose turn brought no count."""
    with contextlib.suppress(Refusal), turn.home.database() as database:
        return weigh(turn.home, database, turn.session_id).reading.share
    return None


def _note_compaction(turn: Turn, last: usage.StoredReading, read_at: float) -> None:
    """Record a compaction before the reading that showed it, unless it is known, or older than our first reading."""
    store = turn.home.store
    is_known = usage.stored_reading(store, turn.session_id).used_at == last.used_at
    *earlier, now = [event for event in activity.of(store, turn.key) if event.kind == "reading"]
    if not is_known and (earlier or turn.peak > now.tokens):
        with turn.home.database() as database:
            at = max([database.compacted_at(turn.session_id), *(each.at + 1e-3 for each in earlier[-1:])])
        peak = max(turn.peak, now.tokens, *(each.tokens for each in earlier[-1:]))
        activity.record(store, turn.key, turn.session_id, "compaction", peak, at=min(at, read_at - 1e-6))


def _write_continuity(turn: Turn) -> None:
    place, locations = turn.place, continuity_paths.locations_of(turn.home)
    if not turn.home.settings(place.platform).continuity:
        return
    if known := history.secrets_at(turn.home, turn.session_id):
        with contextlib.suppress(Refusal):  # `record` sets such a file aside
            continuity.mask_again(locations, place, known.hide)
    if turn.reply is None or not (user := history.said_in_turn(turn.user, known)):
        return
    paths, reply = paths_touched(turn.messages.last_turns_calls()), known.hide(turn.reply)
    completed = continuity.CompletedTurn(turn.session_id, turn.model, user, reply, paths, datetime.now())

    def sift(tail: continuity_format.Tail) -> continuity_format.Tail:
        may_be_retry = any(each.user[:40] == continuity_format.excerpt(user, 80)[:40] for each in tail.exchanges[:1])
        return continuity.standing(turn.home, tail, thorough=may_be_retry)

    continuity.record(locations, place, turn.retention, completed, sift)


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
            run = self._tasks.run_long if turn.is_slow else self._tasks.run_short
            due = await run(finish, turn, chat.session.effort_override() if chat else None)
            is_served = serves(turn.platform, home.settings(turn.platform))
            if chat and is_served and due.counts_on_handoff and await coordinator.readiness.failure(home, chat):
                due = due.without_handoff()
            coordinator.note_due(turn.key, turn.session_id if due.handoff else None)
            if chat is None or not is_served or not (due.announcements or due.handoff):
                return
            await asyncio.wait_for(self._until_delivered(chat, delivered, delivering), _LONGEST_DELIVERY)
            if coordinator.is_moving(chat.key) or chat.session.current() != turn.session_id:
                return  # the figures are about a session that the chat is leaving
            if coordinator.start_automatically(home, chat):
                return
            for announcement in due.announcements:
                await coordinator.gauges.show(home, chat, announcement)

    async def after_new(self, home: Home, chat: Chat | None, session_id: str, replaced: str | None) -> None:
        """Record a `/new`, and once Hermes has answered it, say how many decisions it has left behind."""
        run, store = self._tasks.run_short, home.store
        await run(note_new, home, session_id, replaced)
        if chat is None or (await run(sessions.get, store, session_id)).replaced != replaced:
            return
        await asyncio.wait_for(chat.turns.until_idle(), _LONGEST_DELIVERY)
        left, chosen = await run(status.left_behind, home, session_id), await run(notices.state_of, store, chat.key)
        if left and chosen.mode != "mute" and chat.session.current() == session_id:
            await self._coordinator.gauges.show(home, chat, LeftBehind(len(left), session_id))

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
