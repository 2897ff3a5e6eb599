"""The text of a command's result."""

from dataclasses import asdict

from .. import ledger
from ..commands.decisions import DecisionList
from ..commands.preview import Preview
from ..commands.status import Status
from ..commands.table import Help, Result
from ..handoff.engine import Handoff, Undone
from ..handoff.export import Export
from ..messages import Catalogue, Phrase
from ..messages.numbers import bar, size
from . import receipt
from .notices import gauge, outlook

_MOST_LISTED = 60


def present(words: Catalogue, result: Result, *, in_terminal: bool = False) -> str:
    """The reply that tells `result`."""
    match result:
        case Phrase():
            return words.render(result)
        case Help():
            return "\n".join(map(words.render, result.lines))
        case Status():
            return _status(words, result, in_terminal)
        case Preview():
            return receipt.preview(words, result)
        case DecisionList():
            return _decisions(words, result.current)
        case Export():
            return words("export.written", folder=result.folder)
        case Handoff():
            return receipt.receipt(words, result, Phrase("receipt.in_terminal"))
        case Undone():
            return receipt.undone(words, result)


def _decisions(words: Catalogue, decisions: list[ledger.Decision]) -> str:
    if not decisions:
        return words("decisions.none")
    heading = "decisions.heading_latest" if len(decisions) > _MOST_LISTED else "decisions.heading"
    lines = [
        words(heading, decisions=Phrase("count.decisions", count=len(decisions)), shown=_MOST_LISTED),
        *(
            words(
                "decisions.line",
                number=each.number,
                text=receipt.decision_text(each, ledger.SENTENCE_LIMIT, with_name=bool(words.actor)),
            )
            for each in decisions[-_MOST_LISTED:]
        ),
        words("decisions.footer"),
    ]
    return "\n".join(lines)


def _status(words: Catalogue, status: Status, in_terminal: bool) -> str:
    reading, costs = status.weight.reading, status.costs
    extraction = [
        words("status.extraction", calls=Phrase("count.calls", count=costs.calls), tokens=size(costs.tokens)),
        words("status.extraction_failing") if costs.failing else "",
        words("status.extraction_skipped", count=costs.skipped) if costs.skipped else "",
        words("status.extraction_waiting") if costs.waiting else "",
    ]
    auto = Phrase("status.auto_at", percent=status.auto_at) if status.auto_at else Phrase("status.off")
    lines = (
        gauge(words, int(reading.share), reading, "wall"),
        bar(reading.share) if status.weight.is_counted else words("status.estimate", bar=bar(reading.share)),
        outlook(words, reading, status.turns_left),
        words("usage.growth", tokens=size(status.growth)) if status.growth else "",
        words("usage.contents", **{part: size(tokens) for part, tokens in asdict(status.contents).items()}),
        words("usage.verdict", verdict=Phrase(f"verdict.{status.verdict.name.lower()}"), reasons=status.reasons),
        words(
            "status.chain", number=status.place_in_chain, decisions=Phrase("count.decisions", count=status.decisions)
        ),
        " ".join(filter(None, extraction)),
        _in_terminal(words, status) if status.terminal_command else "",
        "" if in_terminal else words("status.choices", notices=Phrase(f"status.{status.notices}"), auto=auto),
    )
    return "\n".join(filter(None, lines))


def _in_terminal(words: Catalogue, status: Status) -> str:
    there = words("status.in_terminal", command=f"`{status.terminal_command}`")
    return f"{there} {words('status.back_from_terminal', command=f'`/resume {status.weight.session.id}`')}"
