"""How heavy a session is, and what a handoff would gain."""

from dataclasses import dataclass

from ..home import Home
from ..host import agent
from ..host.database import Database, Session
from ..notices.policy import Prospect, Reading
from ..settings import Settings
from ..store import SessionState

LIVE = "the live agent"
_COUNTED = "the provider's count"


@dataclass(frozen=True)
class Weight:
    session: Session
    reading: Reading
    prospect: Prospect
    overhead: int
    tokens_source: str
    limits_source: str

    @property
    def is_counted(self) -> bool:
        return self.tokens_source == _COUNTED


def carry_budget(reading: Reading, settings: Settings) -> int:
    return reading.limits.wall * settings.carry_budget // 100


def prospect_of(database: Database, state: SessionState, reading: Reading, settings: Settings) -> Prospect:
    budget = carry_budget(reading, settings)
    # A continued or compacted session has more behind it than its live rows show.
    has_past = state.previous or database.compaction_mark(state.id)
    carry = budget if has_past else min(budget, database.live_tokens(state.id))
    return Prospect((state.overhead or 0) + carry, database.activity(state.id), bool(state.topic_changed_at))


def weigh(home: Home, database: Database, session_id: str) -> Weight:
    """From what the live agent last reported, or else from the transcript and the configuration."""
    session, state = database.require(session_id), home.store.session(session_id)
    if state.wall and state.window:
        limits, limits_source = agent.Limits(state.window, state.wall, bool(state.compacts)), LIVE
    else:
        worked = agent.work_out(home.path, home.config, session)
        limits, limits_source = worked.limits, worked.window_source
    overhead = _overhead(home, state, session)
    if state.used and state.used_at == database.compaction_mark(session_id):
        used, tokens_source = state.used, _COUNTED
    else:
        used = database.live_tokens(session_id) + overhead
        learned = f"plus {overhead:,} of overhead learned from earlier turns"
        tokens_source = f"characters / 4, {learned if overhead else 'which leaves out the system prompt and tools'}"
    effort = state.effort or agent.effort_in(session.model_config.get("reasoning_config"))
    reading = Reading(session_id, used, limits, state.model or session.model, effort)
    state = SessionState(
        session_id, previous=state.previous, overhead=overhead, topic_changed_at=state.topic_changed_at
    )
    prospect = prospect_of(database, state, reading, home.settings(session.platform))
    return Weight(session, reading, prospect, overhead, tokens_source, limits_source)


def _overhead(home: Home, state: SessionState, session: Session) -> int:
    if state.overhead is not None:
        return state.overhead
    if state.previous and (inherited := home.store.session(state.previous).overhead) is not None:
        return inherited
    recent = home.store.rows(
        "SELECT overhead FROM sessions WHERE overhead IS NOT NULL AND model = ? ORDER BY rowid DESC LIMIT 9",
        session.model,
    )
    return int(sorted(row["overhead"] for row in recent)[len(recent) // 2]) if recent else 0
