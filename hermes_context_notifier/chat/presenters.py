"""Puts things into a reader's words: notices, receipts, and the answers to commands."""

from collections.abc import Iterable
from dataclasses import asdict

from ..base.messages import Catalogue, Phrase, Quoted, bar, named, size
from ..base.text import clip
from ..carry.record import Carry
from ..handoff.engine import Handoff, Undone
from ..handoff.journal import JournalEntry
from ..handoff.plan import Plan
from ..host.config import local_time
from ..host.work_state import STANDING, LiveWork
from ..memory.decisions import SENTENCE_LIMIT, Decision
from ..memory.evidence import ANSWERED, later_on_the_subject
from ..memory.search import Hit
from ..state import spending
from ..state.home import Home
from ..state.platforms import traits_for
from ..state.usage import Reading
from .notices import Announcement, CarriedOver, Compaction, LeftBehind
from .policy import Notice, emoji_of
from .status import Status

_LATEST_DECISIONS = 3
_MOST_LISTED = 60
_SOURCES = {"user": "👤", "overheard": "👤", "quotation": "📎", "assistant": "🤖"}


def for_chat(home: Home, platform: str, actor: str = "") -> Catalogue:
    """The words of a chat on `platform`. In a shared one, `actor` is who wrote the command."""
    return Catalogue(home.settings(platform).language or "en", traits_for(platform).quote, actor=actor)


def for_terminal(home: Home) -> Catalogue:
    """The words of `hermes chat`."""
    return Catalogue(home.settings("cli").language or "en", word="/carry")


def announcement(words: Catalogue, due: Announcement, offer: Phrase, *, says_how_to_mute: bool = False) -> str:
    """The text of `due`. `offer` says how to hand off here."""
    if isinstance(due, CarriedOver):
        return words("notice.carried_over", decisions=Phrase("count.decisions", count=due.decisions))
    if isinstance(due, LeftBehind):
        left = words("receipt.left_behind", things=Phrase("count.decisions", count=due.decisions))
        return f"📌 {left} {words('notice.how_to_keep')}"
    return _compaction(words, due) if isinstance(due, Compaction) else _notice(words, due, offer, says_how_to_mute)


def gauge_line(words: Catalogue, percent: int, reading: Reading, basis: str) -> str:
    model = " ".join(filter(None, (reading.model.rstrip("/").rpartition("/")[2], reading.effort)))
    figures = {"percent": percent, "used": size(reading.used), "limit": size(reading.limit(basis))}
    return words("usage.gauge_with_model" if model else "usage.gauge", emoji=emoji_of(percent), model=model, **figures)


def outlook(words: Catalogue, reading: Reading, turns_left: int | None) -> str:
    limits = reading.limits
    if reading.is_limited_by_messages:
        return words("usage.message_limit", limit=limits.messages, rows=reading.messages)
    return words(
        "usage.wall" if limits.compacts else "usage.limit",
        wall=size(limits.wall),
        window=Phrase("notice.window", window=size(limits.window)) if limits.window != limits.wall else "",
        forecast=Phrase("notice.forecast", turns=Phrase("count.turns", count=turns_left)) if turns_left else "",
    )


def _notice(words: Catalogue, due: Notice, offer: Phrase, says_how_to_mute: bool) -> str:
    first = gauge_line(words, due.bucket, due.reading, due.once_sent.basis)
    sentences = (
        outlook(words, due.reading, due.turns_left),
        words("notice.good_time", reasons=due.reasons) if due.reasons else "",
        words.render(offer) if due.offer else "",
        words("notice.how_to_mute") if says_how_to_mute and due.is_first_offer else "",
    )
    return f"{first}\n{' '.join(filter(None, sentences))}" if due.explains else first


def _compaction(words: Catalogue, due: Compaction) -> str:
    things = [Phrase("notice.a_summary"), Phrase("count.messages", count=due.messages)]
    things += [Phrase("count.decisions", count=due.decisions)] if due.decisions else []
    kept = Phrase("common.and", first=things[:-1], last=things[-1])
    key = "usage.compacted" if due.before > due.after else "usage.compacted_to"
    return words(key, before=size(due.before), after=size(due.after), kept=kept)


