"""Takes in a finished turn: stores its reading, and says what is now due."""

import dataclasses
import functools
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from .. import ledger
from ..history import chain_of
from ..home import Home
from ..host.database import Database
from ..settings.configuration import Settings
from ..usage import readings
from ..usage.gain import GATE
from ..usage.readings import Reading
from ..usage.weight import gain_of
from . import policy, state, wording
from .policy import Cycle


@dataclass(frozen=True)
class Announcement:
    text: str
    once_sent: Callable[[], None] = lambda: None


@dataclass
class Due:
    announcements: list[Announcement] = field(default_factory=list)
    handoff: bool = False
    new_bucket: bool = False
    compacted: bool = False


def track(home: Home, key: str, platform: str, reading: Reading, *, offer: str, offers_only: bool, peak: int) -> Due:
    """`peak` is the turn's largest count, from before any compaction in it."""
    settings, due = home.settings(platform), Due()
    conversation = state.get(home.store, key)
    before = Cycle.load(conversation.cycle)
    cycle = policy.observe(before, reading, settings)
    told_mark = None
    mode = conversation.mode if settings.notices else "mute"  # what is never sent must not stay due
    with home.database() as database:
        mark = database.compaction_mark(reading.session_id)
        overhead = readings.get(home.store, reading.session_id).overhead
        if overhead is None:
            overhead = max(0, reading.used - database.live_tokens(reading.session_id))
        overhead = min(overhead, reading.used)
        prospect = functools.cache(lambda: gain_of(home, database, reading, overhead, settings))

        if mark != conversation.compaction:
            due.compacted = bool(mark)
            line = _compaction_line(home, database, before, reading, peak) if mark else None
            if line and mode != "mute" and not offers_only:
                due.announcements.append(Announcement(line, lambda: state.set_compaction(home.store, key, mark)))
            else:
                told_mark = mark
        if notice := policy.notice_due(cycle, reading, settings, prospect, time.time()):
            due.new_bucket = True
            if policy.is_wanted(notice, cycle, mode, settings) and (notice.offer or not offers_only):
                text = wording.notice(notice, reading, settings.basis, offer)
                due.announcements.append(
                    Announcement(text, functools.partial(state.set_cycle, home.store, key, notice.once_sent))
                )
            else:
                cycle = dataclasses.replace(cycle, bucket=notice.bucket)
        threshold = policy.auto_threshold(conversation.auto, settings)
        if threshold and state.allows_auto(home.store, reading.session_id) and reading.share >= min(threshold, GATE):
            due.handoff = policy.auto_due(threshold, reading, prospect())

    with home.store.writing():
        state.set_cycle(home.store, key, cycle)
        if told_mark is not None:
            state.set_compaction(home.store, key, told_mark)
        readings.record(home.store, reading, mark, overhead)
    return due


def under_pressure(reading: Reading, settings: Settings) -> bool:
    return reading.share >= min(settings.start, GATE)


def _compaction_line(home: Home, database: Database, before: Cycle, reading: Reading, peak: int) -> str | None:
    if not before.recent or before.session_id not in database.lineage(reading.session_id):
        return None  # it was compacted before we came to it
    decisions = ledger.current(home.store, chain_of(home.store, database, reading.session_id))
    live_rows = database.activity(reading.session_id).live_rows
    return wording.compacted(max((peak, *before.recent[-1:])), reading.used, live_rows, len(decisions))
