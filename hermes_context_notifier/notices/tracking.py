"""Takes in a finished turn: stores its reading, and says what is now due."""

import dataclasses
import functools
import time
from dataclasses import dataclass, field

from ..handoff.weight import prospect_of
from ..history import chain_of
from ..home import Home
from ..host.database import Database
from ..memory import ledger
from ..settings import Settings
from . import policy, wording
from .policy import Cycle, Reading


@dataclass(frozen=True)
class Announcement:
    text: str
    once_sent: dict[str, str] = field(default_factory=dict)  # columns of the conversation


@dataclass
class Due:
    announcements: list[Announcement] = field(default_factory=list)
    handoff: bool = False
    new_bucket: bool = False
    compacted: bool = False


def track(home: Home, key: str, platform: str, reading: Reading, *, offer: str, offers_only: bool, peak: int) -> Due:
    """`peak` is the turn's largest count, from before any compaction in it."""
    settings, due = home.settings(platform), Due()
    conversation, state = home.store.conversation(key), home.store.session(reading.session_id)
    before = Cycle.load(conversation.cycle)
    cycle = policy.observe(before, reading, settings)
    changes = {}
    mode = conversation.mode if settings.notices else "mute"  # what is never sent must not stay due
    with home.database() as database:
        mark = database.compaction_mark(reading.session_id)
        overhead = state.overhead
        if overhead is None:
            overhead = max(0, reading.used - database.live_tokens(reading.session_id))
        state = dataclasses.replace(state, overhead=min(overhead, reading.used))
        prospect = functools.cache(lambda: prospect_of(database, state, reading, settings))

        if mark != conversation.compaction:
            due.compacted = bool(mark)
            line = _compaction_line(home, database, before, reading, peak) if mark else None
            if line and mode != "mute" and not offers_only:
                due.announcements.append(Announcement(line, {"compaction": mark}))
            else:
                changes["compaction"] = mark
        if notice := policy.notice_due(cycle, reading, settings, prospect, time.time()):
            due.new_bucket = True
            if policy.is_wanted(notice, cycle, mode, settings) and (notice.offer or not offers_only):
                text = wording.notice(notice, reading, settings.basis, offer)
                due.announcements.append(Announcement(text, {"cycle": notice.once_sent.dump()}))
            else:
                cycle = dataclasses.replace(cycle, bucket=notice.bucket)
        threshold = policy.auto_threshold(conversation.auto, settings)
        if threshold and not state.no_auto and reading.share >= min(threshold, policy.GATE):
            due.handoff = policy.auto_due(threshold, reading, prospect())

    with home.store.writing():
        home.store.update_conversation(key, cycle=cycle.dump(), **changes)
        home.store.update_session(
            reading.session_id,
            used=reading.used,
            used_at=mark,
            overhead=state.overhead,
            model=reading.model,
            effort=reading.effort,
            **dataclasses.asdict(reading.limits),
        )
    return due


def under_pressure(reading: Reading, settings: Settings) -> bool:
    return reading.share >= min(settings.start, policy.GATE)


def _compaction_line(home: Home, database: Database, before: Cycle, reading: Reading, peak: int) -> str | None:
    if not before.recent or before.session_id not in database.lineage(reading.session_id):
        return None  # it was compacted before we came to it
    decisions = ledger.current(home.store, chain_of(home.store, database, reading.session_id))
    live_rows = database.activity(reading.session_id).live_rows
    return wording.compacted(max((peak, *before.recent[-1:])), reading.used, live_rows, len(decisions))
