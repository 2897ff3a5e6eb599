"""What the user is told after a handoff, or after undoing one."""

from ..handoff.engine import Handoff, Undone
from ..ledger import Decision
from ..messages import Catalogue, Phrase, Quoted
from ..messages.numbers import size
from ..text.transcript import clip

_LATEST_DECISIONS = 3


def receipt(words: Catalogue, handoff: Handoff, *closing: Phrase | str, automatic: bool = False) -> str:
    """The receipt, whose last line is the front end's `closing` sentences."""
    child, plan, live = handoff.child, handoff.child.plan, handoff.live
    had = {"goal": live.goal, "loop": live.loop, "heartbeat": live.heartbeat}
    had |= {"approvals": "yes" * live.has_approvals, "yolo": "yes" * live.has_yolo}
    left = [Phrase(f"work.{kind}") for kind, present in had.items() if present and kind not in handoff.moved]
    went = _work(handoff.moved, child.open_todos)
    masked = words("receipt.masked", secrets=Phrase("count.secrets", count=plan.masked)) if plan.masked else ""
    latest = [decision_text(decision, 90) for decision in plan.decisions[-_LATEST_DECISIONS:]]
    lines = [
        words("receipt.title_automatic" if automatic else "receipt.title", title=Quoted(plan.title)),
        words("usage.size", before=size(plan.weight.reading.used), after=size(child.size)),
        f"{words('receipt.carried', things=_carried(handoff))} {masked}".rstrip(),
        words("receipt.went_along", things=went) if went else "",
        words("receipt.left_behind", things=left) if left else "",
        words("receipt.read_in_full") if child.read_in_full else "",
        words("receipt.latest_decisions") if latest else "",
        *(words("common.bullet", text=text) for text in latest),
        words("receipt.ledger_behind") if plan.ledger_is_behind else "",
        words.render(handoff.warning or ""),
        " ".join(map(words.render, closing)),
    ]
    return "\n".join(filter(None, lines))


def undone(words: Catalogue, undone: Undone) -> str:
    came = _work(undone.moved, undone.open_todos)
    first = words("undo.done_with_title" if undone.title else "undo.done", title=Quoted(undone.title))
    return f"{first} {words('undo.came_back', things=came)}" if came else first


def decision_text(decision: Decision, length: int) -> Phrase | Quoted:
    text = Quoted(clip(decision.wording, length))
    return text if decision.confirmed else Phrase("common.unconfirmed", text=text)


def _work(moved: list[str], open_todos: int) -> list[Phrase]:
    return [Phrase(f"work.{kind}") for kind in moved] + [Phrase("count.todos", count=open_todos)] * bool(open_todos)


def _carried(handoff: Handoff) -> list[Phrase]:
    carry = handoff.child.plan.carry
    shown = carry.user_whole + carry.user_clipped
    yours = Phrase("receipt.your_messages", messages=Phrase("count.messages", count=shown))
    if carry.user_omitted:
        yours = Phrase("receipt.some_of_your_messages", shown=shown, total=carry.user_total)
    if carry.user_clipped:
        yours = Phrase("receipt.clipped", messages=yours, clipped=carry.user_clipped)
    replies = Phrase("receipt.replies", shown=carry.assistant_carried, total=carry.assistant_total)
    counted = {
        "count.decisions": carry.decisions,
        "count.file_names": carry.files,
        "count.commands": carry.commands,
        "count.errors": carry.errors,
    }
    return [yours, *[replies] * bool(carry.assistant_total), *(Phrase(key, count=n) for key, n in counted.items() if n)]
