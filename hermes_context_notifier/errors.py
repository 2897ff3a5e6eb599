"""Failures that are put into words for a person, or for the log."""

import contextlib
import errno
import logging
import sqlite3
import time
import traceback
from collections.abc import Iterator

from .recent import Recent

log = logging.getLogger(__name__)

_logged: Recent[str, float] = Recent(200)


class Refusal(Exception):
    """Something cannot be done, and the message says why in one line fit to show."""


def cause(error: BaseException) -> str:
    """Why `error` happened, for a chat: never a path, a traceback or someone's text."""
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, OSError):
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return "the disk is full"
        return f"a file could not be used ({error.strerror or type(error).__name__})"
    if isinstance(error, sqlite3.Error):
        if "locked" in str(error) or "busy" in str(error):
            return "a database is locked by another program"
        return "the disk is full" if "is full" in str(error) else f"a database failed ({error})"
    return f"an unexpected {type(error).__name__} (see Hermes' log)"


def report(doing: str, error: Exception) -> None:
    """Log a failure that must cost nobody a reply. The same one is logged once an hour."""
    from .masking import mask

    expected = isinstance(error, Refusal | OSError | sqlite3.Error)
    text = f"{doing} failed: {error if expected else type(error).__name__}"
    now = time.monotonic()
    if (last := _logged.get(text)) is None or now - last > 3600:
        _logged[text] = now
        # Frames alone: an unexpected error's message may quote the chat.
        frames = "" if expected else "\n" + "".join(traceback.format_tb(error.__traceback__))
        log.warning("%s%s", mask(text).text, frames)


@contextlib.contextmanager
def reported(doing: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        report(doing, error)
