"""The words of a notice. history.without_gauges must recognise each line that has a figure."""

from ..host.agent import Limits
from ..messages.numbers import size
from ..usage.readings import Reading
from .policy import Notice, emoji_of

OFFER_IN_CHAT = 'Reply "handoff" to continue in a fresh session.'
OFFER_WITH_MENTION = f"{OFFER_IN_CHAT} Mention me when you do."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def bar(share: float, width: int = 10, full: str = "▰", empty: str = "▱") -> str:
    filled = min(width, round(share * width / 100))
    return full * filled + empty * (width - filled)


def gauge(percent: int, reading: Reading, basis: str) -> str:
    model = " ".join(filter(None, (reading.model.rstrip("/").rpartition("/")[2], reading.effort)))
    figures = f"{emoji_of(percent)} Context: {percent}% ({size(reading.used)}/{size(reading.limit(basis))})"
    return f"{figures}, {model}" if model else figures


def outlook(limits: Limits, turns_left: int | None) -> str:
    wall = f"Hermes compacts at {size(limits.wall)}" if limits.compacts else f"The model's limit is {size(limits.wall)}"
    window = f" (window {size(limits.window)})" if limits.window != limits.wall else ""
    return wall + window + (f", in about {count(turns_left, 'turn')}." if turns_left else ".")


def notice(due: Notice, reading: Reading, basis: str, offer: str) -> str:
    first = gauge(due.bucket, reading, basis)
    if not due.explains:
        return first
    urgency = f"Now is a good time: {', '.join(due.reasons)}." if due.reasons else ""
    sentences = (outlook(reading.limits, due.turns_left), urgency, offer if due.offer else "")
    return f"{first}\n{' '.join(filter(None, sentences))}"


def compacted(before: int | None, after: int, live_rows: int, decisions: int) -> str:
    sizes = f"{size(before)} → {size(after)}" if before and before > after else f"now {size(after)}"
    kept = [
        "a summary",
        count(max(live_rows - 1, 0), "message"),
        *([count(decisions, "decision")] if decisions else []),
    ]
    return f"🗜️ Hermes compacted this chat: {sizes}. Kept: {', '.join(kept[:-1])} and {kept[-1]}."


def carried_over(decisions: int) -> str:
    return f"🔁 Hermes started a new session by itself; {count(decisions, 'decision')} carried over."
