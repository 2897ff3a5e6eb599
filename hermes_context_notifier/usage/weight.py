"""How heavy a session is, and what a handoff would gain."""

from dataclasses import dataclass, replace

from .. import ledger
from ..history import sessions
from ..home import Home
from ..host import agent
from ..host.database import Database, Session
from ..host.limits import Limits, derive_limits, in_gateway
from ..settings.configuration import Settings
from . import readings
from .gain import HandoffGain
from .readings import Reading

LIVE = "the live agent"
_COUNTED = "the provider's count"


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


def gain_of(home: Home, database: Database, reading: Reading, overhead: int, settings: Settings) -> HandoffGain:
    """What handing off the session of `reading` would gain."""
    session_id, budget = reading.session_id, carry_budget(reading, settings)
    # A continued or compacted session has more behind it than its live rows show.
    has_past = sessions.get(home.store, session_id).previous or database.compaction_mark(session_id)
    carry = budget if has_past else min(budget, database.live_tokens(session_id))
    return HandoffGain(overhead + carry, database.activity(session_id), ledger.topic_changed(home.store, session_id))


def weigh(home: Home, database: Database, session_id: str) -> Weight:
    """A session's weight, from what the live agent last reported, or else from its transcript and the settings."""
    session, seen = database.require(session_id), readings.get(home.store, session_id)
    if seen.wall and seen.window:
        limits, limits_source = Limits(seen.window, seen.wall, bool(seen.compacts)), LIVE
        limits = in_gateway(limits, home.config) if session.key else limits
    else:
        derived = derive_limits(home.path, home.config, session)
        limits, limits_source = derived.limits, derived.window_source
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


def _overhead(home: Home, seen: readings.StoredReading, session: Session) -> int:
    if seen.overhead is not None:
        return seen.overhead
    previous = sessions.get(home.store, session.id).previous
    if previous and (inherited := readings.get(home.store, previous).overhead) is not None:
        return inherited
    return readings.usual_overhead(home.store, session.model)
