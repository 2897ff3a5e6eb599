"""What the user is told after a handoff, or after undoing one."""

from ..carry.record import Carry
from ..commands import decisions
from ..commands.preview import Preview
from ..handoff.engine import Handoff, Undone
from ..ledger import Decision
from ..messages import Catalogue, Phrase, Quoted
from ..messages.numbers import size

_LATEST_DECISIONS = 3


def receipt(words: Catalogue, handoff: Handoff, *closing: Phrase | str, automatic: bool = False) -> str:
    """The receipt, whose last line is the front end's `closing` sentences."""
    child, plan, live = handoff.child, handoff.child.plan, handoff.live
    had = {"goal": live.goal, "loop": live.loop, "heartbeat": live.heartbeat}
    had |= {"approvals": "yes" * live.has_approvals, "yolo": "yes" * live.has_yolo}
    left = [Phrase(f"work.{kind}") for kind, present in had.items() if present and kind not in handoff.moved]
    went = _work(handoff.moved, child.open_todos)
    masked = words("receipt.masked", secrets=Phrase("count.secrets", count=plan.masked)) if plan.masked else ""
    is_shared = plan.weight.session.shared
    names = is_shared or bool(words.actor)
    latest = [decision_text(decision, 90, with_name=names) for decision in plan.decisions[-_LATEST_DECISIONS:]]
    lines = [
        words("receipt.title_automatic" if automatic else "receipt.title", title=Quoted(plan.title)),
        words("usage.size", before=size(plan.weight.reading.used), after=size(child.size)),
        f"{words('receipt.carried', things=_carried(plan.carry, is_shared))} {masked}".rstrip(),
        words("receipt.went_along", things=went) if went else "",
        words("receipt.left_behind", things=left) if left else "",
        words("receipt.read_in_full") if child.read_in_full else "",
        words("receipt.latest_decisions") if latest else "",
        *(words("common.bullet", text=text) for text in latest),
        words("receipt.ledger_behind") if plan.ledger_is_behind else "",
        words.render(handoff.warning or ""),
        "" if automatic else words.asked_by,
        " ".join(map(words.render, closing)),
    ]
    return "\n".join(filter(None, lines))


def preview(words: Catalogue, preview: Preview) -> str:
    """What the receipt would say, and what would be left."""
    masked = words("preview.masked", secrets=Phrase("count.secrets", count=preview.masked)) if preview.masked else ""
    going = _work(preview.goes_along, preview.open_todos)
    searchable = _counted(
        {
            "count.messages": preview.messages_left,
            "count.replies": preview.replies_left,
            "count.decisions": preview.decisions_left,
        }
    )
    searchable += [Phrase("preview.tool_output")] * bool(preview.tool_output)
    left = [*_work(preview.stays, 0), *searchable]
    lines = [
        words("preview.title", title=Quoted(preview.title)),
        words("usage.size", before=size(preview.size_before), after=size(preview.size_after)),
        f"{words('preview.carried', things=_carried(preview.carry, preview.is_shared))} {masked}".rstrip(),
        words("preview.goes_along", things=going) if going else "",
        words("preview.left", things=left) if left else "",
        words("preview.searchable") if searchable else "",
        words("receipt.ledger_behind") if preview.ledger_is_behind else "",
        words("preview.unchanged"),
    ]
    return "\n".join(filter(None, lines))


def undone(words: Catalogue, undone: Undone) -> str:
    came = _work(undone.moved, undone.open_todos)
    first = words("undo.done_with_title" if undone.title else "undo.done", title=Quoted(undone.title))
    first = f"{first} {words('undo.came_back', things=came)}" if came else first
    return f"{first}\n{words.asked_by}".rstrip()


def decision_text(decision: Decision, length: int, *, with_name: bool = False) -> Phrase | Quoted:
    text = decisions.shown(decision, length, with_name=with_name)
    return text if decision.confirmed else Phrase("common.unconfirmed", text=text)


def _work(moved: list[str], open_todos: int) -> list[Phrase]:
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