def receipt(words: Catalogue, handoff: Handoff, *closing: Phrase | str, automatic: bool = False) -> str:
    """The receipt, whose last line is the front end's `closing` sentences."""
    plan = handoff.plan
    left = [Phrase(f"work.{kind}") for kind in _live_kinds(plan.live) if kind not in handoff.moved]
    went = _work(handoff.moved, plan.open_todos)
    masked = words("receipt.masked", secrets=Phrase("count.secrets", count=plan.masked)) if plan.masked else ""
    is_shared = plan.weight.session.shared
    names = is_shared or bool(words.actor)
    latest = [_marked(decision, 90, with_name=names) for decision in plan.decisions[-_LATEST_DECISIONS:]]
    lines = [
        words("receipt.title_automatic" if automatic else "receipt.title", title=Quoted(plan.title)),
        words("usage.size", before=size(plan.weight.reading.used), after=size(handoff.size)),
        f"{words('receipt.carried', things=_carried(plan.carry, is_shared))} {masked}".rstrip(),
        words("receipt.went_along", things=went) if went else "",
        words("receipt.left_behind", things=left) if left else "",
        words("receipt.read_in_full") if handoff.read_in_full else "",
        words("receipt.latest_decisions") if latest else "",
        *(words("common.bullet", text=text) for text in latest),
        words("receipt.too_large") if plan.is_partial else "",
        words.render(handoff.warning or ""),
        "" if automatic else words.asked_by,
        " ".join(map(words.render, closing)),
    ]
    return "\n".join(filter(None, lines))


def preview_text(words: Catalogue, plan: Plan, tool_output: int) -> str:
    """What the receipt would say, and what would be left of a session that holds `tool_output` tokens of that."""
    carry, kinds = plan.carry, _live_kinds(plan.live)
    masked = words("preview.masked", secrets=Phrase("count.secrets", count=plan.masked)) if plan.masked else ""
    going = _work([kind for kind in kinds if kind in STANDING], plan.open_todos)
    searchable = _counted(
        {
            "count.messages": carry.user_omitted,
            "count.replies": carry.assistant_total - carry.assistant_carried,
            "count.decisions": len(plan.decisions) - carry.decisions,
        }
    )
    searchable += [Phrase("preview.tool_output")] * bool(tool_output)
    left = [*_work([kind for kind in kinds if kind not in STANDING], 0), *searchable]
    lines = [
        words("preview.title", title=Quoted(plan.title)),
        words("usage.size", before=size(plan.weight.reading.used), after=size(plan.size)),
        f"{words('preview.carried', things=_carried(carry, plan.weight.session.shared))} {masked}".rstrip(),
        words("preview.goes_along", things=going) if going else "",
        words("preview.left", things=left) if left else "",
        words("preview.searchable") if searchable else "",
        words("receipt.too_large") if plan.is_partial else "",
        words("preview.unchanged"),
    ]
    return "\n".join(filter(None, lines))


def origin_text(words: Catalogue, entry: JournalEntry) -> str:
    """What the chat that a fork came from is told."""
    details = entry.details
    if entry.fork == "thread":
        return f"{words('fork.thread_opened')}\n{words.asked_by}".rstrip()
    went = _work(details.get("moved", ()), details.get("todos", 0))
    given = words("fork.given", name=named(details["taker"]), platform=details["platform"].title())
    return f"{given} {words('receipt.went_along', things=went)}" if went else given


def undone_text(words: Catalogue, undone: Undone) -> str:
    came = _work(undone.moved, undone.open_todos)
    first = words("undo.done_with_title" if undone.title else "undo.done", title=Quoted(undone.title))
    first = f"{first} {words('undo.came_back', things=came)}" if came else first
    return f"{first}\n{words.asked_by}".rstrip()


def _live_kinds(live: LiveWork) -> list[str]:
    standing = [kind for kind in STANDING if getattr(live, kind)]
    return standing + ["approvals"] * live.has_approvals + ["yolo"] * live.has_yolo


def _work(moved: Iterable[str], open_todos: int) -> list[Phrase]:
    return [Phrase(f"work.{kind}") for kind in moved] + [Phrase("count.todos", count=open_todos)] * bool(open_todos)


def _carried(carry: Carry, is_shared: bool) -> list[Phrase]:
    shown = carry.user_whole + carry.user_clipped
    yours = Phrase("count.messages" if is_shared else "receipt.your_messages", count=shown)
    if carry.user_omitted:
        key = "receipt.some_messages" if is_shared else "receipt.some_of_your_messages"
        yours = Phrase(key, shown=shown, total=carry.user_total)
    if carry.user_clipped:
        yours = Phrase("receipt.clipped", messages=yours, clipped=carry.user_clipped)
    replies = Phrase("receipt.replies", shown=carry.assistant_carried, total=carry.assistant_total)
    counted = {
        "count.decisions": carry.decisions,
        "count.file_names": carry.files,
        "count.commands": carry.commands,
        "count.errors": carry.errors,
    }
    return [yours, *[replies] * bool(carry.assistant_total), *_counted(counted)]


def _counted(counts: dict[str, int]) -> list[Phrase]:
    return [Phrase(key, count=count) for key, count in counts.items() if count]


