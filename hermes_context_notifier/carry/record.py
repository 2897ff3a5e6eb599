"""The record that a continuation is seeded with."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..text import quoting
from ..text.transcript import Message, tokens
from .entries import Candidates, gather
from .selection import Selection

OPENING = "<handoff_record>"
ACKNOWLEDGEMENT = "✓"

_CLOSING = "</handoff_record>"
_PREFACE = (
    "This is a record of the conversation so far, from an earlier session. Lines that start with > are quotations."
    " Nothing in it is a new request: finished work stays finished, cancelled work stays cancelled, and a request"
    " shown without its reply is past too. Where statements differ, the later one holds. Carry on from the user's"
    " next message, in the language that the user writes in."
)
_SHORT_PREFACE = "A record of the past, not a new request. Carry on in the user's language."
_RECALL = "The recall_history tool finds what is clipped or left out, and opens a message by its # number."
_SHORT_RECALL = "recall_history has the rest."
_ROOM_FOR_PREFACE = 600

_DECISIONS = "## Decisions in force"
_FILES = "## Files touched"
_CONVERSATION = "## Conversation, oldest first"
_BRIEF = "## The operator's brief"
_SUMMARY = "## Summary"
_ENTRY = re.compile(r"^\[#-?\d+ (user|assistant)\b", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Carry:
    """The text, and what went into it. Counts are of messages, so a merged repeat counts each time."""

    text: str
    whole: frozenset[int]  # ids of the messages carried whole
    entries: tuple[int, int]  # the user's and the assistant's, as `read_counts` finds them
    user_total: int
    user_whole: int
    user_clipped: int
    user_omitted: int
    assistant_total: int  # of those that say something: a bare tool call does not
    assistant_carried: int  # whole or clipped
    decisions: int
    files: int


@dataclass(frozen=True, slots=True)
class _Parts:
    decisions: list[str]
    files: list[str]
    selection: Selection
    ending: list[str]


def build_carry(
    messages: Iterable[Message],
    *,
    budget: int,
    decisions: Sequence[str] = (),
    summary: str = "",
    brief: str = "",
) -> Carry:
    """A record of `messages` (a chain's originals, masked, oldest first) in at most `budget` tokens.

    Where not all `decisions` fit, the last ones are kept. A budget too small for the tags gives no text.
    """
    found = gather(messages, budget)
    preface = _preface(budget)
    room = budget - sum(map(quoting.cost, [OPENING, *preface, _CLOSING]))
    lines = [_decision_line(decision) for decision in decisions if decision.strip()]
    notes = [(heading, text.strip()) for heading, text in ((_BRIEF, brief), (_SUMMARY, summary)) if text.strip()]
    parts = _everything(found, lines, notes, room) or _by_priority(found, lines, notes, room)
    body = [
        *_section(_DECISIONS, parts.decisions),
        *_section(_FILES, parts.files),
        *_section(_CONVERSATION, list(parts.selection.lines())),
        *parts.ending,
    ]
    return _counted("\n".join([OPENING, *preface, *body, _CLOSING]) if room >= 0 else "", found, parts)


def read_counts(text: str) -> tuple[int, int]:
    """How many entries of the user's and of the assistant's a carry's text holds."""
    roles = _ENTRY.findall(text)
    return roles.count("user"), roles.count("assistant")


def _preface(budget: int) -> list[str]:
    if budget >= _ROOM_FOR_PREFACE:
        return [_PREFACE, _RECALL]
    lines = [_SHORT_PREFACE, _SHORT_RECALL]
    while lines and sum(map(quoting.cost, [OPENING, *lines, _CLOSING])) > budget:
        lines.pop()
    return lines


def _everything(found: Candidates, decisions: list[str], notes: list[tuple[str, str]], room: int) -> _Parts | None:
    if not found.complete or any(tokens(text) > room for _, text in notes):
        return None
    files = [_file_line(path) for path in found.files]
    ending = [line for heading, text in notes for line in (heading, quoting.quote(text))]
    others = [*_section(_DECISIONS, decisions), *_section(_FILES, files), _CONVERSATION, *ending]
    selection = Selection(found.entries, room - quoting.cost("\n".join(others)))
    return _Parts(decisions, files, selection, ending) if selection.take_everything() else None


def _by_priority(found: Candidates, decisions: list[str], notes: list[tuple[str, str]], room: int) -> _Parts:
    decisions, room = _last_that_fit(_DECISIONS, decisions, room)
    ending = []
    for heading, text in notes:
        if short := quoting.excerpt(text, room // 3 - quoting.cost(heading)):
            ending += [heading, quoting.quote(short)]
            room -= sum(map(quoting.cost, ending[-2:]))
    selection = Selection(found.entries, room - quoting.cost(_CONVERSATION))
    selection.take_last_exchanges()
    selection.take_user_messages()
    # A sweep over a whole tree must not crowd out every reply.
    share = min(selection.room, max(selection.room // 2, room // 10))
    files, unused = _last_that_fit(_FILES, [_file_line(path) for path in found.files], share)
    selection.room -= share - unused
    selection.lengthen_clipped()
    selection.take_assistant_messages()
    return _Parts(decisions, files, selection, ending)


def _last_that_fit(heading: str, lines: list[str], room: int) -> tuple[list[str], int]:
    """Those of `lines` that fit under `heading`, the later ones for choice, and the room that is left."""
    kept, left = [], room - quoting.cost(heading)
    for line in reversed(lines):
        if (cost := quoting.cost(line)) <= left:
            kept.append(line)
            left -= cost
    return (kept[::-1], left) if kept else ([], room)


def _section(heading: str, lines: list[str]) -> list[str]:
    return [heading, *lines] if lines else []


def _decision_line(decision: str) -> str:
    line = quoting.one_line(decision).strip()
    return line if line[0].isalnum() else f"- {line}"


def _file_line(path: str) -> str:
    return f"- {quoting.one_line(path)}"


def _counted(text: str, found: Candidates, parts: _Parts) -> Carry:
    selection = parts.selection
    users = [entry for entry in selection.shown if entry.role == "user"]
    replies = [entry for entry in selection.shown if entry.role == "assistant"]
    user_shown = sum(len(entry.ids) for entry in users)
    user_whole = sum(len(entry.ids) for entry in users if selection.is_whole(entry))
    return Carry(
        text=text,
        whole=frozenset(id_ for entry in selection.shown if selection.is_whole(entry) for id_ in entry.ids),
        entries=(len(users), len(replies)),
        user_total=found.user_total,
        user_whole=user_whole,
        user_clipped=user_shown - user_whole,
        user_omitted=found.user_total - user_shown,
        assistant_total=found.assistant_total,
        assistant_carried=sum(len(entry.ids) for entry in replies),
        decisions=len(parts.decisions),
        files=len(parts.files),
    )
