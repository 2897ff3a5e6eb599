"""Lets a turn ask whether any decision or summary has changed, for the price of one `stat`."""

import contextlib
import os
from pathlib import Path


class Changes:
    """Each change adds a byte to the file `tally`, so that other processes notice it."""

    def __init__(self, tally: Path) -> None:
        self._tally, self._own = tally, 0

    def note(self) -> None:
        """Call it once the change is committed."""
        self._own += 1  # for a file that cannot be written
        with contextlib.suppress(OSError), open(self._tally, "ab", opener=_open_private) as file:
            file.write(b".")

    def mark(self) -> tuple[int, int]:
        """A value that differs after each change."""
        try:
            return self._own, self._tally.stat().st_size
        except OSError:
            return self._own, 0


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
