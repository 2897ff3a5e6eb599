"""Adds a turn to its continuity file."""

import itertools
import logging
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from ..core.errors import Refusal, cause
from ..core.files import locked, write_text
from .importing import session_file, usable
from .layout import MAX_BYTES, MAX_PATHS, Exchange, Retention, Tail, excerpt, is_command, one_line, render
from .locations import Locations
from .names import SET_ASIDE, Place, file_for, is_always_context
from .reading import read_tail

logger = logging.getLogger(__name__)

MAX_MESSAGE_CHARACTERS = 200_000  # whatever the setting: two such messages fit a file, however they are escaped
_LOCK = ".continuity.lock"  # one for the folder


@dataclass(frozen=True, slots=True)
class CompletedTurn:
    """A user's message and the reply to it, unmasked, with the paths that the turn's tools touched."""

    session_id: str
    model: str
    user: str
    assistant: str
    paths: Sequence[str]
    time: datetime


def record(
    locations: Locations,
    place: Place,
    limits: Retention,
    turn: CompletedTurn,
    stands: Callable[[Exchange], bool] = bool,
) -> bool:
    """Record `turn` if it is substantive, and say whether it was. A Refusal leaves the file as it was.

    Earlier exchanges that fail `stands` leave the file.
    """
    size = len(turn.user.strip()) + len(turn.assistant.strip())
    if size < max(1, limits.min_characters) or limits.exchanges < 1 or is_command(turn.user):
        return False
    latest = _tail_of(turn, locations, place, min(limits.message_characters, MAX_MESSAGE_CHARACTERS))
    try:
        with locked(locations.handoff_file.parent / _LOCK, wait=20):
            path = file_for(locations, place)
            if is_always_context(locations, path):
                raise Refusal(f"{path} is also the always-context file, which is never written")
            earlier = usable(
                _read_or_set_aside(path).keeping(stands), locations, replace(limits, exchanges=limits.exchanges - 1)
            )
            tail = replace(
                latest,
                exchanges=latest.exchanges + tuple(_dated(exchange, latest.time) for exchange in earlier.exchanges),
                hint=earlier.hint if earlier.ours else "",
                notes=earlier.notes,
            )
            write_text(path, _within_limit(tail, path))
    except OSError as error:
        raise Refusal(f"the continuity file cannot be written: {cause(error)}") from error
    return True


def _tail_of(turn: CompletedTurn, locations: Locations, place: Place, limit: int) -> Tail:
    time = turn.time.astimezone().replace(tzinfo=None) if turn.time.tzinfo else turn.time
    exchange = Exchange(
        time.isoformat(timespec="seconds"),
        one_line(place.platform) or "cli",
        one_line(turn.session_id),
        excerpt(turn.user, limit),
        excerpt(turn.assistant, limit),
    )
    paths = filter(None, (one_line(path, 500) for path in dict.fromkeys(turn.paths)))
    return Tail(
        platform=exchange.platform,
        session_id=exchange.session_id,
        time=exchange.time,
        model=one_line(turn.model),
        session_path=one_line(str(session_file(locations, turn.session_id) or ""), 1000),
        paths=tuple(itertools.islice(paths, MAX_PATHS)),
        exchanges=(exchange,),
    )


def _dated(exchange: Exchange, now: str) -> Exchange:
    """The older layout may lack a time, without which a heading would not be read as one."""
    return exchange if re.fullmatch(r"\d[^(]{4,39}", exchange.time) else replace(exchange, time=now)


def _read_or_set_aside(path: Path) -> Tail:
    try:
        return read_tail(path) or Tail()
    except Refusal as refusal:
        # A failed read says nothing about the content, and a folder or a device is not ours to move.
        if isinstance(refusal.__cause__, OSError) or not path.is_file():
            raise
        stem = f"{path.name}{SET_ASIDE}{datetime.now():%Y%m%d-%H%M%S}"
        names = (path.with_name(f"{stem}-{number}") for number in itertools.count(1))
        aside = path.rename(next(name for name in names if not os.path.lexists(name)))
        logger.warning("%s; it was set aside as %s", refusal, aside.name)
        return Tail()


def _within_limit(tail: Tail, path: Path) -> str:
    """We must never write a file that we would refuse to read."""
    while len((text := render(tail)).encode("utf-8", "replace")) > MAX_BYTES:
        if len(tail.exchanges) == 1:
            raise Refusal(f"the notes in {path} leave no room under the limit of {MAX_BYTES // 2**20} MiB")
        tail = replace(tail, exchanges=tail.exchanges[: len(tail.exchanges) * 9 // 10])
    return text
