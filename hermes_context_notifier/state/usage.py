"""How full a session is: the provider's counts, what they are spent on, and what a handoff would gain."""

import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum

from ..base.messages import Phrase
from ..base.text import tokens
from ..host import agent
from ..host.database import Activity, Database, Session, live_parts, system_prompt
from ..host.limits import Limits, derive_limits, in_gateway
from . import sessions
from .home import Home
from .settings import Settings
from .store import Store, Table

GATE = 62  # percent of the wall below which a handoff is never offered
URGENT = 85
WORTH_FREEING = 10  # percent of the wall
LIVE = "the live agent"
_COUNTED = "the provider's count"


@dataclass(frozen=True, slots=True)
class Reading:
    """The provider's count for the last request of a user's turn."""

    session_id: str
    used: int
    limits: Limits
    model: str = ""
    effort: str = ""
    messages: int = 0  # in the prompt

    @property
    def is_limited_by_messages(self) -> bool:
        """Whether the session is nearer to the gateway's limit on messages than to the wall."""
        return 0 < self.used * self.limits.messages < self.messages * self.limits.wall

    @property
    def share(self) -> float:
        """Percent of the way to the next compaction."""
        return 100 * self.used / self.limit("wall")

    def limit(self, basis: str) -> int:
        """What `used` is measured against. Under a limit on messages, that is the likely size on reaching it."""
        if self.is_limited_by_messages:
            return max(1, self.used * self.limits.messages // self.messages)
        return self.limits.window if basis == "window" else self.limits.wall


@dataclass(frozen=True)
class StoredReading:
    """What was last seen of a session's size. None means that it has not been seen."""

    session_id: str
    used: int | None = None
    used_at: str = ""  # the compaction mark under which it was taken
    overhead: int | None = None  # what a request costs before any message
    window: int | None = None
    wall: int | None = None
    compacts: int = 1
    model: str = ""
    effort: str = ""


_READINGS = Table("usage_readings", StoredReading)
stored_reading = _READINGS.get


def stored_readings(store: Store, session_ids: Collection[str]) -> dict[str, StoredReading]:
    """The rows that these sessions have."""
    rows = _READINGS.select(store, "session_id IN (SELECT value FROM json_each(?))", json.dumps([*session_ids]))
    return {row.session_id: row for row in rows}


def record(store: Store, reading: Reading, mark: str, overhead: int) -> None:
    """Store a turn's reading, taken under the compaction mark `mark`."""
    row = replace(_settings_of(reading, reading.session_id), used=reading.used, used_at=mark, overhead=overhead)
    _put(store, row)


def inherit(store: Store, child: str, parent: Reading) -> None:
    """Give a continuation its parent's model and limits, until it has a reading of its own."""
    _put(store, _settings_of(parent, child))


def usual_overhead(store: Store, model: str) -> int:
    """The median overhead of the last sessions on `model`; zero if there were none."""
    recent = _READINGS.select(store, "overhead IS NOT NULL AND model = ? ORDER BY rowid DESC LIMIT 9", model)
    return sorted(row.overhead or 0 for row in recent)[len(recent) // 2] if recent else 0


def _settings_of(reading: Reading, session_id: str) -> StoredReading:
    window, wall, compacts = reading.limits.window, reading.limits.wall, reading.limits.compacts
    return StoredReading(session_id, None, "", None, window, wall, compacts, reading.model, reading.effort)


def _put(store: Store, row: StoredReading) -> None:
    with store.writing():
        sessions.touch(store, row.session_id)
        _READINGS.put(store, row)


@dataclass(frozen=True)
class HandoffGain:
    """What a handoff would gain."""

    after: int  # the continuation's likely size
    activity: Activity
    topic_changed: bool

    def is_worthwhile(self, reading: Reading) -> bool:
        return reading.share >= GATE and self.frees_enough(reading)

    def frees_enough(self, reading: Reading) -> bool:
        freed = 100 * (reading.used - self.after)
        return reading.is_limited_by_messages or freed >= WORTH_FREEING * reading.limits.wall

    @property
    def reasons(self) -> list[Phrase]:
        """Why it is urgent, beyond the size."""
        rows, calls, seconds = self.activity.live_rows, self.activity.tool_calls, self.activity.active_seconds
        signals = (
            (self.topic_changed, Phrase("verdict.topic_changed")),
            (rows > 400, Phrase("verdict.messages", count=rows)),
            (calls > 250, Phrase("verdict.tool_calls", count=calls)),
            (seconds > 4 * 3600, Phrase("verdict.hours", count=int(seconds // 3600))),
        )
        return [reason for present, reason in signals if present]


class Verdict(StrEnum):
    """What to do with a session. The values are released, in the command line's JSON."""

    STAY = "STAY HERE"
    SOON = "HAND OFF SOON"
    NOW = "HAND OFF NOW"


def verdict(reading: Reading, gain: HandoffGain) -> tuple[Verdict, list[Phrase]]:
    """What to do, and why."""
    if reading.share < GATE:
        return Verdict.STAY, [Phrase("verdict.below_gate", percent=GATE)]
    if not gain.frees_enough(reading):
        return Verdict.STAY, [Phrase("verdict.frees_little")]
    reasons = [Phrase("verdict.share", percent=int(reading.share)), *gain.reasons]
    return Verdict.NOW if reading.share >= URGENT or gain.reasons else Verdict.SOON, reasons


@dataclass(frozen=True)
class Weight:
    """How full a session is, and where the figures come from."""

    session: Session
    reading: Reading
    gain: HandoffGain
    overhead: int
    tokens_source: str
    limits_source: str

    @property
    def is_counted(self) -> bool:
        return self.tokens_source == _COUNTED


def carry_budget(reading: Reading, settings: Settings) -> int:
    """The most tokens that a continuation may be seeded with."""
    return reading.limits.wall * settings.carry_budget // 100


def _topic_changed(store: Store, session_id: str) -> bool:
    """Whether the extracting model found that the session's newest messages have left the earlier subject."""
    return bool(store.rows("SELECT 1 FROM ledger_progress WHERE session_id = ? AND topic_changed_at", session_id))


def gain_of(home: Home, database: Database, reading: Reading, overhead: int, settings: Settings) -> HandoffGain:
    """What handing off the session of `reading` would gain."""
    session_id, budget = reading.session_id, carry_budget(reading, settings)
    # A continued or compacted session has more behind it than its live rows show.
    has_past = sessions.get(home.store, session_id).previous or database.compaction_mark(session_id)
    carry = budget if has_past else min(budget, database.live_tokens(session_id))
    return HandoffGain(overhead + carry, database.activity(session_id), _topic_changed(home.store, session_id))


def weigh(home: Home, database: Database, session_id: str) -> Weight:
    """A session's weight, from what the live agent last reported, or else from its transcript and the settings."""
    session, seen = database.require(session_id), stored_reading(home.store, session_id)
    if seen.wall and seen.window:
        limits, limits_source = Limits(seen.window, seen.wall, bool(seen.compacts)), LIVE
        limits = in_gateway(limits, home.config) if session.key else limits
    else:
        limits, limits_source = derive_limits(home.path, home.config, session)
    overhead = _overhead(home, seen, session)
    if seen.used and seen.used_at == database.compaction_mark(session_id):
        used, tokens_source = seen.used, _COUNTED
    else:
        used = database.live_tokens(session_id) + overhead
        learned = f"plus {overhead:,} of overhead learned from earlier turns"
        tokens_source = f"characters / 4, {learned if overhead else 'which leaves out the system prompt and tools'}"
    effort = seen.effort or agent.effort_in(session.model_config.get("reasoning_config"))
    reading = Reading(session_id, used, limits, seen.model or session.model, effort)
    gain = gain_of(home, database, reading, overhead, home.settings(session.platform))
    reading = replace(reading, messages=gain.activity.live_rows)
    return Weight(session, reading, gain, overhead, tokens_source, limits_source)


def _overhead(home: Home, seen: StoredReading, session: Session) -> int:
    if seen.overhead is not None:
        return seen.overhead
    previous = sessions.get(home.store, session.id).previous
    if previous and (inherited := stored_reading(home.store, previous).overhead) is not None:
        return inherited
    return usual_overhead(home.store, session.model)


@dataclass(frozen=True)
class Contents:
    """A reading's tokens by what they are spent on. The parts are estimates, and add up to the reading."""

    system_prompt: int
    tools: int  # their definitions
    conversation: int
    tool_output: int  # with the calls that asked for it


def contents_of(home: Home, database: Database, weight: Weight) -> Contents:
    """Divide the reading of `weight`, from the databases alone.

    Hermes stores no tool definitions, so they are what the system prompt leaves of a request's overhead.
    """
    used, prompt = weight.reading.used, tokens(system_prompt(database, weight.session))
    said = output = 0
    for words, of_tools in live_parts(database, weight.session.id):
        said, output = said + tokens(words), output + tokens(of_tools)
    overhead = min(weight.overhead, used) if said + output else used
    if weight.is_counted and prompt:  # the provider counted it, even where no overhead was learned
        overhead = max(overhead, min(prompt, used * prompt // (prompt + said + output)))
    prompt, messages = min(prompt, overhead), used - overhead
    output = messages * output // max(said + output, 1)
    return Contents(prompt, overhead - prompt, messages - output, output)
