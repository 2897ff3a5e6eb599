"""A session's status, and changes to its decisions, for the chat, the command line and the dashboard."""

import shlex
from dataclasses import dataclass

from ..base.errors import Refusal
from ..base.messages import Phrase
from ..carry.record import as_markdown
from ..handoff import plan
from ..host import config
from ..memory import decisions, digests, forgetting, progress
from ..memory.decisions import Decision
from ..state import history, sessions, spending
from ..state.home import Home
from ..state.usage import Contents, Verdict, Weight, contents_of, verdict, weigh
from . import notices, policy
from .policy import Cycle


@dataclass(frozen=True)
class Status:
    """How full a session is, what to do about it, and what its conversation has chosen."""

    weight: Weight
    verdict: Verdict
    reasons: list[Phrase]
    growth: int | None  # tokens a turn
    turns_left: int | None
    place_in_chain: int
    decisions: int
    costs: progress.Costs
    notices: str  # "on", "quiet", "mute", or "off" by the settings
    auto_at: int | None
    contents: Contents
    chain: history.Chain
    spent: spending.Spent  # by the whole conversation
    days: dict[str, spending.Spent]
    cap: int | None  # `daily_tokens`, if it holds up this chain's extraction


def status_of(home: Home, session_id: str, key: str = "", platform: str = "") -> Status:
    """The status of a session. Its conversation and platform are looked up where they are not given."""
    store = home.store
    key = key or sessions.get(store, session_id).conversation
    with home.database() as database:
        weight, chain = weigh(home, database, session_id), forgetting.synced_chain(home, database, session_id)
        contents = contents_of(home, database, weight)
        spent = spending.of_conversation(store, database, key, session_id)
    chosen, costs = notices.state_of(store, key), progress.costs(store, chain)
    settings, reading = home.settings(platform or weight.session.platform), weight.reading
    cycle = Cycle.load(chosen.cycle)
    cycle = cycle if cycle.session_id == session_id else Cycle()
    return Status(
        weight,
        *verdict(reading, weight.gain),
        growth=cycle.growth,
        turns_left=cycle.turns_left(reading.used, reading.limits.wall),
        place_in_chain=len(chain.parts),
        decisions=len(decisions.current(store, chain)),
        costs=costs,
        notices=chosen.mode_under(settings) if settings.notices else "off",
        auto_at=policy.auto_threshold(chosen.auto, settings),
        contents=contents,
        chain=chain,
        spent=spent,
        days=spending.days_of_conversation(store, key, session_id),
        cap=home.settings("").daily_tokens if costs.needs > spending.left_today(home) else None,
    )


def brief(home: Home, session_id: str, request: plan.Request) -> str:
    """The chain's carry as a Markdown document. Nothing is written."""
    with home.database() as database:
        chain = forgetting.synced_chain(home, database, session_id)
        if len(chain.parts) == 1:
            plan.require_words(database, chain)
        planned = plan.make_plan(home, database, weigh(home, database, session_id), chain, request)
    return as_markdown(planned.carry, planned.title)


def terminal_command(home: Home, session_id: str) -> str:
    """The command that opens the session in a terminal on the gateway's machine, whichever profile is active there.

    It is empty for a profile whose chats a multiplexing 0.19 keeps in the root's database, where no terminal looks.
    """
    if home.database_path.resolve().parent != home.path.resolve():
        return ""
    root = config.root_of(home.path)
    profile = home.path.name if root != home.path else "default" if (root / "profiles").is_dir() else ""
    return shlex.join(["hermes", *(("-p", profile) if profile else ()), "--resume", session_id])


def remember(home: Home, session_id: str, key: str, text: str, who: str, who_id: str = "") -> Decision:
    """Add `text` as a decision by `who`."""
    chain = synced_chain(home, session_id)
    sessions.touch(home.store, session_id, key)
    with home.database() as database:
        forgetting.note_seen(home.store, database, session_id)
    decision = decisions.remember(
        home.store, chain, history.secrets_at(home, session_id).mask(text, question="").text, who, who_id
    )
    home.changes.note()
    return decision


def forget(home: Home, session_id: str, number: int) -> Decision:
    """Drop a decision, and return it as it was."""
    chain = synced_chain(home, session_id)
    for later in sorted(sessions.descending(home.store, chain.own.sessions) - set(chain.sessions)):
        if sessions.get(home.store, later).began == "fork":  # that chat has dropped nothing
            digests.copy_borrowed(home.store, synced_chain(home, later))
    decision = decisions.forget(home.store, chain, number)
    home.changes.note()
    return decision


def left_behind(home: Home, session_id: str) -> list[Decision]:
    """The decisions that were in force before the `/new` that began this chat's chain, until they are kept."""
    replaced = sessions.get(home.store, synced_chain(home, session_id).own.root).replaced
    return decisions.current(home.store, synced_chain(home, replaced)) if replaced else []


def keep(home: Home, session_id: str) -> int:
    """Bring along what `/new` left behind, once, and return how many decisions that was."""
    store, chain, left = home.store, synced_chain(home, session_id).own, left_behind(home, session_id)
    with store.writing():
        if not (left and sessions.get(store, chain.root).replaced):
            raise Refusal.of("nothing_to_keep")
        sessions.set_replaced(store, chain.root, None)
        count = decisions.bring(store, chain, left)
    home.changes.note()
    return count


def synced_chain(home: Home, session_id: str) -> history.Chain:
    """The session's chain, once the ledger has followed any `/branch`, `/retry` or `/undo`. It may write."""
    with home.database() as database:
        return forgetting.synced_chain(home, database, session_id)
