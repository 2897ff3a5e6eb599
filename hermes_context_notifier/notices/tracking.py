"""Takes in a finished turn: stores its reading, and says what is now due."""

import dataclasses
import functools
import time
from dataclasses import dataclass, field

from .. import activity, ledger
from ..history import chain_of
from ..home import Home
from ..host import prompt_parts
from ..host.database import Database, Session
from ..host.limits import trims_early
from ..settings.configuration import Settings
from ..store import Store
from ..text.transcript import tokens
from ..usage import readings
from ..usage.gain import GATE
from ..usage.readings import Reading, StoredReading
from ..usage.weight import gain_of
from . import policy, state
from .policy import Cycle, Notice

_MOST_OVERESTIMATED = 4  # times; no tokenizer is that far below our estimate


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


Announcement = Notice | Compaction | CarriedOver


@dataclass
class Due:
    """What follows from a turn."""

    announcements: list[Announcement] = field(default_factory=list)
    handoff: bool = False
    new_bucket: bool = False
    compacted: bool = False


def track(home: Home, key: str, platform: str, reading: Reading, *, offers_only: bool, peak: int) -> Due:
    """Store a turn's last reading, and return what is due. `peak` is its largest count, before any compaction."""
    store, settings, due = home.store, home.settings(platform), Due()
    conversation = state.get(store, key)
    before = Cycle.load(conversation.cycle)
    with home.database() as database:
        mark, seen = database.compaction_mark(reading.session_id), readings.get(store, reading.session_id)
        session = database.session(reading.session_id)
        stamp = f"{mark} {session.rewinds if session else 0} {reading.model} {reading.limits.wall}"
        is_comparable = (before.session_id, before.stamp) == (reading.session_id, stamp)
        if session and _cannot_be_true(database, session, reading.used, seen.used if is_comparable else None):
            _record_no_count(store, reading, seen)
            return due
        cycle = policy.observe(before, reading, settings, stamp)
        due.compacted = bool(mark) and mark != conversation.compaction
        if due.compacted and trims_early(home.config):
            due.compacted = _fell_from_near_the_wall(max((peak, *before.recent[-1:])), reading)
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

        seen_before = due.compacted and before.recent and before.session_id in database.lineage(reading.session_id)
        announces = seen_before and mode != "mute" and not offers_only
        if announces:
            due.announcements.append(_compaction(store, database, mark, before, peak, reading))
        if notice := policy.notice_due(cycle, reading, settings, gain, time.time()):
            due.new_bucket = True
            if policy.is_wanted(notice, cycle, mode, settings) and (notice.offer or not offers_only):
                due.announcements.append(notice)
            else:
                cycle = dataclasses.replace(cycle, bucket=notice.bucket)
        threshold = policy.auto_threshold(conversation.auto, settings)
        if threshold and reading.share >= min(threshold, GATE) and state.allows_auto(store, reading.session_id):
            due.handoff = policy.auto_due(threshold, reading, gain())

    with store.writing():
        state.set_cycle(store, key, cycle)
        if offers != conversation.offers:
            state.note_offers(store, key, offers)
        if mark != conversation.compaction and not announces:
            state.set_compaction(store, key, mark)
        readings.record(store, reading, mark, overhead)
    return due


def mark_sent(store: Store, key: str, announcement: Announcement) -> None:
    """Record that the user has been told. Until then the announcement is due again after each turn."""
    if isinstance(announcement, Notice):
        state.set_cycle(store, key, announcement.once_sent)
        if announcement.offer:
            state.note_offers(store, key, "open")
        activity.record(store, key, announcement.reading.session_id, "notice", announcement.reading.used)
    elif isinstance(announcement, Compaction):
        state.set_compaction(store, key, announcement.mark)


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
    prompt = tokens(prompt_parts.system_prompt(database, session))
    return used * _MOST_OVERESTIMATED < prompt + database.live_tokens(session.id)


def _record_no_count(store: Store, reading: Reading, seen: StoredReading) -> None:
    """Keep the limits, and leave the size to be estimated."""
    if seen.overhead is None:
        readings.inherit(store, reading.session_id, reading)
    else:
        readings.record(store, dataclasses.replace(reading, used=0), seen.used_at, seen.overhead)


def _compaction(store: Store, database: Database, mark: str, before: Cycle, peak: int, reading: Reading) -> Compaction:
    decisions = ledger.current(store, chain_of(store, database, reading.session_id))
    live_rows = database.activity(reading.session_id).live_rows
    return Compaction(
        mark, max(peak, before.recent[-1]), reading.used, max(live_rows - 1, 0), len(decisions), before.session_id
    )
