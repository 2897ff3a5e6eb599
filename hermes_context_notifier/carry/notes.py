"""The sections that others wrote: the decisions, the operator's brief and the summaries."""

from ..host import clock
from ..host.content import summary_body
from ..text import quoting
from .draft import Draft

_LEFT_OUT = "({} earlier decisions are in force too. recall_history finds them.)"


def decisions(draft: Draft, room: int) -> list[str]:
    """The decisions that fit, the later ones for choice."""
    lines = [quoting.one_line(line).strip() for line in draft.notes.decisions if line.strip()]
    lines = [line if line[0].isalnum() else f"- {line}" for line in lines]
    kept, rest = [], []
    if sum(map(quoting.cost, lines)) > room > 3 * quoting.cost(_LEFT_OUT):
        rest, room = [_LEFT_OUT], room - quoting.cost(_LEFT_OUT.format(len(lines)))
    for line in reversed(lines):
        if (cost := quoting.cost(line)) <= room:
            kept.append(line)
            room -= cost
    draft.counts["decisions"] = len(kept)
    return [line.format(len(lines) - len(kept)) for line in rest] + kept[::-1]


def brief(draft: Draft, room: int) -> list[str]:
    """What the operator wrote for the continuation."""
    return _quoted([], draft.notes.brief, room)


def running_summary(draft: Draft, room: int) -> list[str]:
    """The summary that came with the last extraction of decisions."""
    return _quoted([_caution(0, draft.notes.summary_time)], draft.notes.summary, room)


def compaction_summary(draft: Draft, room: int) -> list[str]:
    """The summary that Hermes made when it last compacted."""
    if not (summary := draft.compaction):
        return []
    return _quoted([_caution(summary.id, summary.timestamp)], summary_body(summary.text), room)


def _caution(message_id: int, timestamp: float) -> str:
    when = (
        ", ".join(filter(None, (f"#{message_id}" if message_id else "", clock.shown(timestamp))))
        or "some earlier point"
    )
    return f"A model's opinion as of {when}. It may be wrong or out of date, and any later message outranks it."


def _quoted(lead: list[str], text: str, room: int) -> list[str]:
    short = quoting.excerpt(text.strip(), room - sum(map(quoting.cost, lead)))
    return [*lead, quoting.quote(short)] if short else []
