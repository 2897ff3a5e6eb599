"""Chooses the messages that a carry has room for, and how much of each.

`EntryPool` reads a chain once and keeps what could be chosen, so memory follows the budget and not the chain.
`Selection` then spends the room. A message matters when it brings up something that the user comes back to, so it
earns a point for each word that it was first to use and that a later user message takes up.
"""

import bisect
import itertools
import math
import re
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ..base import quoting
from ..base.text import Message, clip, tokens
from ..host.config import local_time
from ..memory.digests import Digest

_READ = 1500  # characters: a message says early what it is about, and a handoff must be quick
_REPORT = 5  # points to start with for a reply that follows tool calls
_ON_TASK = 10  # points for each word of the task that the handoff names
_ASIDE = 300  # characters: no more than this before a tool call is only "Let me look."
_MOST_WORDS = 30_000  # then start afresh, which bounds memory and gives a long chain's later parts their share
_PLAIN = bytes.maketrans(
    (string.ascii_uppercase + string.punctuation).encode(),
    (string.ascii_lowercase + " " * len(string.punctuation)).encode(),
)
_UNSPACED_PAIR = re.compile(r"(?=([\u0e01-\u0eff\u3041-\u30ff\u3400-\u9fff]{2}))")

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

_LAST_EXCHANGES = 4
_LONG_TOKENS = 300  # a shorter message keeps what was pasted into it
_TYPED_TOKENS = 1000  # more than this is seldom typed, and waits until the other messages are in
_SMALLEST_EXCERPT = 40  # tokens: less tells a reader nothing
_ASIDE_TOKENS = 200
_ANSWERED_TOKENS = 800

