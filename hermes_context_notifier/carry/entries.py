"""Reads a chain once, and keeps what a carry could use: memory follows the budget, not the chain."""

import math
import re
from dataclasses import dataclass, field

from ..host import clock
from ..text import quoting
from ..text.transcript import Message, clip, tokens
from .salience import SalienceScorer, Worth

CLIPPED_TOKENS = 400  # the most that a clipped paste is worth
_LATEST = 8  # entries of each role that are kept for being the newest

_SHORT = 40  # characters: "yes" or "Done." means something only with what it answers
_ANSWER = 120  # characters: no longer than this, a message may lean on the reply before it
_CONTEXT = 160
_OPENING_CHARACTERS = 100_000
_QUOTE_TOKENS = 2000
_HEADING_TOKENS = 5
_HALF_LIFE = 2000  # messages
_ASKS = re.compile(r"[?؟？](?:\W|$)")
_LAST_SENTENCE = re.compile(r"(?:[^\n.!?。؟？]|\.(?=\S))+\W*$")
_OPTION = re.compile(r"^[\s#*_]*(?:\w+ )?(\d{1,2}|[A-Za-z])[.):][\s*]", re.MULTILINE)
_LABEL = re.compile(r"(?<![a-z\d.'’])(?:\d{1,2}(?!\.?\d)|[b-h]\b|a(?=\W*$))")  # not "a" the article
_BULLET = re.compile(r"^\s*[-*•] ", re.MULTILINE)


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
    quoted: str = ""  # the message replied to, where `context` has only its start
    relation: str = ""  # how `context` bears on the message
    question: str = ""  # the end of the reply that a short answer follows
    answers: "Entry | None" = None  # that reply
    reliance: int = 0  # how plainly the answer needs it
    interim: bool = False  # said on the way to a tool call
    ids: list[int] = field(default_factory=list)
    position: int = 0
    overheard: bool = False
    is_report: bool = False  # follows tool calls
    day: tuple[int, str] = (0, "")  # numbered, because clocks can go back to a date

    @property
    def merit(self) -> float:
        """Points per token, fading with age; as a logarithm, since a chain has no greatest age."""
        # Whatever the user says may be a fact that is needed later, so points count for less there.
        points = math.sqrt(self.worth.points) if self.role == "user" else self.worth.points
        return math.log2(points / self.size) + self.position / _HALF_LIFE if points else -math.inf


@dataclass(slots=True)
class Candidates:
    """The entries that a carry can choose from, oldest first."""

    entries: list[Entry]
    user_total: int
    assistant_total: int
    complete: bool  # nothing was let go or cut on the way


