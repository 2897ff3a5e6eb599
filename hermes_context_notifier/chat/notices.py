"""What each conversation has chosen and been told, and which announcements a finished turn makes due."""

import dataclasses
import functools
import logging
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from .. import NAME
from ..base.errors import Refusal
from ..base.files import read_json
from ..base.text import tokens
from ..host.config import section
from ..host.database import Database, Session, system_prompt
from ..host.limits import trims_early
from ..memory.decisions import current
from ..state import activity, conversations, sessions, usage
from ..state.history import Chain
from ..state.home import Home
from ..state.settings import Settings
from ..state.store import Store, Table
from ..state.usage import GATE, Reading, StoredReading, gain_of
from . import policy
from .policy import Cycle, Notice

log = logging.getLogger(__name__)

MAX_CACHE_BYTES = 64 * 2**20

_IMPORTED = "cache.json imported"
_SURROGATE = re.compile(r"[\ud800-\udfff]")  # JSON can hold half a pair, and SQLite cannot
_MOST_OVERESTIMATED = 4  # times; no tokenizer is that far below our estimate
Offers = Literal["", "open", "ignored"]


@dataclass(frozen=True)
class NoticeState:
    """A conversation's row."""

    key: str
    mode: str = "on"  # or "quiet", "mute"
    auto: int | None = None  # the conversation's own choice, if it has made one: 0 for off, 1 for on, or a percentage
    cycle: str = "{}"  # a Cycle as JSON
    compaction: str = ""  # the last compaction mark that was announced
    offers: Offers = ""  # since the last handoff or choice: none, made in this cycle, or left until a cycle ended

    def mode_under(self, settings: Settings) -> str:
        """The mode in force: a conversation that has ignored a cycle's offers is as quiet."""
        return "quiet" if self.mode == "on" and self.offers == "ignored" and settings.tidy else self.mode

    @property
    def has_chosen(self) -> bool:
        """Whether someone has changed a default here."""
        return self.mode != "on" or self.auto is not None


_TABLE = Table("notice_state", NoticeState)
state_of = _TABLE.get


@dataclass(frozen=True)
class Compaction:
    """Hermes has compacted the session."""

    mark: str
    before: int
    after: int
    messages: int  # kept beside the summary
    decisions: int
    session_before: str = ""


@dataclass(frozen=True)
class CarriedOver:
    """Hermes began a new session by itself, and it was given the decisions."""

    decisions: int


@dataclass(frozen=True)
class LeftBehind:
    """`/new` has begun a session without the decisions of the one before."""

    decisions: int
    session_id: str


Announcement = Notice | Compaction | CarriedOver | LeftBehind


@dataclass
class Due:
    """What follows from a turn."""

    announcements: list[Announcement] = field(default_factory=list)
    handoff: bool = False
    new_bucket: bool = False
    compacted: bool = False

    @property
    def counts_on_handoff(self) -> bool:
        """Whether it offers one, or starts one."""
        return self.handoff or any(isinstance(n, Notice) and (n.offer or n.was_offered) for n in self.announcements)

    def without_handoff(self) -> "Due":
        """What is left where no handoff can work."""
        told = [each.without_offer() if isinstance(each, Notice) else each for each in self.announcements]
        return replace(self, announcements=told, handoff=False)


def set_mode(store: Store, key: str, mode: str) -> None:
    """Choose all notices ("on"), one per emoji ("quiet") or none ("mute")."""
    _update(store, key, lambda row: replace(row, mode=mode, offers=""))


def note_offers(store: Store, key: str, offers: Offers) -> None:
    """Record what has become of the conversation's offers. Once ignored, they are so until this is given ""."""
    _update(store, key, lambda row: row if offers and row.offers == "ignored" else replace(row, offers=offers))


def set_auto(store: Store, key: str, on: int) -> None:
    """Choose whether the conversation hands off unasked; above 1, at which percentage."""
    _update(store, key, lambda row: replace(row, auto=int(on)))


