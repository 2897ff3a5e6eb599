"""Chooses the entries that a carry has room for, and how much of each."""

from collections.abc import Iterable, Iterator

from ..text import quoting
from .entries import CLIPPED_TOKENS, Entry

_LAST_EXCHANGES = 4
_PASTE_TOKENS = 100  # a longer message may be clipped
_STUB_TOKENS = 25  # enough to know a message by
_SMALLEST_EXCERPT = 12


class Selection:
    """Entries and the text shown of each, never costing more than `room` tokens."""

    def __init__(self, entries: list[Entry], room: int) -> None:
        self.room = room
        self.shown: dict[Entry, str] = {}
        self._entries = entries
        self._costs: dict[Entry, int] = {}
        self._days: set[tuple[int, str]] = set()

    def is_whole(self, entry: Entry) -> bool:
        return entry.intact and self.shown.get(entry) == entry.text

    def lines(self) -> Iterator[str]:
        day, previous = (0, ""), None
        for entry in self._entries:
            if entry not in self.shown:
                continue
            if entry.day[1] and entry.day[1] != day[1]:
                day = entry.day
                yield _day_heading(entry)
            follows = previous is not None and previous.position == entry.position - 1 and self.is_whole(previous)
            yield _block(entry, self.shown[entry], with_question=not follows)
            previous = entry

    def take_everything(self) -> bool:
        """Take every entry whole, if they all fit."""
        if sum(entry.size for entry in self._entries) > 2 * self.room:
            return False
        self.shown = {entry: entry.text for entry in self._entries}
        needed = quoting.cost("\n".join(self.lines()))
        if needed > self.room:
            self.shown = {}
            return False
        self.room -= needed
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
                for entry in exchange:
                    self._take(entry, entry.text)
            else:
                break

    def take_user_messages(self) -> None:
        """Something of each, then all of as many as possible, so that long pastes are the first to be clipped."""
        entries = self._best_first("user")
        latest = [entry for entry in reversed(self._entries) if entry.role == "user"][:_LAST_EXCHANGES]
        for entry in latest + entries:
            if entry not in self.shown and self.room > _SMALLEST_EXCERPT:
                is_paste = entry.size > _PASTE_TOKENS
                self._take(entry, quoting.excerpt(entry.text, _STUB_TOKENS) if is_paste else entry.text)
        self._take_whole(entries)

    def lengthen_clipped(self) -> None:
        clipped = [entry for entry in self.shown if entry.role == "user" and not self.is_whole(entry)]
        for done, entry in enumerate(clipped):
            limit = min(self._costs[entry] + self.room // (len(clipped) - done), CLIPPED_TOKENS)
            if limit > self._costs[entry]:
                self._take_up_to(entry, limit, paste=limit)

    def take_assistant_messages(self) -> None:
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
        if entry.intact and entry.size <= max(limit, _PASTE_TOKENS) and self._take(entry, entry.text):
            return
        limit = min(limit, paste) - quoting.cost(_block(entry, ""))
        text = quoting.excerpt(entry.text, limit) if limit >= _SMALLEST_EXCERPT else ""
        if len(text) > len(self.shown.get(entry, "")):
            self._take(entry, text)

    def _take(self, entry: Entry, text: str) -> bool:
        cost = quoting.cost(_block(entry, text))
        extra = cost - self._costs.get(entry, 0)
        if entry.day[1] and entry.day not in self._days:
            extra += quoting.cost(_day_heading(entry))
        if extra > self.room:
            return False
        self.room -= extra
        self.shown[entry], self._costs[entry] = text, cost
        self._days.add(entry.day)
        return True


def _day_heading(entry: Entry) -> str:
    return f"### {entry.day[1]}"


def _block(entry: Entry, text: str, *, with_question: bool = True) -> str:
    heading = f"[#{entry.ids[-1]} {entry.role}"
    if entry.speaker:
        heading += f" {entry.speaker}"
    if len(entry.ids) > 1:
        heading += f", said {len(entry.ids)} times"
    heading += "]" if entry.intact and text == entry.text else ", clipped]"
    if context := entry.context or (entry.question if with_question else ""):
        heading += f"\n(in reply to) {quoting.quote(quoting.one_line(context))}"
    return f"{heading}\n{quoting.quote(text)}"