class EntryPool:
    """Takes a chain's messages in order, and keeps the entries that could be chosen within `budget`."""

    def __init__(self, budget: int, task: str = "") -> None:
        self.entries: dict[tuple[object, ...], Entry] = {}
        self.complete = True
        self._used_tools = False  # since the user last spoke
        self._totals = {"user": 0, "assistant": 0}
        self._budget = budget
        self._held = 0
        self._limit = max(8 * budget, 250_000)
        self._scorer = SalienceScorer(task)
        self._last: Entry | None = None
        self._request = 0
        self._opening = ""  # the message that began the thread, once it has been seen
        self._day = (0, "")

    def add(self, message: Message) -> None:
        if message.role not in self._totals:
            return
        self._used_tools |= bool(message.tool_calls)
        text = message.text.strip("\n").rstrip()
        if text or message.role == "user":
            self._totals[message.role] += 1
            self._add(message, text)

    def candidates(self) -> Candidates:
        return Candidates(list(self.entries.values()), self._totals["user"], self._totals["assistant"], self.complete)

    def _add(self, message: Message, text: str) -> None:
        last, is_user, digest = self._last, message.role == "user", hash(text)
        context, quoted = (message.context, message.quoted) if is_user else ("", "")
        if message.in_thread and last and quoted.strip() in self._opening:
            context = quoted = ""
        elif message.in_thread or last is None:
            self._opening = (quoted or text)[:_OPENING_CHARACTERS]
        if message.in_thread and not quoted:  # the thread's history stands in for its opening
            quoted = context.partition("\n")[2] if context.startswith("[") else context
        follows = is_user and not message.overheard and (message.in_thread or not quoted)
        reply = last if follows and last and last.role == "assistant" and len(text) <= _ANSWER else None
        reliance = _reliance(text, reply) if reply else 0
        answers = hash(reply.text) if reply and reliance else self._request * (not is_user and len(text) <= _SHORT)
        key = (message.role, message.speaker, message.overheard, len(text), digest, hash(context), answers)
        entry = self.entries.pop(key, None)
        if entry is None:
            entry = self._new_entry(message, text)
            entry.context = _brief_context(quoted or context)
            entry.relation = "in the thread of" if message.in_thread else "in reply to" if quoted else "came with"
            entry.quoted = quoting.excerpt(quoted, _QUOTE_TOKENS) if len(quoted) > _CONTEXT else ""
            if reply and reliance:
                entry.answers, entry.reliance = reply, reliance
                asked = _LAST_SENTENCE.search(reply.text[-_CONTEXT:]) if len(text) <= _SHORT else None
                entry.question = asked[0].strip() if asked else ""
            self._held += _stored_size(entry)
        if (today := clock.shown(message.timestamp)) and today != self._day[1]:
            self._day = (self._day[0] + 1, today)
        entry.ids.append(message.id)
        entry.interim = bool(message.tool_calls)
        entry.position, entry.day = last.position + 1 if last else 0, self._day
        self.entries[key] = self._last = entry
        if is_user:
            self._request, self._used_tools = digest, False
        if self._held > self._limit:
            self._thin_out()

    def _new_entry(self, message: Message, text: str) -> Entry:
        size = tokens(text) if len(text) <= 4 * self._budget else len(text) // 4 + 1
        intact = size <= self._budget
        if not intact:
            text, self.complete = quoting.excerpt(text, max(self._budget, CLIPPED_TOKENS)), False
        speaker = quoting.name(message.speaker) if message.speaker and message.role == "user" else ""
        is_report = self._used_tools and message.role == "assistant" and not message.tool_calls
        worth = self._scorer.worth(message, text, after_tools=is_report)
        entry = Entry(message.role, speaker, text, intact, size + _HEADING_TOKENS, worth)
        entry.is_report, entry.overheard = is_report, message.overheard
        return entry

    def _thin_out(self) -> None:
        """Let go of what has too many betters to be chosen."""
        self.complete = False
        kept: set[Entry] = set()
        for role in ("user", "assistant"):
            entries = [entry for entry in self.entries.values() if entry.role == role]
            kept.update([entry for entry in entries if not entry.interim][-_LATEST:])
            kept.update([entry for entry in entries if entry.interim][-_LATEST:])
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
        answers = sorted((entry for entry in kept if entry.answers), key=lambda e: (-e.reliance, -e.position))
        held = 0
        for entry in answers:
            if entry.answers and (held := held + _stored_size(entry.answers)) <= self._budget:
                kept.add(entry.answers)
            elif entry.answers not in kept:
                entry.answers = None
        self.entries = {key: entry for key, entry in self.entries.items() if entry in kept or entry is self._last}
        self._held = sum(map(_stored_size, self.entries.values()))
        self._limit = max(self._limit, 2 * self._held)


def _stored_size(entry: Entry) -> int:
    return len(entry.quoted) // 4 + (entry.size if entry.intact else tokens(entry.text) + _HEADING_TOKENS)


def _reliance(answer: str, reply: Entry) -> int:
    """From 0, for a message that stands alone, to 4, for one that picks from the reply's list by its label."""
    ending = reply.text[-3000:]
    options, asks = _OPTION.findall(ending), bool(_ASKS.search(ending[-2 * _CONTEXT :]))
    labels = {option.lower() for option in options} if len(options) > 1 else set()
    if labels & set(_LABEL.findall(answer.lower())):
        return 4
    if len(answer) > _SHORT + _SHORT // 2:
        return 0
    if asks:
        return 3 if labels or len(_BULLET.findall(ending)) > 1 else 2
    return int(bool(labels) or (len(answer) <= _SHORT and not reply.is_report))


def _brief_context(context: str) -> str:
    if not context:
        return ""
    return clip(" ".join(context[: 4 * _CONTEXT].split()), _CONTEXT)
