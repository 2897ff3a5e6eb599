"""What a handoff would put in the child. Making a plan changes nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .. import history
from ..errors import Refusal
from ..history import Chain
from ..home import Home
from ..host.database import Database
from ..masking import mask
from ..memory import continuity, extraction, ledger
from ..transcript import Message, clip, tokens
from .carry import Carry, build_carry
from .titles import continuation_title
from .weight import Weight, carry_budget, weigh


@dataclass(frozen=True)
class Request:
    task: str = ""
    brief: str = ""
    title: str = ""
    marker: str | None = None
    workdir: str = ""
    platform: str = ""  # of the child; the parent's when empty
    reading_turns: int | None = None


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
    said = (message.role == "user" for message in history.messages(database, chain.parts[-1:]))
    if not parent or not (database.compaction_mark(parent) or any(said)):  # a compacted session is slow to read
        raise Refusal("nothing has been said in this session yet")
    return weigh(home, database, parent), chain


def make_plan(
    home: Home, database: Database, weight: Weight, chain: Chain, request: Request, messages: Iterable[Message]
) -> Plan:
    """`messages` are the whole chain's."""
    settings = home.settings(weight.session.platform)
    decisions, summary = ledger.current(home.store, chain), ledger.summary_of(home.store, chain.sessions)
    # Hermes gives the standing context to a first turn only, and the child has none.
    place = continuity.Place(weight.session.platform, None, False)
    standing = continuity.injection(home.locations, place, continuity.Limits(), exchanges=False, room=2000)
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
        raise Refusal(f"carry_budget leaves {budget} tokens, too few for any message")
    title = _title(database, weight.session.title or clip(tally.opening, 40), request)
    behind = settings.extract != "off" and extraction.is_behind(home, chain)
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
