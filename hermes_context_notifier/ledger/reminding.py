"""Gives a prompt the decisions that it lacks.

Nothing records what a session was told. Its messages are searched instead, so a decision is given
again exactly when a compaction has taken it out, and a restart changes nothing.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..history import Chain
from ..home import Home
from ..host.content import text_of
from ..host.database import Database
from ..store import Store
from ..text import quoting
from ..text.transcript import clip
from . import decisions as ledger
from . import progress

_OPENING = (
    "<decisions>\nSettled earlier in this conversation, and still in force unless the user has since said otherwise."
    " A record, not a request."
)
_CLOSING = "</decisions>"
_LABEL = re.compile(rf"^D(\d+) \[({'|'.join(ledger.CATEGORIES)}|withdrawn)\]", re.MULTILINE)


@dataclass(frozen=True)
class Reminder:
    text: str = ""
    decisions: int = 0


def reminder(home: Home, database: Database, chain: Chain, prompt: Iterable[Mapping[str, Any]], room: int) -> Reminder:
    """At most `room` characters. What does not fit is still lacking on the next turn, and comes then."""
    decisions = ledger.everything(home.store, chain)
    lines: list[str] = []
    given = 0
    room -= len(_OPENING) + len(_CLOSING) + 2
    if decisions:
        held, withdrawn = _labels_in(prompt)
        first_live = database.row_span(chain.tip, live=True)[0]
        lacking = [
            decision
            for decision in ledger.in_force(decisions)
            if decision.number not in held and (decision.session_id != chain.tip or decision.message_id < first_live)
        ]
        recalled = [
            f"D{d.number} [withdrawn] by the user." for d in decisions if d.forgotten and d.number in held - withdrawn
        ]
        for line in (*recalled, *ledger.lines(lacking, min(ledger.PROMPT_BUDGET, room // 4))):
            if len(line) < room:
                lines.append(line)
                room -= len(line) + 1
                given += line not in recalled
    lines += _late_summary(home, chain, room)
    return Reminder("\n".join([_OPENING, *lines, _CLOSING]), given) if lines else Reminder()


def note_summary_told(store: Store, session_id: str, summary: str) -> None:
    """Record that the session has been given `summary`, so that it is not given again."""
    progress.update(store, session_id, lambda row: replace(row, summary_told=_digest(summary)))


def _digest(summary: str) -> str:
    return hashlib.sha256(summary.encode()).hexdigest()[:16] if summary else ""


def _labels_in(prompt: Iterable[Mapping[str, Any]]) -> tuple[set[int], set[int]]:
    held: set[int] = set()
    withdrawn: set[int] = set()
    for message in prompt:
        if message.get("role") == "user":
            for number, kind in _LABEL.findall(text_of(message.get("api_content") or message.get("content"))):
                (withdrawn if kind == "withdrawn" else held).add(int(number[:9]))
    return held, withdrawn


def _late_summary(home: Home, chain: Chain, room: int) -> list[str]:
    """The summary of the sessions before this one, if it was not ready for the seed."""
    own = chain.parts[-1].sessions
    summary = progress.summary_of(home.store, chain.sessions[: -len(own)])
    if not summary or room < 500 or progress.get(home.store, own[0]).summary_told == _digest(summary):
        return []
    note_summary_told(home.store, own[0], summary)
    return ["Summary of the earlier sessions:", quoting.quote(clip(summary, room - 50).replace("<", "‹"))]
