"""Reads a chain once, and keeps what a carry could use: memory follows the budget, not the chain."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..text import quoting
from ..text.touched_files import paths_touched
from ..text.transcript import Message, clip, tokens
from .salience import SalienceScorer, Worth

CLIPPED_TOKENS = 400  # the most that a clipped paste is worth
_LATEST = 8  # entries of each role that are kept for being the newest

_SHORT = 40  # characters: "yes" or "Done." means something only with what it answers
_CONTEXT = 160
_HEADING_TOKENS = 5
_HALF_LIFE = 2000  # messages
_QUESTION = re.compile(r"[^\n.!?。؟？]*[?؟？]\W*$")


@dataclass(eq=False, slots=True)
class Entry:
    """A message and its repeats, standing where it was last said."""

    role: str
    speaker: str
    text: str
    intact: bool
    size: int  # tokens, were it whole
    worth: Worth
    context: str = ""
    question: str = ""  # what a short answer answers
    interim: bool = False  # said on the way to a tool call
    ids: list[int] = field(default_factory=list)
    position: int = 0
    day: tuple[int, str] = (0, "")  # numbered, because clocks can go back to a date

    @property
    def merit(self) -> float:
        """Points per token, fading with age; as a logarithm, since a chain has no greatest age."""
        # Whatever the user says may be a fact that is needed later, so points count for less there.
        points = math.sqrt(self.worth.points) if self.role == "user" else self.worth.points
        return math.log2(points / self.size) + self.position / _HALF_LIFE if points else -math.inf


@dataclass(slots=True)
class Candidates:
    entries: list[Entry]
    files: list[str]
    user_total: int
    assistant_total: int
    complete: bool  # nothing was let go or cut on the way


def gather(messages: Iterable[Message], budget: int) -> Candidates:
    pool = _Pool(budget)
    files: dict[str, None] = {}
    totals = {"user": 0, "assistant": 0}
    for message in messages:
        if message.role not in totals:
            continue
        if message.tool_calls:
            pool.used_tools = True
            for path in paths_touched(message.tool_calls):
                files.pop(path, None)
                files[path] = None
                if len(files) > budget:  # more than could ever be listed
                    del files[next(iter(files))]
        text = message.text.strip("\n").rstrip()
        if text or message.role == "user":
            totals[message.role] += 1
            pool.add(message, text)
    return Candidates(list(pool.entries.values()), list(files), totals["user"], totals["assistant"], pool.complete)


class _Pool:
    def __init__(self, budget: int) -> None:
        self.entries: dict[tuple[object, ...], Entry] = {}
        self.complete = True
        self.used_tools = False  # since the user last spoke
        self._budget = budget
        self._held = 0
        self._limit = max(8 * budget, 250_000)
        self._judge = SalienceScorer()
        self._last: Entry | None = None
        self._request = 0
        self._day = (0, "")

    def add(self, message: Message, text: str) -> None:
        last, is_user, digest = self._last, message.role == "user", hash(text)
        context = _brief_context(message.context) if is_user else ""
        question = ""
        if is_user and len(text) <= _SHORT and not context and last and last.role == "assistant":
            asked = _QUESTION.search(last.text[-_CONTEXT:])
            question = asked[0].strip() if asked else ""
        answers = self._request if not is_user and len(text) <= _SHORT else question
        key = (message.role, message.speaker, len(text), digest, context, answers)
        entry = self.entries.pop(key, None)
        if entry is None:
            entry = self._new_entry(message, text)
            entry.context, entry.question = context, question
            self._held += _stored_size(entry)
        if (today := quoting.day(message.timestamp)) and today != self._day[1]:
            self._day = (self._day[0] + 1, today)
        entry.ids.append(message.id)
        entry.interim = bool(message.tool_calls)
        entry.position, entry.day = last.position + 1 if last else 0, self._day
        self.entries[key] = self._last = entry
        if is_user:
            self._request, self.used_tools = digest, False
        if self._held > self._limit:
            self._thin_out()

    def _new_entry(self, message: Message, text: str) -> Entry:
        size = tokens(text)
        intact = size <= self._budget
        if not intact:
            text, self.complete = quoting.excerpt(text, max(self._budget, CLIPPED_TOKENS)), False
        speaker = quoting.name(message.speaker) if message.speaker and message.role == "user" else ""
        after_tools = self.used_tools and message.role == "assistant" and not message.tool_calls
        worth = self._judge.worth(message, text, after_tools=after_tools)
        return Entry(message.role, speaker, text, intact, size + _HEADING_TOKENS, worth)

    def _thin_out(self) -> None:
        """Let go of what has too many betters to be chosen."""
        self.complete = False
        kept: set[Entry] = set()
        for role in ("user", "assistant"):
            entries = [entry for entry in self.entries.values() if entry.role == role]
            kept.update([entry for entry in entries if not entry.interim][-_LATEST:])
            held = 0
            for entry in sorted(entries, key=lambda entry: -entry.merit):
                if entry in kept:
                    continue
                if held > self._budget and role == "user" and entry.size > CLIPPED_TOKENS:
                    entry.text, entry.intact = quoting.excerpt(entry.text, CLIPPED_TOKENS), False
                held += _stored_size(entry)
                if held > (8 if role == "user" else 2) * self._budget:
                    break
                kept.add(entry)
        self.entries = {key: entry for key, entry in self.entries.items() if entry in kept or entry is self._last}
        self._held = sum(map(_stored_size, self.entries.values()))
        self._limit = max(self._limit, 2 * self._held)


def _stored_size(entry: Entry) -> int:
    return entry.size if entry.intact else tokens(entry.text) + _HEADING_TOKENS


def _brief_context(context: str) -> str:
    if not context:
        return ""
    return clip(" ".join(context[: 4 * _CONTEXT].split()), _CONTEXT)
