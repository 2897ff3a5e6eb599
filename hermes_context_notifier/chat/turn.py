"""A user's turn, as Hermes' hooks report it piece by piece.

What is added to a user's message before the model sees it. The system prompt is never touched.

The line that the model is given when a message that is not a command may be asking for a handoff.

Gives a continuation its record again after `/undo` has taken it, as the session's last message.

Gives the decisions back when Hermes compacts in the middle of a turn.

The text goes into the request alone, after what was then its last message, and stands at that
place in every later request. So the provider's cache holds, and nothing that Hermes stores changes.

Starts extraction while a long turn still runs, so that its decisions are ready when Hermes compacts.

What is stored after a turn. It blocks, so in a gateway it runs off the turn's thread.

After a gateway turn: store it, wait until the reply is out, then send what is due.
"""

import asyncio
import contextlib
import json
import re
import time
import unicodedata
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from .. import NAME
from ..base.bounded_dict import BoundedDict
from ..base.changes import Key
from ..base.errors import Refusal
from ..base.jobs import Jobs
from ..carry.reminder import reminder
from ..carry.shell import paths_touched
from ..handoff import live_work
from ..host import private
from ..host.agent import Agent
from ..host.chat import Chat
from ..host.content import words_of
from ..host.database import Database
from ..host.limits import Limits, in_gateway
from ..host.requests import Addition, AgentMessages, ModelRequest
from ..memory import continuity, continuity_format, continuity_paths, extraction, indexing
from ..state import activity, conversations, history, sessions, usage
from ..state.home import Home
from ..state.logs import report, reported
from ..state.platforms import traits_for
from ..state.usage import Reading, weigh
from . import notices
from .moves import HandoffCoordinator
from .notices import CarriedOver, Due, under_pressure
from .sender import serves
from .tasks import TaskRunner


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
    compactions_before: int | None = None  # its agent's, when it began

    @property
    def reading(self) -> Reading | None:
        if not self.used or not self.limits or self.used > self.limits.window:
            return None
        limits = in_gateway(self.limits, self.home.config) if self.in_gateway else self.limits
        return Reading(self.session_id, self.used, limits, self.model, self.effort, len(self.messages))

    @property
    def place(self) -> continuity_paths.Place:
        platform = continuity_paths.resolve_platform(self.platform, self.home.environ)
        shared = self.home.settings(platform).continuity_scope == "platform"
        return continuity_paths.Place(platform, self.key if self.in_gateway else None, shared)

    @property
    def retention(self) -> continuity_format.Retention:
        settings = self.home.settings(self.place.platform)
        return continuity_format.Retention(
            settings.continuity_min_characters, settings.continuity_exchanges, settings.continuity_message_characters
        )

    @property
    def ledger_target(self) -> extraction.Target:
        route = self.agent.route if self.agent else self.route
        return extraction.Target(self.home, self.key, self.platform, self.session_id, route)


ROOM = 9_900  # characters; past 10,000 Hermes shows the model only a preview


class _CompletePrompt(NamedTuple):
    """The last time that a session's prompt was found to lack nothing."""

    agent: tuple[int, int | None]  # which, and how often it had compacted
    prompt_length: int
    chain: history.Chain
    moment: int

    def still_holds(self, home: Home, agent: tuple[int, int | None], prompt_length: int) -> bool:
        summaries: list[Key] = [("summary", part.sessions[0]) for part in self.chain.parts[:-1]]
        return (
            agent == self.agent
            and agent[1] is not None
            and prompt_length > self.prompt_length
            and not home.changes.since(self.moment, [("decisions", self.chain.root), *summaries])
        )


class Prompter:
    """Gives a starting turn what its prompt lacks: decisions, the last exchanges, and a moved to-do list."""

    def __init__(self) -> None:
        self.begun_with_new: BoundedDict[str, bool] = BoundedDict(1000)
        self._served: BoundedDict[str, str] = BoundedDict(
            10_000
        )  # each conversation's last session, since this process began
        self._complete: BoundedDict[str, _CompletePrompt] = BoundedDict(10_000)

    def context(self, turn: Turn, prompt: AgentMessages, added: Sequence[str], is_first: bool) -> str:
        """The text to add, given the prompt and what is `added` to each request. Most turns touch no file."""
        home, running = turn.home, (turn.agent.identity if turn.agent else 0, turn.compactions_before)
        last, now = self._complete.pop(turn.session_id), home.changes.now()
        parts: list[str]
        chain: history.Chain | None
        if last and not is_first and last.still_holds(home, running, len(prompt)):
            parts, chain = [], last.chain
        else:
            parts, chain = self._lacking(turn, [*prompt.user_texts(), *added], is_first)
        self._served[turn.key] = turn.session_id
        if chain and not parts:  # otherwise look again next turn: this one may fail, or some may not have fitted
            self._complete[turn.session_id] = _CompletePrompt(running, len(prompt), chain, now)
        return "\n\n".join(filter(None, [*parts, hint(turn)]))

    def _lacking(self, turn: Turn, prompt: Sequence[str], is_first: bool) -> tuple[list[str], history.Chain | None]:
        home, place = turn.home, turn.place
        settings = home.settings(place.platform)
        began, decisions = "new" if self.begun_with_new.get(turn.session_id) else "", ""
        room = ROOM - LONGEST_HINT
        chain = since_new = None
        with reported("Reading the decisions"), home.database() as database:
            if is_first and not began:
                began = _beginning(turn, database, self._served.get(turn.key))
            chain = history.chain_of(home.store, database, turn.session_id)
            since_new = chain.sessions if "new" in (began, chain.parts[0].began) else None
            lacking = reminder(
                home,
                database,
                chain,
                [{"role": "user", "content": text} for text in prompt],
                room * 3 // 4 if is_first else room,
            )
            decisions = lacking.text
            if turn.agent and (listed := live_work.todos_to_restore(home.store, database, chain.parts[-1])) is not None:
                turn.agent.set_todos(listed)
            turn.carried_over = lacking.decisions if began == "reset" else 0
        recent = ""
        if is_first and settings.continuity:
            recent = continuity.injection(
                continuity_paths.locations_of(home),
                place,
                turn.retention,
                exchanges=began != "new" or settings.continuity_after_new,
                room=room - len(decisions),
                only_from=None if settings.continuity_after_new else since_new,
                stands=continuity.still_stands(home),
            )
        return [part for part in (recent, decisions) if part], chain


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


