"""Guesses how much a message would be missed, without a model or a word list.

A message matters when it brings up something that the user comes back to: a name, a figure, a step of
a plan. So it earns a point for each word that it was first to use and that a later user message takes up.
"""

import re
import string
from dataclasses import dataclass

from ..text.transcript import Message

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


@dataclass(slots=True)
class Worth:
    """Grows as later messages are read. With no points, a message adds nothing."""

    points: int


class SalienceScorer:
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
