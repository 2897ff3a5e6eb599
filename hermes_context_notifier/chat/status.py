"""A session's status, for every front end.

What a handoff would carry and leave, for every front end.

Listing, adding and dropping a chain's decisions, for every front end.
"""

import dataclasses
import shlex
from dataclasses import dataclass

from ..base.messages import Phrase, Quoted, named
from ..base.text import clip
from ..carry.record import Carry
from ..handoff import live_work
from ..handoff.plan import Request, make_plan, measure
from ..host import config, work_state
from ..host.work_state import LiveWork
from ..memory import decisions, forgetting, progress
from ..memory.decisions import A_FILE, ASSISTANT, THE_USER, Decision
from ..state import history, sessions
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
    terminal_command: str = ""  # opens the session in a terminal; only for a direct message


def status_of(home: Home, session_id: str, key: str = "", platform: str = "") -> Status:
    """The status of a session. Its conversation and platform are looked up where they are not given."""
    store = home.store
    with home.database() as database:
        weight, chain = weigh(home, database, session_id), history.chain_of(store, database, session_id)
        contents = contents_of(home, database, weight)
    chosen = notices.state_of(store, key or sessions.get(store, session_id).conversation)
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
        costs=progress.costs(store, chain),
        notices=chosen.mode_under(settings) if settings.notices else "off",
        auto_at=policy.auto_threshold(chosen.auto, settings),
        contents=contents,
    )


def terminal_command(home: Home, session_id: str) -> str:
    """The command that opens the session in a terminal on the gateway's machine, whichever profile is active there.

    It is empty for a profile whose chats a multiplexing 0.19 keeps in the root's database, where no terminal looks.
    """
    if home.database_path.resolve().parent != home.path.resolve():
        return ""
    root = config.root_of(home.path)
    profile = home.path.name if root != home.path else "default" if (root / "profiles").is_dir() else ""
    return shlex.join(["hermes", *(("-p", profile) if profile else ()), "--resume", session_id])


@dataclass(frozen=True)
class Preview:
    """A handoff that has not happened. Sizes are in tokens, and all text is masked."""

    title: str
    size_before: int
    size_after: int  # estimated
    text: str  # what the new session would be given
    carry: Carry  # the counts of what goes, and of the totals
    masked: int  # secrets
    open_todos: int
    goes_along: list[str]  # of work_state.STANDING
    stays: list[str]  # of "approvals" and "yolo"
    messages_left: int  # users'
    replies_left: int
    decisions_left: int
    tool_output: int  # in the session now; only the lines that the work has used go
    ledger_is_behind: bool
    is_shared: bool  # several people write in the session


def preview_of(home: Home, session_id: str, live: LiveWork | None = None, platform: str = "") -> Preview:
    """Plan the session's handoff, and change nothing. Without `live`, the work is what the transcript shows."""
    live = live or LiveWork()
    with home.database() as database:
        weight, chain = measure(home, database, session_id)
        if live.todos is None and (handed := live_work.todos_to_restore(home.store, database, chain.parts[-1])):
            live = dataclasses.replace(live, todos=tuple(handed))
        request = Request(platform=platform, live=live)
        plan = make_plan(home, database, weight, chain, request, history.read(database, chain.parts))
        contents = contents_of(home, database, weight)
    carry = plan.carry
    return Preview(
        title=plan.title,
        size_before=weight.reading.used,
        size_after=plan.size,
        text=plan.seed,
        carry=carry,
        masked=plan.masked,
        open_todos=live_work.count_open(plan.todos),
        goes_along=[kind for kind in work_state.STANDING if getattr(live, kind)],
        stays=["approvals"] * live.has_approvals + ["yolo"] * live.has_yolo,
        messages_left=carry.user_omitted,
        replies_left=carry.assistant_total - carry.assistant_carried,
        decisions_left=len(plan.decisions) - carry.decisions,
        tool_output=contents.tool_output,
        ledger_is_behind=plan.ledger_is_behind,
        is_shared=weight.session.shared,
    )


@dataclass(frozen=True)
class DecisionList:
    """A chain's decisions, oldest first."""

    current: list[Decision]
    with_replaced: list[Decision]


def list_of(home: Home, session_id: str) -> DecisionList:
    """The decisions of the session's chain."""
    with home.database() as database:
        chain = history.chain_of(home.store, database, session_id)
    kept = [decision for decision in decisions.everything(home.store, chain) if not decision.forgotten]
    return DecisionList(decisions.current(home.store, chain), kept)


def remember(home: Home, session_id: str, key: str, text: str, who: str) -> Decision:
    """Add `text` as a decision by `who`."""
    chain = synced_chain(home, session_id)
    sessions.touch(home.store, session_id, key)
    decision = decisions.remember(home.store, chain, text, who)
    home.changes.note()
    return decision


def forget(home: Home, session_id: str, number: int) -> Decision:
    """Drop a decision, and return it as it was."""
    chain = synced_chain(home, session_id)
    decision = decisions.forget(home.store, chain, number)
    home.changes.note()
    return decision


def synced_chain(home: Home, session_id: str) -> history.Chain:
    """The session's chain, once the ledger has followed any `/branch`, `/retry` or `/undo`. It may write."""
    with home.database() as database:
        chain = history.chain_of(home.store, database, session_id)
        forgetting.follow(home, database, chain)
    return chain


def shown(decision: Decision, length: int = decisions.SENTENCE_LIMIT, *, with_name: bool) -> Phrase | Quoted:
    """A decision's words, and if wanted whose they are."""
    text = Quoted(clip(decision.sentence, length))
    has_name = with_name and decision.who not in ("", A_FILE, ASSISTANT, THE_USER)
    return Phrase("common.whose", text=text, name=named(decision.who)) if has_name else text