def set_cycle(store: Store, key: str, cycle: Cycle) -> None:
    """Record what the conversation has been told."""
    _update(store, key, lambda row: replace(row, cycle=cycle.dump()))


def set_compaction(store: Store, key: str, mark: str) -> None:
    """Record that the compaction `mark` needs no further announcing."""
    _update(store, key, lambda row: replace(row, compaction=mark))


def _update(store: Store, key: str, change: Callable[[NoticeState], NoticeState]) -> None:
    with store.writing():
        conversations.touch(store, key)
        _TABLE.update(store, key, change)


def track(home: Home, chain: Chain, key: str, platform: str, reading: Reading, *, offers_only: bool, peak: int) -> Due:
    """Store a turn's last reading, and return what is due. `peak` is its largest count, before any compaction."""
    store, settings, due = home.store, home.settings(platform), Due()
    conversation = state_of(store, key)
    before = Cycle.load(conversation.cycle)
    with home.database() as database:
        mark, seen = database.compaction_mark(reading.session_id), usage.stored_reading(store, reading.session_id)
        session = database.session(reading.session_id)
        stamp = f"{mark} {session.rewinds if session else 0} {reading.model} {reading.limits.wall}"
        is_comparable = (before.session_id, before.stamp) == (reading.session_id, stamp)
        if session and _cannot_be_true(database, session, reading.used, seen.used if is_comparable else None):
            _record_no_count(store, reading, seen)
            return due
        cycle = policy.observe(before, reading, settings, stamp)
        is_untold = bool(mark) and mark != conversation.compaction
        if is_untold and trims_early(home.config):
            is_untold = _fell_from_near_the_wall(max((peak, *before.recent[-1:])), reading)
        due.compacted = is_untold and mark != seen.used_at  # it happens once, however long its notice stays due
        offers = conversation.offers
        if before.session_id != reading.session_id and session and session.handed_off_from:
            offers = ""
        elif offers == "open" and not offers_only and (before.session_id != reading.session_id or due.compacted):
            offers = "ignored"
        # What is never sent must not stay due.
        mode = dataclasses.replace(conversation, offers=offers).mode_under(settings) if settings.notices else "mute"
        overhead = seen.overhead
        if overhead is None:
            overhead = max(0, reading.used - database.live_tokens(reading.session_id))
        overhead = min(overhead, reading.used)
        gain = functools.cache(lambda: gain_of(home, database, reading, overhead, settings))

        seen_before = is_untold and before.recent and before.session_id in database.lineage(reading.session_id)
        announces = seen_before and mode != "mute" and not offers_only
        if announces:
            due.announcements.append(_compaction(store, database, chain, mark, before, peak, reading))
        if notice := policy.notice_due(cycle, reading, settings, gain, time.time()):
            due.new_bucket = True
            if policy.is_wanted(notice, cycle, mode, settings) and (notice.offer or not offers_only):
                due.announcements.append(notice)
            else:
                cycle = dataclasses.replace(cycle, bucket=notice.bucket)
        threshold = policy.auto_threshold(conversation.auto, settings)
        if threshold and sessions.allows_auto(store, reading.session_id):
            due.handoff = policy.auto_due(threshold, cycle, reading, gain)

    with store.writing():
        set_cycle(store, key, cycle)
        if offers != conversation.offers:
            note_offers(store, key, offers)
        if mark != conversation.compaction and not announces:
            set_compaction(store, key, mark)
        usage.record(store, reading, mark, overhead)
    return due


def cannot_wait(home: Home, key: str, session_id: str) -> bool:
    """Whether a conversation that has just chosen automatic handoff would be compacted by its next turn."""
    cycle = Cycle.load(state_of(home.store, key).cycle)
    if cycle.session_id != session_id:
        return False
    with home.database() as database:
        weight = usage.weigh(home, database, session_id)
    reading = weight.reading
    is_late = cycle.may_overflow(reading.used, reading.limits.wall)
    return is_late and policy.auto_due(policy.AUTO_AT, cycle, reading, lambda: weight.gain)


