"""Logs the failures that must cost nobody a reply."""

import contextlib
import logging
import sqlite3
import time
import traceback
from collections.abc import Iterator

from ..base.bounded_dict import BoundedDict
from ..base.errors import Refusal, place_of
from .masking import mask

log = logging.getLogger(__name__)

_logged: BoundedDict[str, float] = BoundedDict(200)


def report(doing: str, error: Exception) -> None:
    """Log `error` without secrets or anyone's text. The same one is logged once an hour."""
    if isinstance(error, Refusal) and error.is_routine:
        return log.info("%s was declined: %s", doing, error)
    expected = isinstance(error, Refusal | OSError | sqlite3.Error)
    text = f"{doing} failed: {error if expected else type(error).__name__}"
    text += f" (in {place})" if (place := place_of(error)) else ""
    now = time.monotonic()
    if (last := _logged.get(text)) is None or now - last > 3600:
        _logged[text] = now
        # Frames alone: an unexpected error's message may quote the chat.
        frames = "" if expected else "\n" + "".join(traceback.format_tb(error.__traceback__))
        log.warning("%s%s", mask(text).text, frames)


@contextlib.contextmanager
def reported(doing: str) -> Iterator[None]:
    """Log whatever the block raises, and go on."""
    try:
        yield
    except Exception as error:
        report(doing, error)
