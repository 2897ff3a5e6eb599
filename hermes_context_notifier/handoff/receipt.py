"""What the user is told after a handoff."""

from collections.abc import Callable

from ..messages.numbers import size
from ..notices.wording import count
from ..text.transcript import clip
from .engine import Handoff

_LATEST = 3


def receipt(handoff: Handoff, quote: Callable[[str], str], *, closing: str, automatic: bool = False) -> str:
    """`quote` makes people's words safe to show."""
    plan, carry = handoff.plan, handoff.plan.carry
    shown = carry.user_whole + carry.user_clipped
    yours = f"{shown} of your {carry.user_total} messages" if carry.user_omitted else f"your {count(shown, 'message')}"
    carried = [
        yours + (f" ({carry.user_clipped} clipped)" if carry.user_clipped else ""),
        f"{carry.assistant_carried} of {carry.assistant_total} replies" if carry.assistant_total else "",
        count(carry.decisions, "decision") if carry.decisions else "",
        count(carry.files, "file name") if carry.files else "",
    ]
    lines = [
        f"🔁 Handed off{' automatically' if automatic else ''}: {quote(plan.title)}",
        f"Size: {size(plan.weight.reading.used)} → about {size(handoff.size)}",
        f"Carried: {', '.join(filter(None, carried))}."
        + (f" Masked: {count(plan.masked, 'secret')}." if plan.masked else ""),
        "The new session has read the whole export." if handoff.read_in_full else "",
        "Latest decisions:" if plan.decisions else "",
        *(
            f"• {quote(clip(decision.wording, 90))}{'' if decision.confirmed else ' (unconfirmed)'}"
            for decision in plan.decisions[-_LATEST:]
        ),
        "Decisions from the latest messages are not extracted yet; they join a later turn."
        if plan.ledger_is_behind
        else "",
        handoff.warning,
        closing,
    ]
    return "\n".join(filter(None, lines))
