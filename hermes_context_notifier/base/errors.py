"""Failures that are put into words for a person."""

import contextlib
import errno
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from .messages import Phrase, Quoted

# Answers to what someone asked for. Nothing is wrong with the plugin or the machine.
_ROUTINE = (
    *("nothing_said", "not_a_continuation", "parent_deleted", "still_working", "another_handoff", "note_too_long"),
    *("nothing_to_keep", "not_your_decision"),
    *("no_such_decision", "decision_replaced", "auto_needs_gateway", "export_in_group", "no_attachments"),
)


class Refusal(Exception):
    """Something cannot be done, and the message says why in one line fit to show.

    One that a chat can see is made with `Refusal.of`, so that its words come from the catalogue.
    """

    @classmethod
    def of(cls, name: str, /, **values: object) -> "Refusal":
        """The refusal whose words are `refusal.<name>` in the catalogue."""
        return cls(Phrase(f"refusal.{name}", **values))

    @property
    def is_routine(self) -> bool:
        return isinstance(self.args[0], Phrase) and self.args[0].key.removeprefix("refusal.") in _ROUTINE


@contextlib.contextmanager
def at(place: Path, kind: type[Exception]) -> Iterator[None]:
    """Give an error of this kind its place, unless it has one. SQLite names none, and nor does a failed write."""
    try:
        yield
    except kind as error:
        vars(error).setdefault("place", place)
        raise


def place_of(error: BaseException) -> Path | None:
    """The file or folder that could not be used, if that is known."""
    place = getattr(error, "place", None) or getattr(error, "filename", None)
    return Path(place) if isinstance(error, OSError | sqlite3.Error) and isinstance(place, str | Path) else None


def cause_for_chat(error: BaseException, home: Path) -> Phrase | str:
    """`cause` with its place. A chat is not told where `home` is: paths are given from there, or by their name."""

    def short(path: Path) -> Quoted:
        return Quoted(path.relative_to(home).as_posix() if home in path.parents else path.name)

    why = cause(error)
    if isinstance(why, str):
        return why.replace(f"{home}{os.sep}", "")
    why = Phrase(
        why.key, **{name: short(each) if isinstance(each, Path) else each for name, each in why.values.items()}
    )
    return Phrase("cause.at", cause=why, place=short(place)) if (place := place_of(error)) else why


def cause(error: BaseException) -> Phrase | str:
    """Why `error` happened: never a traceback or someone's text."""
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
