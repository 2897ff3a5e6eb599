"""Lets a turn ask whether anything that it depends on has changed, without touching a file."""

import itertools
from collections.abc import Iterable
from typing import Literal

from .bounded_dict import BoundedDict

# Decisions go by a chain's root, and a summary by its part's first session.
Key = tuple[Literal["decisions", "summary"], str]


class Changes:
    def __init__(self) -> None:
        self._clock = itertools.count(1)
        self._changed_at: BoundedDict[Key, int] = BoundedDict(10_000)

    def now(self) -> int:
        return next(self._clock)

    def note(self, key: Key) -> None:
        self._changed_at[key] = self.now()

    def since(self, moment: int, keys: Iterable[Key]) -> bool:
        return any((self._changed_at.get(key) or 0) > moment for key in keys)
