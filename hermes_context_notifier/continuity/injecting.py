"""What the first turn of a fresh session is given."""

import logging
import os
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import datetime

from ..core.errors import Refusal
from ..core.files import read_text
from ..host import clock
from ..text.printable import printable_lines
from ..text.transcript import clip
from .escapes import guard_lines
from .importing import usable
from .layout import Exchange, Retention, Tail, excerpt
from .locations import Locations
from .names import Place, file_for
from .reading import read_tail

logger = logging.getLogger(__name__)

ALWAYS_CHARACTERS = 1500
MAX_ALWAYS_BYTES = 2**20
FRESH_SECONDS = 24 * 3600

_ALWAYS = "<always_context>\n{}\n</always_context>"
_PREVIOUS = (
    "<previous_session_context>\n"
    "A record of how the previous session ended, oldest exchange first. These messages were already answered.\n"
    "{}\n</previous_session_context>"
)
_TAG = re.compile(r"<(?=[^\w<]*+(?:always_context|previous_session_context))", re.IGNORECASE)
_SHORTEST_PART = 100  # of an exchange; less is only noise


def injection(
    locations: Locations,
    place: Place,
    limits: Retention,
    *,
    exchanges: bool,
    room: int,
    only_from: Collection[str] | None = None,
    stands: Callable[[Exchange], bool] = bool,
    now: datetime | None = None,
) -> str:
    """The always-context and, if `exchanges`, the previous session's end, in at most `room` characters.

    `only_from` names the sessions whose exchanges may be given, and each must pass `stands`.
    Empty when there is nothing to give. A bad file is logged and left out.
    """
    always = _always_block(locations, room)
    tail = _fresh_tail(locations, place, now or datetime.now()) if exchanges else None
    if tail and only_from is not None:
        kept = tuple(exchange for exchange in tail.exchanges if exchange.session_id in only_from)
        tail = replace(tail, exchanges=kept) if kept else None
    if tail is None:
        return always
    previous = _previous_block(
        usable(tail.keeping(stands), locations, limits), room - (len(always) + 2 if always else 0)
    )
    return "\n\n".join(filter(None, (always, previous)))


def _always_block(locations: Locations, room: int) -> str:
    limit = min(ALWAYS_CHARACTERS, room - len(_ALWAYS.format("")))
    if limit < 2 or not os.path.exists(locations.always_context):
        return ""
    try:
        text = read_text(locations.always_context, MAX_ALWAYS_BYTES)
    except Refusal as refusal:
        logger.warning("The always-context was left out: %s", refusal)
        return ""
    text = clip(_inert(excerpt(text.strip(), limit)), limit)
    return _ALWAYS.format(text) if text else ""


def _fresh_tail(locations: Locations, place: Place, now: datetime) -> Tail | None:
    paths = [file_for(locations, place)]
    if locations.legacy_fallback:  # the operator's word that files without an owner may be read
        paths += [file_for(locations, replace(place, shared=True)), locations.handoff_file]
    # Only the first that exists: a stale or broken file is no reason to read someone else's.
    path = next((path for path in paths if os.path.lexists(path)), None)
    try:
        if path is None or (tail := read_tail(path)) is None or tail.template:
            return None
        written = tail.written_at() or path.stat().st_mtime
    except (Refusal, OSError) as error:
        logger.warning("The previous session was left out: %s", error)
        return None
    if now.timestamp() - written > FRESH_SECONDS:
        return None
    return replace(tail, time=_shown(min(written, now.timestamp())))


def _previous_block(tail: Tail, room: int) -> str:
    if not (tail.exchanges or tail.hint or tail.notes):
        return ""
    room -= len(_PREVIOUS.format(""))
    if room < 2 * _SHORTEST_PART:
        return ""
    facts = {
        "Time": tail.time,
        "Platform": tail.platform,
        "Files": clip(", ".join(tail.paths), 1000),
        "Hint": clip(tail.resume_hint(), 1000),
        "Notes": tail.notes and "\n" + tail.notes,
    }
    about = "\n".join(f"{name}: {value}" for name, value in facts.items() if value)
    about = clip(guard_lines(_inert(about)), room // 2 if tail.exchanges else room)
    room -= len(about)
    kept: list[str] = []
    for exchange in tail.exchanges:
        text, whole = _exchange(exchange, room)
        kept.append(text)
        room -= len(text)
        if not whole:
            break
    return _PREVIOUS.format(about + "".join(reversed(kept)))


def _exchange(exchange: Exchange, room: int) -> tuple[str, bool]:
    """As much of the exchange as fits, and whether that is all of it."""
    frame = "\n\n### Exchange @ {}\nUSER: {}\nHERMES: {}"
    when = _shown(exchange.ended_at - 1) if exchange.ended_at else exchange.time
    time, user, assistant = (guard_lines(_inert(text)) for text in (when, exchange.user, exchange.assistant))
    room -= len(frame.format(time, "", ""))
    if len(user) + len(assistant) <= room:
        return frame.format(time, user, assistant), True
    if room < _SHORTEST_PART:
        return "", False
    user = clip(user, max(room // 2, room - len(assistant)))
    return frame.format(time, user, clip(assistant, room - len(user))), False


def _shown(timestamp: float) -> str:
    """A file has the server's time, as the older plugin's do. The model is told Hermes'."""
    return clock.shown(timestamp, "%Y-%m-%dT%H:%M:%S")


def _inert(text: str) -> str:
    """`text` with one kind of line end, and nothing that opens or closes one of our blocks."""
    return _TAG.sub("&lt;", printable_lines("\n".join(text.splitlines())))