_IN_TERMINAL = f"If the user is asking to move to a fresh session, the skill {NAME}:handoff says how (see skill_view)."
_IN_CHAT = (
    "If the user is asking for a handoff to a fresh session: you cannot hand off yourself, so do not say that you have."
    ' Tell them to write "handoff" as a message of its own.'
)
LONGEST_HINT = max(len(_IN_TERMINAL), len(_IN_CHAT)) + 2

_READ = 500  # characters; a request is not further in
# Before any other word it describes that word, as in "the handoff notes".
_NOT_A_NOUN = (
    "a after again already an and as asap at because before but first for from here if in into it just me my now once"
    " or our please pls plz right so soon sounds thanks that the then this to too us when with yet go ok okay yes"
    " auto decisions export forget help mute preview quiet remember status undo unmute"
).replace(" ", "|")
_ASKS = re.compile(
    rf"(?<![\w/.-])hand[ -]?off(?![\w/-]|\.\w)(?! +(?!(?:{_NOT_A_NOUN})\b)[a-z])"
    r"|\bhand (?:this|it|us|me|everything)(?: \w+)? off\b"
    r"|\b(?:continue|carry on|go on|move|switch|start)\b[^.\n]{0,40}\b(?:fresh|new|clean) (?:session|context)\b",
    re.IGNORECASE,
)


def hint(turn: Turn) -> str:
    """What the model must know if the turn's message asks for a handoff; empty if it clearly does not."""
    settings = turn.home.settings(turn.platform)
    if turn.in_gateway and not (settings.notices or traits_for(turn.platform).allowlisted):
        return ""  # the word does nothing there
    text = unicodedata.normalize("NFKC", words_of(turn.user, shared=False).text[:_READ])
    others = [re.escape(word) for word in settings.words if word != "handoff"]
    if settings.language not in (None, "en"):  # where the list of English words says nothing
        others.append("handoff")
    if _ASKS.search(text) or (others and re.search(rf"(?<![a-z/._-])(?:{'|'.join(others)})", text, re.IGNORECASE)):
        return _IN_CHAT if turn.in_gateway else _IN_TERMINAL
    return ""


class SeedKeeper:
    """Puts the seed back at the start of each request. Hermes' transcript stays as `/undo` left it."""

    def __init__(self) -> None:
        self._undone: BoundedDict[str, str] = BoundedDict(2000)  # empty for a session whose seed, if any, stands

    def restored(self, turn: Turn, request: ModelRequest) -> ModelRequest | None:
        """`request` with the seed, or None if it lacks none. The databases are read once for a session."""
        if request.opens_with(history.SEED_OPENING):
            return None
        if (text := self._undone.get(turn.session_id)) is None:
            self._undone[turn.session_id] = ""  # so that a failure is not repeated with every request
            with turn.home.database() as database:
                chain = history.chain_of(turn.home.store, database, turn.session_id)
                seed = history.seed_of(database, chain.parts[-1])
            text = self._undone[turn.session_id] = seed[1] if seed and seed[0] in chain.undone else ""
        return request.opening_with(text) if text else None


class _Checked(NamedTuple):
    compactions: int | None
    chain: str
    moment: int


