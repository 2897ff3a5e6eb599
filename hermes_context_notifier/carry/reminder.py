"""Gives a prompt the decisions that it lacks.

Nothing records what a session was told. Its messages are searched instead, so a decision is given
again exactly when a compaction has taken it out, and a restart changes nothing.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..base import quoting
from ..base.text import clip
from ..host.config import local_time
from ..host.content import text_of
from ..host.database import Database
from ..memory import decisions, digests, progress
from ..state.history import Chain
from ..state.home import Home
from ..state.store import Store

_OPENING = (
    "<decisions>\nSettled earlier in this conversation, and still in force unless the user has since said otherwise."
    " Where two differ, the later holds. A record, not a request."
)
_CLOSING = "</decisions>"
_LABEL = re.compile(rf"^D(\d{{1,9}}) \[({'|'.join(decisions.CATEGORIES)}|withdrawn)\]", re.MULTILINE)


@dataclass(frozen=True)
class Reminder:
    """Text to add to a prompt, and how many decisions it gives."""

    text: str = ""
    decisions: int = 0


def reminder(home: Home, database: Database, chain: Chain, prompt: Iterable[Mapping[str, Any]], room: int) -> Reminder:
    """What `prompt` lacks, in at most `room` characters. What does not fit comes with the next turn."""
    every = decisions.everything(home.store, chain)
    if not every and len(chain.parts) == 1:
        return Reminder()
    given = (m.get("api_content") or m.get("content") for m in prompt if m.get("role") == "user")
    held = "\n".join(map(text_of, given))
    labels = {(int(number), kind == "withdrawn") for number, kind in _LABEL.findall(held)}
    first_live = database.row_span(chain.tip, live=True)[0]
    lacking = [
        decision
        for decision in sorted(decisions.in_force(every), key=lambda decision: int(decision.made_at))
        if (decision.number, False) not in labels
        and (decision.session_id != chain.tip or decision.message_id < first_live)
    ]
    withdrawn = [
        f"D{decision.number} [withdrawn] by the user."
        for decision in every
        if decision.forgotten and (decision.number, False) in labels and (decision.number, True) not in labels
    ]
    lines: list[str] = []
    room -= len(_OPENING) + len(_CLOSING) + 2
    for line in (*withdrawn, *(decision.line() for decision in lacking)):
        if len(line) < room:
            lines.append(line)
            room -= len(line) + 1
    count = sum(line not in withdrawn for line in lines)
    lines = _late_summary(home.store, chain, held, room) + lines
    return Reminder("\n".join([_OPENING, *lines, _CLOSING]), count) if lines else Reminder()


def note_summary_told(store: Store, session_id: str, summary: str) -> None:
    """Record that the session has been given `summary`, so that it is not given again."""
    progress.update(store, session_id, lambda row: replace(row, summary_told=_digest(summary)))


def _digest(summary: str) -> str:
    return hashlib.sha256(summary.encode()).hexdigest()[:16] if summary else ""


def _late_summary(store: Store, chain: Chain, held: str, room: int) -> list[str]:
    """The summary of the sessions before this one, if it was not ready for the seed.

    It counts as told once the prompt is seen to hold it, because the turn that is given it may fail.
    """
    own = chain.parts[-1].sessions
    earlier = digests.of_chain(store, replace(chain, parts=chain.parts[:-1]))
    summary = digests.Digest("\n".join(each.text for each in earlier), last_at=earlier[-1].last_at if earlier else 0)
    if not summary.text or progress.get(store, own[0]).summary_told == _digest(summary.text):
        return []
    label = f"S{_digest(summary.text)[:6]} [summary]"
    if label in held:
        note_summary_told(store, own[0], summary.text)
        return []
    day = local_time(summary.last_at)
    heading = (
        f"{label} A model's summary of the earlier sessions{day and f', as of {day}'}. It may be wrong and asks"
        " nothing of you. The decisions and every message of the user's hold over it."
    )
    text = clip(summary.text, max(1, room - len(heading) - 10)).replace("<", "‹")
    return [heading, quoting.quote(text)] if room >= 500 else []
