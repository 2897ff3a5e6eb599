"""What a handoff would put in the child. Making a plan changes nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .. import continuity, history, ledger
from ..carry.record import Carry, build_carry
from ..carry.steps import describe
from ..carry.work import WorkState
from ..core.errors import Refusal
from ..history import Chain
from ..history.steps import Todo
from ..home import Home
from ..host.config import terminal_of
from ..host.database import Database
from ..host.messages import live_texts
from ..host.work_state import LiveWork
from ..masking import mask
from ..packets.session import SessionWork
from ..text.quoting import quote_tool
from ..text.transcript import Message, clip, most_tokens, prose_tokens, tokens
from ..usage.weight import Weight, carry_budget, weigh
from .titles import continuation_title

_CLOSE_ENOUGH = 1.15


@dataclass(frozen=True)
class Request:
    """What the one who asks for a handoff gives it."""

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
    """All that a handoff would put in the child, and what went into it."""

    weight: Weight
    title: str
    seed: str
    carry: Carry
    decisions: list[ledger.Decision]
    summary: str
    masked: int
    ledger_is_behind: bool
    todos: tuple[Todo, ...] = ()  # the whole list, for the child: as the host holds it, or else the transcript's
    density: float = 1.0  # the provider's tokens for each of our estimate's

    @property
    def size(self) -> int:
        """The child's first prompt in tokens, estimated."""
        return self.weight.overhead + round(tokens(self.seed) * self.density)

    @property
    def work(self) -> WorkState:
        """Where the work stands."""
        return self.carry.work

    @property
    def packet_work(self) -> SessionWork:
        """The same, as `session_packet` takes it."""
        work = self.work

        def todos(status: str) -> list[str]:
            return [todo["content"] for todo in work.todos if todo["status"] == status]

        return SessionWork(
            goal=work.goal,
            folder=work.folder or work.root,
            branch=work.branch,
            commit=work.commit,
            changed_files=list(work.changed),
            completed=[*todos("completed"), *(describe(step, work) for step in work.actions.values())],
            in_progress=todos("in_progress"),
            pending=todos("pending"),
            errors=[f"{describe(step, work)}\n{quote_tool(step.output)}" for step in work.errors],
            passing=[step.subject for step in work.checks.values() if not step.failed],
            failing=[step.subject for step in work.checks.values() if step.failed],
        )


def measure(home: Home, database: Database, parent: str) -> tuple[Weight, Chain]:
    """The session's weight and its chain. Refuses a session in which nothing has been said."""
    chain = history.chain_of(home.store, database, parent)
    said = (message.role == "user" for message in history.read(database, chain.parts[-1:]))
    if not parent or not (database.compaction_mark(parent) or any(said)):  # a compacted session is slow to read
        raise Refusal.of("nothing_said")
    return weigh(home, database, parent), chain


def make_plan(
    home: Home, database: Database, weight: Weight, chain: Chain, request: Request, messages: Iterable[Message]
) -> Plan:
    """Plan the handoff of `chain`, all of whose messages are `messages`."""
    settings = home.settings(weight.session.platform)
    decisions, summary = ledger.current(home.store, chain), ledger.summary(home.store, chain)
    # Hermes gives the standing context to a first turn only, and the child has none.
    place = continuity.Place(weight.session.platform, None, False)
    standing = continuity.injection(
        continuity.locations_of(home), place, continuity.Retention(), exchanges=False, room=2000
    )
    standing = f"\n\n{standing}" if standing and settings.continuity else ""
    density = _density(database, weight)
    budget = int(carry_budget(weight.reading, settings) / density) - tokens(standing)
    folder, is_local = terminal_of(home.config)
    tally = _Tally()
    carry = build_carry(
        tally.count(messages),
        budget=budget,
        decisions=ledger.lines(decisions, min(ledger.PROMPT_BUDGET, budget // 3)),
        summary=summary.text,
        summary_time=summary.made_at,
        brief=mask(request.brief).text,
        task=mask(request.task).text,
        live=request.live,
        folder=weight.session.workdir or folder,
        is_local=is_local,
    )
    if not carry.entries[0]:
        raise Refusal.of("budget_too_small", tokens=budget)
    title = _title(database, weight.session.title or clip(tally.opening, 40), request)
    behind = settings.extract != "off" and ledger.is_behind(home, chain)
    todos = carry.work.todos if request.live.todos is None else request.live.todos
    return Plan(
        weight, title, carry.text + standing, carry, decisions, summary.text, tally.masked, behind, todos, density
    )


def _density(database: Database, weight: Weight) -> float:
    """By how much the provider counts this session's text higher than we estimate it.

    Its count also holds images and reasoning, which no carry has. So it is believed only as far as a wasteful
    tokenizer would explain it, and not at all where even that falls far short.
    """
    counted = weight.reading.used - weight.overhead
    text = "".join(live_texts(database, weight.session.id)) if weight.is_counted else ""
    if counted <= prose_tokens(text) * _CLOSE_ENOUGH or counted <= (estimate := tokens(text)) * _CLOSE_ENOUGH:
        return 1.0
    most = most_tokens(text)
    return min(counted, most) / estimate if counted < 2 * most else 1.0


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
