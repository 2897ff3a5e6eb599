"""Takes in a finished turn: stores its reading, and says what is now due."""

import dataclasses
import functools
import time
from dataclasses import dataclass, field

from .. import activity, ledger
from ..history import chain_of
from ..home import Home
from ..host.database import Database
from ..settings.configuration import Settings
from ..store import Store
from ..usage import readings
from ..usage.gain import GATE
from ..usage.readings import Reading
from ..usage.weight import gain_of
from . import policy, state
from .policy import Cycle, Notice


@dataclass(frozen=True)
class Compaction:
    """Hermes has compacted the session."""

    mark: str
    before: int
    after: int
    messages: int  # kept beside the summary
    decisions: int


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
    cycle = policy.observe(before, reading, settings)
    mode = conversation.mode if settings.notices else "mute"  # what is never sent must not stay due
    with home.database() as database:
        mark = database.compaction_mark(reading.session_id)
        overhead = readings.get(store, reading.session_id).overhead
        if overhead is None:
            overhead = max(0, reading.used - database.live_tokens(reading.session_id))
        overhead = min(overhead, reading.used)
        gain = functools.cache(lambda: gain_of(home, database, reading, overhead, settings))

        due.compacted = bool(mark) and mark != conversation.compaction
        seen_before = due.compacted and before.recent and before.session_id in database.lineage(reading.session_id)
        announces = seen_before and mode != "mute" and not offers_only
        if announces:
            due.announcements.append(_compaction(store, database, mark, max(peak, before.recent[-1]), reading))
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
        if mark != conversation.compaction and not announces:
            state.set_compaction(store, key, mark)
        readings.record(store, reading, mark, overhead)
    return due


def mark_sent(store: Store, key: str, announcement: Announcement) -> None:
    """Record that the user has been told. Until then the announcement is due again after each turn."""
    if isinstance(announcement, Notice):
        state.set_cycle(store, key, announcement.once_sent)
        activity.record(store, key, announcement.reading.session_id, "notice", announcement.reading.used)
    elif isinstance(announcement, Compaction):
        state.set_compaction(store, key, announcement.mark)


def under_pressure(reading: Reading, settings: Settings) -> bool:
    """Whether the session is full enough for its decisions and its search index to be worth keeping current."""
    return reading.share >= min(settings.start, GATE)


def _compaction(store: Store, database: Database, mark: str, before: int, reading: Reading) -> Compaction:
    decisions = ledger.current(store, chain_of(store, database, reading.session_id))
    live_rows = database.activity(reading.session_id).live_rows
    return Compaction(mark, before, reading.used, max(live_rows - 1, 0), len(decisions))
