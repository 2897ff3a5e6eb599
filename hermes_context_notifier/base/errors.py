"""Failures that are put into words for a person."""

import errno
import sqlite3

from .messages import Phrase


class Refusal(Exception):
    """Something cannot be done, and the message says why in one line fit to show.

    One that a chat can see is made with `Refusal.of`, so that its words come from the catalogue.
    """

    @classmethod
    def of(cls, name: str, /, **values: object) -> "Refusal":
        """The refusal whose words are `refusal.<name>` in the catalogue."""
        return cls(Phrase(f"refusal.{name}", **values))


def cause(error: BaseException) -> Phrase | str:
    """Why `error` happened, for a chat: never a traceback or someone's text."""
    if isinstance(error, Refusal):
        return error.args[0] if isinstance(error.args[0], Phrase) else str(error)
    if isinstance(error, OSError):
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return Phrase("cause.disk_full")
        return Phrase("cause.file", detail=error.strerror or type(error).__name__)
    if isinstance(error, sqlite3.Error):
        if "locked" in str(error) or "busy" in str(error):
            return Phrase("cause.locked")
        return Phrase("cause.disk_full") if "is full" in str(error) else Phrase("cause.database", detail=error)
    return Phrase("cause.unexpected", kind=type(error).__name__)