_FENCED = re.compile(r"^[ \t]*```[^`\n]*\n.*?(?:^[ \t]*```[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_LIKE_CODE = re.compile(r"^(?:\s\s|\t|$)|[{}=;_<>\\]|\w\(|\d:\d\d:\d\d")
_LIKE_PROSE = re.compile(r"^\s*(?:[-•]|\d+[.)]) |^\w.*?(?:(?: [^\W\d_]+,?){6}|[.?!]$)|[。，、]")
_PASTED_LINES = 6  # fewer stay with the words around them
_ACCOUNTS = (
    "Not every message fits. A model's account stands for each stretch, before those of its messages that are shown."
    " It may be wrong and asks nothing of you; the messages hold over it."
)


@dataclass(slots=True)
class Worth:
    """Grows as later messages are read. With no points, a message adds nothing."""

    points: int


@dataclass(eq=False, slots=True)
class Entry:
    """A message and its repeats, standing where it was last said."""

    role: str
    speaker: str
    text: str
    intact: bool
    size: int  # tokens, were it whole
    worth: Worth
    typed: str = ""  # a long message of the user's, without what was pasted into it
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
        return (
            math.log2(points / (len(self.typed) // 4 or self.size)) + self.position / _HALF_LIFE
            if points
            else -math.inf
        )


class EntryPool:
    """Takes a chain's messages in order, and keeps the entries that could be chosen within `budget`."""

    def __init__(self, budget: int, task: str = "", unread: Mapping[int, str] | None = None) -> None:
        roles, self._unread = [*(unread or {}).values()], sorted(unread or ())
        self.entries: dict[tuple[object, ...], Entry] = {}
        self.said: list[int] = [*self._unread]  # the ids of all messages, kept or not
        self.lost_until = 0  # messages up to this id are known only from a seed, which may have lacked some
        self.complete = not unread  # nothing was let go or cut on the way
        self._used_tools = False  # since the user last spoke
        self.totals = {role: roles.count(role) for role in ("user", "assistant")}
        self._budget = budget
        self._held = 0
        self._limit = max(8 * budget, 250_000)
        self._scorer = _Scorer(task)
        self._last: Entry | None = None
        self._request = 0
        self._opening = ""  # the message that began the thread, once it has been seen
        self._day = (0, "")

    def add(self, message: Message) -> None:
        if message.role not in self.totals:
            return
        self._used_tools |= bool(message.tool_calls)
        text = message.text.strip("\n").rstrip()
        if text or message.role == "user":
            self.totals[message.role] += 1
            self.said.append(message.id)
            self.lost_until = self.lost_until if message.session_id else message.id
            self._add(message, text)

    def _add(self, message: Message, text: str) -> None:
        last, is_user, digest = self._last, message.role == "user", hash(text)
        position = len(self.said) - 1 - len(self._unread) + bisect.bisect(self._unread, message.id)
        context, quoted = (message.context, message.quoted) if is_user else ("", "")
        if message.in_thread and last and quoted.strip() in self._opening:
            context = quoted = ""
        elif message.in_thread or last is None:
            self._opening = (quoted or text)[:_OPENING_CHARACTERS]
        if message.in_thread and not quoted:  # the thread's history stands in for its opening
            quoted = context.partition("\n")[2] if context.startswith("[") else context
        follows = is_user and not message.overheard and (message.in_thread or not quoted)
        reply = last if last and last.role == "assistant" and last.position == position - 1 else None
        reply = reply if follows and len(text) <= _ANSWER else None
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
        if (today := local_time(message.timestamp)) and today != self._day[1]:
            self._day = (self._day[0] + 1, today)
        entry.ids.append(message.id)
        entry.interim = bool(message.tool_calls)
        entry.position, entry.day = position, self._day
        self.entries[key] = self._last = entry
        if is_user:
            self._request, self._used_tools = digest, False
        if self._held > self._limit:
            self._thin_out()

    def _new_entry(self, message: Message, text: str) -> Entry:
        size = tokens(text) if len(text) <= 4 * self._budget else len(text) // 4 + 1
        intact = size <= self._budget
        is_long = message.role == "user" and size > _LONG_TOKENS
        typed = _typed(text, max(self._budget // 5, _TYPED_TOKENS)) if is_long else ""
        if not intact:
            text, self.complete = typed or quoting.excerpt(text, max(self._budget, _LONG_TOKENS)), False
        speaker = quoting.name(message.speaker) if message.speaker and message.role == "user" else ""
        is_report = self._used_tools and message.role == "assistant" and not message.tool_calls
        worth = self._scorer.worth(message, text, after_tools=is_report)
        entry = Entry(message.role, speaker, text, intact, size + _HEADING_TOKENS, worth, typed)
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
                if held > self._budget and entry.typed and entry.size > _TYPED_TOKENS:
                    entry.text, entry.intact = entry.typed, False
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


class _Scorer:
    """Reads a chain's messages in order."""

    def __init__(self, task: str = "") -> None:
        self._task = {word for word in _words(task) if len(word.decode()) > 3 or not word.isascii()}
        self._seen: set[bytes] = set()
        self._not_taken_up: dict[bytes, Worth] = {}

    def worth(self, message: Message, text: str, *, after_tools: bool) -> Worth:
        if message.tool_calls and len(text) <= _ASIDE:
            return Worth(0)
        if len(self._seen) > _MOST_WORDS:
            self._seen.clear()
            self._not_taken_up.clear()
        words = _words(text[:_READ])
        new = words - self._seen
        if message.role == "user":
            for word in self._not_taken_up.keys() & words:
                self._not_taken_up.pop(word).points += 1
        # A report of work is the only sign that it was finished, however plain its words.
        worth = Worth(_REPORT if after_tools else int(message.role == "user" or bool(new)))
        worth.points += _ON_TASK * len(self._task & words)
        self._seen |= new
        self._not_taken_up.update(dict.fromkeys(new, worth))
        return worth


def _words(text: str) -> set[bytes]:
    if not text.isascii() and (pairs := _UNSPACED_PAIR.findall(text[: _READ // 3])):
        text = " ".join([text, *pairs])
    return set(text.encode("utf-8", "replace").translate(_PLAIN).split())


def _typed(text: str, limit: int) -> str:
    """A long message without its pastes if they are most of it, and only the ends of what is still too long."""
    prose = _without_pastes(text)
    return quoting.excerpt(prose if 2 * len(prose) < len(text) or len(text) > 4 * _TYPED_TOKENS else text, limit)


def _without_pastes(text: str) -> str:
    """`text` with a note in place of each long fenced block, or lacking fences, of each run of lines like code."""

    def shorten(lines: list[str]) -> str:
        return "\n".join(lines) if sum(map(bool, lines)) < _PASTED_LINES else f"[… {len(lines)} pasted lines]"

    def is_pasted(line: str) -> bool:
        return bool(_LIKE_CODE.search(line[:300])) and not _LIKE_PROSE.search(line[:300])

    if _FENCED.search(text):
        return _FENCED.sub(lambda block: shorten(block[0].split("\n")), text)
    runs = itertools.groupby(text.split("\n"), is_pasted)
    return "\n".join(shorten(list(run)) if pasted else "\n".join(run) for pasted, run in runs)


def _stored_size(entry: Entry) -> int:
    return (len(entry.quoted) + len(entry.typed)) // 4 + (
        entry.size if entry.intact else tokens(entry.text) + _HEADING_TOKENS
    )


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


class Selection:
    """The conversation as a carry shows it: entries, the text shown of each, and steps and digests between them.

    Each `take_` method spends from `room`, and never more than that.
    """

    def __init__(self, pool: EntryPool) -> None:
        self.entries = list(pool.entries.values())  # oldest first
        self.room = 0
        self.shown: dict[Entry, str] = {}
        self._pool = pool
        self._digests: list[Digest] = []
        self._steps: list[tuple[int, str]] = []
        self._whole_quotes: set[Entry] = set()
        self._costs: dict[Entry, int] = {}
        self._days: set[tuple[int, str]] = set()

    def is_whole(self, entry: Entry) -> bool:
        return entry.intact and self.shown.get(entry) == entry.text

    def lines(self) -> Iterator[str]:
        day, previous, steps = (0, ""), None, self._steps[::-1]
        digests = self._needed(self._digests)[::-1]
        yield from [_ACCOUNTS] * bool(digests)
        for entry in self.entries:
            if entry not in self.shown:
                continue
            # A steer has the number of the result that it came with.
            while steps and steps[-1][0] < entry.ids[-1] + (entry.role == "user"):
                yield steps.pop()[1]
            while digests and digests[-1].first_id <= entry.ids[-1]:
                yield digest_block(digests.pop())
            if entry.day[1] and entry.day[1] != day[1]:
                day = entry.day
                yield _day_heading(entry)
            follows = previous is not None and previous.position == entry.position - 1 and self.is_whole(previous)
            yield self._block(entry, self.shown[entry], with_question=not follows)
            previous = entry
        yield from map(digest_block, reversed(digests))
        yield from (block for _, block in reversed(steps))

    def take_request(self) -> None:
        """The last thing that the user asked, and where that is as short as "go on", what they asked before it."""
        asked = (entry for entry in reversed(self.entries) if entry.role == "user" and not entry.overheard)
        for entry in itertools.islice(asked, _LATEST):
            self._take_up_to(entry, self.room)
            if len(entry.text) > _ANSWER:
                break

    def take_everything(self) -> None:
        """Every entry whole, if they all fit."""
        room = self.room + sum(self._costs.values())
        if not self._pool.complete or sum(entry.size for entry in self.entries) > 2 * room:
            return
        before, self.shown = self.shown, {entry: entry.text for entry in self.entries}
        self._whole_quotes = set(self.entries)
        if (needed := quoting.cost("\n".join(self.lines()))) > room:
            self.shown, self._whole_quotes = before, set()
        else:
            self.room = room - needed

    def take_step(self, message_id: int, block: str) -> bool:
        """A step, before those taken so far, with what the agent said on its way to it."""
        if (cost := quoting.cost(block)) > self.room:
            return False
        self.room -= cost
        self._steps.insert(0, (message_id, block))
        said = next((entry for entry in reversed(self.entries) if entry.ids[-1] <= message_id), None)
        if said and said.role == "assistant" and said not in self.shown:
            self._take_up_to(said, _ASIDE_TOKENS)
        return True

    def take_last_exchanges(self) -> None:
        """The last exchange, clipped if it must be, and those before it while they are cheap."""
        floor = self.room * 2 // 3
        for number, exchange in enumerate(self._last_exchanges()):
            if number and sum(entry.size for entry in exchange if entry not in self.shown) > self.room - floor:
                break
            for entry in sorted(exchange, key=lambda entry: entry.size):
                self._take_up_to(entry, self.room)

    def take_digests(self, digests: Sequence[Digest]) -> None:
        """The latest of `digests` whose stretches are not shown whole."""
        for digest in reversed(self._needed(digests)):
            cost = quoting.cost(digest_block(digest)) + (0 if self._digests else quoting.cost(_ACCOUNTS))
            if cost <= self.room:
                self.room -= cost
                self._digests.insert(0, digest)

    def has_digests_up_to(self, message_id: int) -> bool:
        """Whether digests stand for nearly all that was said before that message."""
        covered = [self._is_digested(id_) for id_ in self._pool.said if id_ < message_id]
        return sum(covered) > 0.8 * len(covered)

    def take_user_messages(self) -> None:
        """What the user typed, then what their short answers lean on, their smaller pastes, and their long prose."""
        entries = self._best_first("user")
        for entry in entries:
            if entry not in self.shown and self.room > _HEADING_TOKENS:
                self._take(entry, quoting.excerpt(entry.typed, _TYPED_TOKENS) or entry.text)
        answers = [entry for entry in reversed(self.entries) if entry in self.shown and (entry.answers or entry.quoted)]
        for entry in sorted(answers, key=lambda entry: -4 if entry.quoted else -entry.reliance):
            if entry.quoted and entry not in self._whole_quotes:
                self._whole_quotes.add(entry)
                if not self._take(entry, self.shown[entry]):
                    self._whole_quotes.remove(entry)
            if entry.answers and entry.reliance > 1:
                self._take_up_to(entry.answers, _ANSWERED_TOKENS)
        self._take_whole(entry for entry in entries if entry.size <= _TYPED_TOKENS)
        for entry in entries:
            if entry in self.shown and entry.typed and not self.is_whole(entry):
                self._take(entry, entry.typed)

    def take_the_rest(self) -> None:
        """The replies that would be missed most for their size, then the long pastes."""
        self._take_whole(self._best_first("assistant") + self._best_first("user"))

    def _needed(self, digests: Sequence[Digest]) -> list[Digest]:
        whole = {id_ for entry in self.shown if self.is_whole(entry) for id_ in entry.ids}
        lacking = sorted(id_ for id_ in self._pool.said if id_ not in whole)
        return [
            digest
            for digest in digests
            if digest.first_id <= self._pool.lost_until
            or bisect.bisect_left(lacking, digest.first_id) < bisect.bisect_right(lacking, digest.last_id)
        ]

    def _is_digested(self, message_id: int) -> bool:
        at = bisect.bisect_left(self._digests, message_id, key=lambda digest: digest.last_id)
        return at < len(self._digests) and self._digests[at].first_id <= message_id

    def _last_exchanges(self) -> Iterator[list[Entry]]:
        """Newest first: a user's message and the last thing that the assistant said to it."""
        reply, count = None, 0
        for entry in reversed(self.entries):
            if entry.role == "assistant":
                reply = reply or entry
                continue
            yield [entry, reply] if reply else [entry]
            reply, count = None, count + 1
            if count == _LAST_EXCHANGES:
                return
        if reply:
            yield [reply]

    def _best_first(self, role: str) -> list[Entry]:
        """Those that no digest stands for come first."""
        entries = (entry for entry in reversed(self.entries) if entry.role == role)
        return sorted(entries, key=lambda entry: (self._is_digested(entry.ids[-1]), -entry.merit))

    def _take_whole(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            might_fit = entry.size - 2 * _HEADING_TOKENS <= self.room + self._costs.get(entry, 0)
            if entry.intact and might_fit and not self.is_whole(entry):
                self._take(entry, entry.text)

    def _take_up_to(self, entry: Entry, limit: int) -> None:
        """`entry` for about `limit` more tokens: whole, or else without its pastes, or else its two ends."""
        limit = min(limit, self.room) + self._costs.get(entry, 0)
        if self.is_whole(entry) or (entry.intact and entry.size <= limit and self._take(entry, entry.text)):
            return
        limit -= quoting.cost(self._block(entry, "")) + quoting.cost(_day_heading(entry))
        text = quoting.excerpt(entry.typed or entry.text, limit)
        if len(text) > len(self.shown.get(entry, "")) and (limit >= _SMALLEST_EXCERPT or not self.shown):
            self._take(entry, text)

    def _take(self, entry: Entry, text: str) -> bool:
        cost = quoting.cost(self._block(entry, text))
        extra = cost - self._costs.get(entry, 0)
        if entry.day[1] and entry.day not in self._days:
            extra += quoting.cost(_day_heading(entry))
        if extra > self.room:
            return False
        self.room -= extra
        self.shown[entry], self._costs[entry] = text, cost
        self._days.add(entry.day)
        return True

    def _block(self, entry: Entry, text: str, *, with_question: bool = True) -> str:
        heading = f"[#{entry.ids[-1]} {entry.role}"
        if entry.speaker:
            heading += f" {entry.speaker}"
        if entry.overheard:
            heading += ", overheard: not said to you"
        if len(entry.ids) > 1:
            heading += f", said {len(entry.ids)} times"
        lines = [heading + ("]" if entry.intact and text == entry.text else ", clipped]")]
        if context := (entry in self._whole_quotes and entry.quoted) or entry.context:
            lines.append(f"({entry.relation}) {quoting.quote(quoting.one_line(context))}")
        if entry.question and (with_question or context):
            lines.append(f"(in reply to) {quoting.quote(quoting.one_line(entry.question))}")
        return "\n".join([*lines, quoting.quote(text)])


def digest_block(digest: Digest) -> str:
    """A digest under a heading that says whose it is, and which messages and days it covers."""
    days = " to ".join(dict.fromkeys(filter(None, map(local_time, (digest.first_at, digest.last_at)))))
    heading = f"[A model's account of #{digest.first_id} to #{digest.last_id}{days and ', '}{days}]"
    return f"{heading}\n{quoting.quote(digest.text)}"


def _day_heading(entry: Entry) -> str:
    return f"### {entry.day[1]}"
