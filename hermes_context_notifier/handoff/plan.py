"""What a handoff would put in the child. Making a plan changes nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .. import continuity, history, ledger
from ..carry.record import Carry, build_carry
from ..core.errors import Refusal
from ..history import Chain
from ..home import Home
from ..host.database import Database
from ..host.work_state import LiveWork
from ..masking import mask
from ..text.transcript import Message, clip, tokens
from ..usage.weight import Weight, carry_budget, weigh
from .titles import continuation_title


@dataclass(frozen=True)
class Request:
    task: str = ""
    brief: str = ""
    title: str = ""
    marker: str | None = None
    workdir: str = ""
    platform: str = ""  # of the child; the parent's when empty
    reading_turns: int | None = None
    live: LiveWork = LiveWork()


@dataclass(frozen=True)
class Plan:
    weight: Weight
    title: str
    seed: str
    carry: Carry
    decisions: list[ledger.Decision]
    summary: str
    masked: int
    ledger_is_behind: bool

    @property
    def size(self) -> int:
        return self.weight.overhead + tokens(self.seed)


def measure(home: Home, database: Database, parent: str) -> tuple[Weight, Chain]:
    chain = history.chain_of(home.store, database, parent)
    said = (message.role == "user" for message in history.read(database, chain.parts[-1:]))
    if not parent or not (database.compaction_mark(parent) or any(said)):  # a compacted session is slow to read
        raise Refusal.of("nothing_said")
    return weigh(home, database, parent), chain


def make_plan(
    home: Home, database: Database, weight: Weight, chain: Chain, request: Request, messages: Iterable[Message]
) -> Plan:
    """`messages` are the whole chain's."""
    settings = home.settings(weight.session.platform)
    decisions, summary = ledger.current(home.store, chain), ledger.summary_of(home.store, chain.sessions)
    # Hermes gives the standing context to a first turn only, and the child has none.
    place = continuity.Place(weight.session.platform, None, False)
    standing = continuity.injection(
        continuity.locations_of(home), place, continuity.Retention(), exchanges=False, room=2000
    )
    standing = f"\n\n{standing}" if standing and settings.continuity else ""
    budget = carry_budget(weight.reading, settings) - tokens(standing)
    tally = _Tally()
    carry = build_carry(
        tally.count(messages),
        budget=budget,
        decisions=ledger.lines(decisions, min(ledger.PROMPT_BUDGET, budget // 3)),
        summary=summary,
        brief=mask(request.brief).text,
    )
    if not carry.entries[0]:
        raise Refusal.of("budget_too_small", tokens=budget)
    title = _title(database, weight.session.title or clip(tally.opening, 40), request)
    behind = settings.extract != "off" and ledger.is_behind(home, chain)
    return Plan(weight, title, carry.text + standing, carry, decisions, summary, tally.masked, behind)


class _Tally:
    masked = 0
    opening = ""

    def count(self, messages: Iterable[Message]) -> Iterator[Message]:
        for message in messages:
            if message.role in ("user", "assistant"):
                self.masked += message.masked
            if message.role == "user" and not self.opening:
                self.opening = " ".join(message.text[:200].split())
            yield message


def _title(database: Database, parent_title: str, request: Request) -> str:
    wanted = clip(" ".join(mask(request.title).text.split()), 100)
    if wanted and not database.title_is_taken(wanted):
        return wanted
    return continuation_title(wanted or parent_title, taken=database.title_is_taken, marker=request.marker)
