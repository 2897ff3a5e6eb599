"""Failures that are put into words for a person."""

import errno
import sqlite3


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