class MidTurnReminder:
    """Amends each request of a session that has needed it. A restart forgets, and the next turn makes up for that."""

    def __init__(self) -> None:
        self._seeds = SeedKeeper()
        self._additions: BoundedDict[str, list[Addition]] = BoundedDict(2000)
        self._checked: BoundedDict[str, _Checked] = BoundedDict(2000)

    def added_to(self, session_id: str) -> list[str]:
        """The texts that the session's requests are given."""
        return [addition.text for addition in self._additions.get(session_id) or ()]

    def amend(self, turn: Turn, request: ModelRequest) -> dict[str, Any] | None:
        """The arguments to send in place of `request`, or None to leave it as it is."""
        restored = self._seeds.restored(turn, request)
        request, earlier = restored or request, self._additions.get(turn.session_id) or []
        additions = [addition for addition in earlier if request.has_place_for(addition)]
        if len(additions) < len(earlier) or self._may_lack_decisions(turn):
            if text := self._lacking(turn, [*request.user_texts(), *(addition.text for addition in additions)]):
                additions.append(request.addition(text))
            self._additions[turn.session_id] = additions
        return request.with_additions(additions) if additions or restored else None

    def _may_lack_decisions(self, turn: Turn) -> bool:
        compactions, last = turn.agent.compactions if turn.agent else None, self._checked.get(turn.session_id)
        if compactions == turn.compactions_before:
            return False
        # Extraction may finish after the compaction.
        is_current = last and last.compactions == compactions
        return not (last and is_current) or turn.home.changes.since(last.moment, [("decisions", last.chain)])

    def _lacking(self, turn: Turn, prompt: list[str]) -> str:
        home, moment = turn.home, turn.home.changes.now()
        with home.database() as database:
            chain = history.chain_of(home.store, database, turn.session_id)
            self._checked[turn.session_id] = _Checked(
                turn.agent.compactions if turn.agent else None, chain.root, moment
            )
            return reminder(home, database, chain, [{"role": "user", "content": text} for text in prompt], ROOM).text


_NEARLY_FULL = 90  # percent of the wall

_jobs = Jobs("extraction during a turn", 1, report)


class PressureWatcher:
    """Tells the ledger when a session crosses the threshold, and again when it is about to be compacted."""

    def __init__(self) -> None:
        self._levels: BoundedDict[str, int] = BoundedDict(10_000)

    def observe(self, turn: Turn, *, goes_on: bool) -> None:
        """Take in a request's count, without touching a file. A turn's last one is left to `after.finish`."""
        if (reading := turn.reading) is None:
            return
        pressed = under_pressure(reading, turn.home.settings(turn.platform))
        level = 2 if reading.share >= _NEARLY_FULL else int(pressed)
        # A later turn may bring a new rule, and then overflow.
        rose = level > (self._levels.get(turn.key) or 0) or (reading.share >= 100 and reading.used == turn.peak)
        self._levels[turn.key] = level
        if goes_on and rose:
            target, pressure = turn.ledger_target, extraction.Pressure(reading.share, pressed, compacted=level == 2)
            _jobs.submit((turn.home.path, turn.key), lambda: extraction.during_turn(target, pressure))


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
    with store.writing():
        live_work.follow_effort(store, turn.key, turn.session_id, chosen_effort)
        conversations.touch(store, turn.key, platform=turn.platform, session_id=turn.session_id, share=share)
        sessions.touch(store, turn.session_id, turn.key)
        last = usage.stored_reading(store, turn.session_id)
        if reading:
            activity.record(store, turn.key, turn.session_id, "reading", reading.used, reading.limits.wall, now)
        if (missed := private.missed_so_far()) or not turn.in_gateway:  # for `check`
            store.set_note("missed in chats" if turn.in_gateway else "missed in terminals", json.dumps(sorted(missed)))
    if reading:
        due = notices.track(home, turn.key, turn.platform, reading, offers_only=not turn.in_gateway, peak=turn.peak)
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


def note_new(home: Home, session_id: str, replaced: str | None) -> None:
    """Record that `/new` has begun a chain of its own."""
    with home.store.writing():
        key = sessions.get(home.store, replaced or "").conversation
        sessions.begin(home.store, session_id, key, "new")
        if key:
            conversations.touch(home.store, key, session_id=session_id)
            live_work.keep_effort(home.store, key, None)


def _estimated_share(turn: Turn) -> float | None:
    """Ranks a conversation whose turn brought no count."""
    with contextlib.suppress(Refusal), turn.home.database() as database:
        return weigh(turn.home, database, turn.session_id).reading.share
    return None


def _note_compaction(turn: Turn, last: usage.StoredReading, read_at: float) -> None:
    """Record a compaction before the reading that showed it, unless it is known, or older than our first reading."""
    store = turn.home.store
    is_known = usage.stored_reading(store, turn.session_id).used_at == last.used_at
    counts = [event.tokens for event in activity.of(store, turn.key) if event.kind == "reading"]
    if not is_known and (len(counts) > 1 or turn.peak > counts[-1]):
        activity.record(store, turn.key, turn.session_id, "compaction", max(turn.peak, *counts[-2:]), at=read_at - 1e-3)


def _write_continuity(turn: Turn) -> None:
    place, user = turn.place, history.said_in_turn(turn.user)
    if not turn.home.settings(place.platform).continuity or turn.reply is None or not user:
        return
    paths = paths_touched(turn.messages.last_turns_calls())
    completed = continuity.CompletedTurn(turn.session_id, turn.model, user, turn.reply, paths, datetime.now())
    still_stands = continuity.still_stands(turn.home, thorough=False)
    continuity.record(continuity_paths.locations_of(turn.home), place, turn.retention, completed, still_stands)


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
            due = await self._tasks.run_short(finish, turn, chat.session.effort_override() if chat else None)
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