def wording(decision: Decision, length: int = SENTENCE_LIMIT, *, with_name: bool) -> Phrase | Quoted:
    """A decision's words, and if wanted whose they are."""
    proposal, arrow, answer = decision.sentence.partition(
        f'{ANSWERED}"'
    )  # without its answer, a no would read as a yes
    text = Quoted(clip(proposal, length) + arrow + answer)
    return Phrase("common.whose", text=text, name=named(decision.who)) if with_name and decision.has_name else text


def _marked(decision: Decision, length: int, *, with_name: bool, later: int | None = None) -> Phrase | Quoted:
    text = wording(decision, length, with_name=with_name)
    text = Phrase("decisions.see_later", text=text, number=later) if later else text
    return text if decision.confirmed else Phrase("common.unconfirmed", text=text)


def decisions_text(words: Catalogue, decisions: list[Decision]) -> str:
    if not decisions:
        return words("decisions.none")
    heading = "decisions.heading_latest" if len(decisions) > _MOST_LISTED else "decisions.heading"
    numbered = {each.number: each for each in decisions}
    pairs = ((numbered[old], numbered[new]) for old, new in later_on_the_subject(decisions).items())
    later = {old.number: new.number for old, new in pairs if not old.is_by_another(new.who, new.who_id)}
    lines = [
        words(heading, decisions=Phrase("count.decisions", count=len(decisions)), shown=_MOST_LISTED),
        *(
            words(
                "decisions.line",
                number=each.number,
                text=_marked(each, SENTENCE_LIMIT, with_name=bool(words.actor), later=later.get(each.number)),
            )
            for each in decisions[-_MOST_LISTED:]
        ),
        words("decisions.footer"),
    ]
    return "\n".join(lines)


def passages_text(words: Catalogue, hits: list[Hit]) -> str:
    """A line for each passage: when, whose, and its words."""
    lines = []
    for hit in hits:
        said, when = hit.document, local_time(hit.document.timestamp, "%Y-%m-%d %H:%M")
        parts = (
            when,
            _SOURCES.get(said.source, "🔧"),
            said.name and named(said.name),
            Quoted(" ".join(hit.text.split())),
        )
        lines.append(words("common.bullet", text=" ".join(words.render(part) for part in parts if part)))
    return "\n".join(lines) or words("search.nothing")


def at_cap(cap: int, needs: int) -> Phrase:
    """Why a call of `needs` tokens waits."""
    return Phrase("status.extraction_over_cap" if needs > cap else "status.extraction_at_cap", cap=cap, needs=needs)


def _spent(spent: spending.Spent) -> Phrase:
    chat, extraction = spending.shown(spent["chat"]), spending.shown(spent["extraction"])
    return Phrase("status.bill", chat=chat, added=size(spent["added_tokens"]), extraction=extraction)


def status_text(words: Catalogue, status: Status, *, in_terminal: bool = False, resume: str = "") -> str:
    """`resume` is the command that opens the session in a terminal, if it is to be shown."""
    reading, costs = status.weight.reading, status.costs
    extraction = [
        words("status.extraction", calls=Phrase("count.calls", count=costs.calls), tokens=size(costs.tokens)),
        words("status.extraction_failing") if costs.failing else "",
        words("status.extraction_skipped", count=costs.skipped) if costs.skipped else "",
        words("status.extraction_waiting") if costs.waiting and status.cap is None else "",
        "" if status.cap is None else words.render(at_cap(status.cap, costs.needs)),
    ]
    today = status.days.get(spending.today())
    auto = Phrase("status.auto_at", percent=status.auto_at) if status.auto_at else Phrase("status.off")
    back = words("status.back_from_terminal", command=f"`/resume {status.weight.session.id}`")
    lines = (
        gauge_line(words, int(reading.share), reading, "wall"),
        bar(reading.share) if status.weight.is_counted else words("status.estimate", bar=bar(reading.share)),
        outlook(words, reading, status.turns_left),
        words("usage.growth", tokens=size(status.growth)) if status.growth else "",
        words("usage.contents", **{part: size(tokens) for part, tokens in asdict(status.contents).items()}),
        words("usage.verdict", verdict=Phrase(f"verdict.{status.verdict.name.lower()}"), reasons=status.reasons),
        words(
            "status.chain", number=status.place_in_chain, decisions=Phrase("count.decisions", count=status.decisions)
        ),
        " ".join(filter(None, extraction)),
        words("status.spent_in_all", spent=_spent(status.spent)),
        words("status.spent_today", spent=_spent(today)) if today and today != status.spent else "",
        f"{words('status.in_terminal', command=f'`{resume}`')} {back}" if resume else "",
        "" if in_terminal else words("status.choices", notices=Phrase(f"status.{status.notices}"), auto=auto),
    )
    return "\n".join(filter(None, lines))
