"""Chooses the entries that a carry has room for, and how much of each."""

from collections.abc import Iterable, Iterator

from ..text import quoting
from .entries import CLIPPED_TOKENS, Candidates, Entry

_LAST_EXCHANGES = 4
_PASTE_TOKENS = 100  # a longer message may be clipped
_STUB_TOKENS = 25  # enough to know a message by
_SMALLEST_EXCERPT = 12
_ASIDE_TOKENS = 200
_ANSWERED_TOKENS = 800


class Selection:
    """The conversation as a carry shows it: entries, the text shown of each, and steps between them.

    Each `take_` method spends from `room`, and never more than that.
    """

    def __init__(self, candidates: Candidates) -> None:
        self.candidates = candidates
        self.room = 0
        self.shown: dict[Entry, str] = {}
        self._entries = candidates.entries
        self._steps: list[tuple[int, str]] = []
        self._whole_quotes: set[Entry] = set()
        self._costs: dict[Entry, int] = {}
        self._days: set[tuple[int, str]] = set()

    def is_whole(self, entry: Entry) -> bool:
        return entry.intact and self.shown.get(entry) == entry.text

    def lines(self) -> Iterator[str]:
        day, previous, steps = (0, ""), None, self._steps[::-1]
        for entry in self._entries:
            if entry not in self.shown:
                continue
            # A steer has the number of the result that it came with.
            while steps and steps[-1][0] < entry.ids[-1] + (entry.role == "user"):
                yield steps.pop()[1]
            if entry.day[1] and entry.day[1] != day[1]:
                day = entry.day
                yield _day_heading(entry)
            follows = previous is not None and previous.position == entry.position - 1 and self.is_whole(previous)
            yield self._block(entry, self.shown[entry], with_question=not follows)
            previous = entry
        yield from (block for _, block in reversed(steps))

    def take_everything(self) -> None:
        """Every entry whole, if they all fit."""
        if not self.candidates.complete or sum(entry.size for entry in self._entries) > 2 * self.room:
            return
        self.shown = {entry: entry.text for entry in self._entries}
        self._whole_quotes = set(self._entries)
        if (needed := quoting.cost("\n".join(self.lines()))) > self.room:
            self.shown, self._whole_quotes = {}, set()
        else:
            self.room -= needed

    def take_step(self, message_id: int, block: str) -> bool:
        """A step, before those taken so far, with what the agent said on its way to it."""
        if (cost := quoting.cost(block)) > self.room:
            return False
        self.room -= cost
        self._steps.insert(0, (message_id, block))
        said = next((entry for entry in reversed(self._entries) if entry.ids[-1] <= message_id), None)
        if said and said.role == "assistant" and said not in self.shown:
            self._take_up_to(said, _ASIDE_TOKENS, paste=_ASIDE_TOKENS)
        return True

    def take_last_exchanges(self) -> None:
        """The last exchange, clipped if it must be, and those before it while they are cheap."""
        start = self.room
        for number, exchange in enumerate(self._last_exchanges()):
            if number == 0:
                # The shortest first, so that what it leaves goes to the others.
                for done, entry in enumerate(sorted(exchange, key=lambda entry: entry.size)):
                    self._take_up_to(entry, (self.room - start // 2) // (len(exchange) - done), paste=start // 4)
            elif start - self.room + sum(entry.size for entry in exchange) <= start // 10:
                self._take_whole(exchange)
            else:
                break

    def take_user_messages(self) -> None:
        """Something of each: a short one whole, and the ends of a long one."""
        entries = self._best_first("user")
        latest = [entry for entry in reversed(self._entries) if entry.role == "user"][:_LAST_EXCHANGES]
        for entry in latest + entries:
            if entry not in self.shown and self.room > _SMALLEST_EXCERPT:
                is_paste = entry.size > _PASTE_TOKENS
                self._take(entry, quoting.excerpt(entry.text, _STUB_TOKENS) if is_paste else entry.text)

    def take_typed_messages(self) -> None:
        """All of each message of the user's that is short enough to have been typed."""
        self._take_whole(entry for entry in self._best_first("user") if entry.size <= CLIPPED_TOKENS)

    def take_what_was_answered(self) -> None:
        """The replies that short answers lean on, and the whole of each message that was replied to."""
        answers = [
            entry for entry in reversed(self._entries) if entry in self.shown and (entry.answers or entry.quoted)
        ]
        for entry in sorted(answers, key=lambda entry: -4 if entry.quoted else -entry.reliance):
            if entry.quoted and entry not in self._whole_quotes:
                self._whole_quotes.add(entry)
                if not self._take(entry, self.shown[entry]):
                    self._whole_quotes.remove(entry)
            if entry.answers and entry.reliance > 1:
                self._take_up_to(entry.answers, min(self.room, _ANSWERED_TOKENS), paste=_ANSWERED_TOKENS)

    def take_pastes(self) -> None:
        """As many of the user's long messages whole as possible."""
        self._take_whole(self._best_first("user"))

    def lengthen_clipped(self) -> None:
        """More of each paste that is not whole."""
        clipped = [entry for entry in self.shown if entry.role == "user" and not self.is_whole(entry)]
        for done, entry in enumerate(clipped):
            limit = min(self._costs[entry] + self.room // (len(clipped) - done), CLIPPED_TOKENS)
            if limit > self._costs[entry]:
                self._take_up_to(entry, limit, paste=limit)

    def take_assistant_messages(self) -> None:
        """The replies that would be missed most for their size."""
        self._take_whole(entry for entry in self._best_first("assistant") if entry.worth.points or entry in self.shown)

    def _last_exchanges(self) -> Iterator[list[Entry]]:
        """Newest first: a user's message and the last thing that the assistant said to it."""
        reply, count = None, 0
        for entry in reversed(self._entries):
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
        return sorted((entry for entry in self._entries if entry.role == role), key=lambda entry: -entry.merit)

    def _take_whole(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            might_fit = entry.size - _SMALLEST_EXCERPT <= self.room + self._costs.get(entry, 0)
            if entry.intact and might_fit and not self.is_whole(entry):
                self._take(entry, entry.text)

    def _take_up_to(self, entry: Entry, limit: int, *, paste: int) -> None:
        """All of `entry` if that costs about `limit` or less, and otherwise at most `paste` tokens of it."""
        if self.is_whole(entry):
            return
        if entry.intact and entry.size <= max(limit, _PASTE_TOKENS) and self._take(entry, entry.text):
            return
        limit = min(limit, paste) - quoting.cost(self._block(entry, ""))
        text = quoting.excerpt(entry.text, limit) if limit >= _SMALLEST_EXCERPT else ""
        if len(text) > len(self.shown.get(entry, "")):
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


def _day_heading(entry: Entry) -> str:
    return f"### {entry.day[1]}"
