"""Lets a turn ask whether anything that it depends on has changed, for the price of one `stat`."""

import contextlib
import itertools
import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from .bounded_dict import BoundedDict

# Decisions go by a chain's root, and a summary by its part's first session.
Key = tuple[Literal["decisions", "summary"], str]


class Changes:
    """What has changed, and when. Each change adds a byte to the file `tally`, so that other processes notice it."""

    def __init__(self, tally: Path) -> None:
        self._clock = itertools.count(1)
        self._changed_at: BoundedDict[Key, int] = BoundedDict(10_000)
        self._tally, self._counting = tally, threading.Lock()
        self._known_size, self._changed_elsewhere_at = self._size(), 0

    def now(self) -> int:
        return next(self._clock)

    def note(self, key: Key) -> None:
        """Call it once the change is committed."""
        self._changed_at[key] = self.now()
        with self._counting, contextlib.suppress(OSError):  # the change itself has been made
            with open(self._tally, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(b".")
            self._known_size += 1

    def since(self, moment: int, keys: Iterable[Key]) -> bool:
        """Whether any of `keys` may have changed after `moment`. Another process may have changed any."""
        with self._counting:
            if (size := self._size()) != self._known_size:
                self._known_size, self._changed_elsewhere_at = size, self.now()
        return self._changed_elsewhere_at > moment or any((self._changed_at.get(key) or 0) > moment for key in keys)

    def _size(self) -> int:
        try:
            return self._tally.stat().st_size
        except OSError:
            return 0