def mark_sent(store: Store, key: str, announcement: Announcement) -> None:
    """Record that the user has been told. Until then the announcement is due again after each turn."""
    if isinstance(announcement, Notice):
        set_cycle(store, key, announcement.once_sent)
        if announcement.offer:
            note_offers(store, key, "open")
        activity.record(store, key, announcement.reading.session_id, "notice", announcement.reading.used)
    elif isinstance(announcement, Compaction):
        set_compaction(store, key, announcement.mark)


def under_pressure(reading: Reading, settings: Settings) -> bool:
    """Whether the session is full enough for its decisions and its search index to be worth keeping current."""
    return reading.share >= min(settings.start, GATE)


def _fell_from_near_the_wall(before: int, reading: Reading) -> bool:
    return 100 * before >= GATE * reading.limits.wall and 2 * reading.used <= before


def _cannot_be_true(database: Database, session: Session, used: int, last: int | None) -> bool:
    """Whether a count is too small. `last` is the turn before's, if it was believed and nothing was removed since.

    Some providers leave cached tokens out, or report a constant. A count that has grown spares reading the transcript.
    """
    if last and used > last:
        return False
    if last and 2 * used < last:
        return True
    prompt = tokens(system_prompt(database, session))
    return used * _MOST_OVERESTIMATED < prompt + database.live_tokens(session.id)


def _record_no_count(store: Store, reading: Reading, seen: StoredReading) -> None:
    """Keep the limits, and leave the size to be estimated."""
    if seen.overhead is None:
        usage.inherit(store, reading.session_id, reading)
    else:
        usage.record(store, dataclasses.replace(reading, used=0), seen.used_at, seen.overhead)


def _compaction(
    store: Store, database: Database, chain: Chain, mark: str, before: Cycle, peak: int, reading: Reading
) -> Compaction:
    decisions = current(store, chain)
    live_rows = database.activity(reading.session_id).live_rows
    return Compaction(
        mark, max(peak, before.recent[-1]), reading.used, max(live_rows - 1, 0), len(decisions), before.session_id
    )


def import_cache(home: Home) -> None:
    """Take over the buckets in cache.json, once, so that an upgrade from the earlier notifier repeats no notice."""
    folders = (home.path / "plugins" / NAME, Path(__file__).parents[2], home.data)
    path = next((folder / "cache.json" for folder in folders if (folder / "cache.json").is_file()), None)
    if path is None or home.store.note(_IMPORTED):
        return
    try:
        sessions = section(read_json(path, MAX_CACHE_BYTES)).get("sessions")
        if not isinstance(sessions, dict):
            raise Refusal(f'{path} has no "sessions" object')
    except Refusal as refusal:
        log.warning("Not importing the earlier notifier's state: %s", refusal)
        return
    unreadable = 0
    with home.store.writing():
        for key in sessions:
            entry = section(sessions, key)
            told, session_id = entry.get("last_notified_bucket"), str(entry.get("session_id") or "")
            if not told:
                continue
            if not (bucket := _bucket(told)) or _SURROGATE.search(key + session_id):
                unreadable += 1
            elif not conversations.get(home.store, key).updated_at:
                cycle = Cycle(session_id, basis="window", bucket=bucket)
                conversations.touch(home.store, key, session_id=session_id)
                set_cycle(home.store, key, cycle)
        home.store.set_note(_IMPORTED, str(path))
    if unreadable:
        log.warning("%s: unreadable entries: %d; a notice may repeat in those chats", path, unreadable)


def _bucket(value: object) -> int | None:
    try:
        percent = float(str(value))
    except ValueError:
        return None
    return int(percent) if 1 <= percent <= 100 else None
