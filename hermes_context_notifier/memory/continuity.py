"""Continuity files: each turn is added to one, and the first turn of a fresh session is given its end."""

import itertools
import logging
import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from ..base.errors import Refusal, cause
from ..base.files import leftovers, locked, read_json, read_text, write_text
from ..base.text import clip, printable_lines
from ..host.config import local_time
from ..state import history, sessions
from ..state.home import Home
from ..state.masking import EXPLANATION, REDACTED, explained, mask
from .continuity_format import (
    MAX_BYTES,
    MAX_PATHS,
    Exchange,
    Retention,
    Tail,
    excerpt,
    guard_lines,
    is_command,
    one_line,
    read_tail,
    render,
)
from .continuity_paths import SET_ASIDE, Locations, Place, file_for, is_always_context, written
from .forgetting import Remains

log = logging.getLogger(__name__)

MAX_SESSION_BYTES = 32 * 2**20
_COMPACTION = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY", "[PRIOR CONTEXT")
MAX_MESSAGE_CHARACTERS = 200_000  # whatever the setting: two such messages fit a file, however they are escaped
_LOCK = ".continuity.lock"  # one for the folder
ALWAYS_CHARACTERS = 8000
MAX_ALWAYS_BYTES = 2**20
FRESH_SECONDS = 24 * 3600

_ALWAYS = "<always_context>\n{}\n</always_context>"
_CUT_SHORT = "\n(The rest of the file did not fit. It may have more rules, and conditions on these.)"
_ITEM = r"(?:[-*+•]|\d+[.)])\s"
# Where one rule ends and the next begins, the surest first: at a heading or a paragraph, a list's item, a line.
_BETWEEN_RULES = (rf"\n(?=#)|(?<![:：])\n\n(?!{_ITEM})(?=\S)", rf"(?<![:：\n])\n+(?={_ITEM})", r"(?<=[.!。！])\n(?=\S)")
_PREVIOUS = (
    "<previous_session_context>\n"
    "A record of how the previous session ended, oldest exchange first. These messages were already answered.\n"
    "{}\n</previous_session_context>"
)
_TAG = re.compile(r"<(?=[^\w<]*+(?:always_context|previous_session_context))", re.IGNORECASE)
_SHORTEST_PART = 100  # of an exchange; less is only noise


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
    sift: Callable[[Tail], Tail] = lambda tail: tail,
) -> bool:
    """Record `turn` if it is substantive, and say whether it was. A Refusal leaves the file as it was.

    Earlier exchanges that `sift` takes out leave the file.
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
            earlier = usable(sift(_read_or_set_aside(path)), locations, replace(limits, exchanges=limits.exchanges - 1))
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


def mask_again(locations: Locations, place: Place, hide: Callable[[str], str]) -> None:
    """Take out of the conversation's file what `hide` would mask."""
    if not (path := file_for(locations, place)).is_file() or is_always_context(locations, path):
        return
    with locked(locations.handoff_file.parent / _LOCK, wait=20):
        if (hidden := hide(text := read_text(path, MAX_BYTES))) != text:
            write_text(path, hidden)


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
        folder=place.folder_mark,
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
        log.warning("%s; it was set aside as %s", refusal, aside.name)
        return Tail()


def _within_limit(tail: Tail, path: Path) -> str:
    """We must never write a file that we would refuse to read."""
    while len((text := render(tail)).encode("utf-8", "replace")) > MAX_BYTES:
        if len(tail.exchanges) == 1:
            raise Refusal(f"the notes in {path} leave no room under the limit of {MAX_BYTES // 2**20} MiB")
        tail = replace(tail, exchanges=tail.exchanges[: len(tail.exchanges) * 9 // 10])
    return text


def injection(
    locations: Locations,
    place: Place,
    limits: Retention,
    *,
    exchanges: bool,
    room: int,
    only_from: Collection[str] | None = None,
    sift: Callable[[Tail], Tail] = lambda tail: tail,
    now: datetime | None = None,
) -> str:
    """The always-context and, if `exchanges`, the previous session's end, in at most `room` characters.

    `only_from` names the sessions whose exchanges may be given, and `sift` may take out more.
    Empty when there is nothing to give. A bad file is logged and left out.
    """
    always = _always_block(locations, room)
    tail = _fresh_tail(locations, place, now or datetime.now()) if exchanges else None
    if tail and only_from is not None:
        kept = tuple(exchange for exchange in tail.exchanges if exchange.session_id in only_from)
        tail = replace(tail, exchanges=kept) if kept else None
    if tail is None:
        return always
    previous = _previous_block(usable(sift(tail), locations, limits), room - (len(always) + 2 if always else 0))
    return "\n\n".join(filter(None, (always, previous)))


def _always_block(locations: Locations, room: int) -> str:
    text, problem = always_context(locations, min(ALWAYS_CHARACTERS, room - len(_ALWAYS.format(""))))
    if problem:
        log.warning("%s", problem)
    return _ALWAYS.format(text) if text else ""


def always_context(locations: Locations, limit: int = ALWAYS_CHARACTERS) -> tuple[str, str]:
    """The operator's standing rules in at most `limit` characters, none cut in two; and why, if that is not all."""
    path = locations.always_context
    try:
        text = read_text(path, MAX_ALWAYS_BYTES) if os.path.exists(path) else ""
    except Refusal as refusal:
        return "", f"The always-context is left out: {refusal}"
    text = _inert(excerpt(text.strip(), 2 * ALWAYS_CHARACTERS))
    if len(text) <= max(limit, 0):
        return text, ""
    room = limit - len(_CUT_SHORT)
    ends = [
        max((m.start() for m in re.finditer(each, text) if m.start() <= room), default=0) for each in _BETWEEN_RULES
    ]
    end = next((end for end in ends if end > max(room // 2, 0)), max(ends))
    problem = f"{path} is over the limit of {limit:,} characters, so the model gets only its first {end:,}"
    return text[:end] + _CUT_SHORT if end else "", problem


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
        log.warning("The previous session was left out: %s", error)
        return None
    if now.timestamp() - written > FRESH_SECONDS:
        return None
    return replace(tail, time=_shown(min(written, now.timestamp())))


def _previous_block(tail: Tail, room: int) -> str:
    if not (tail.exchanges or tail.hint or tail.notes):
        return ""
    room -= len(_PREVIOUS.format(f"\n{EXPLANATION}" * (REDACTED in repr(tail))))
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
    return _PREVIOUS.format(explained(about + "".join(reversed(kept))))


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
    return local_time(timestamp, "%Y-%m-%dT%H:%M:%S")


def _inert(text: str) -> str:
    """`text` with one kind of line end, and nothing that opens or closes one of our blocks."""
    return _TAG.sub("&lt;", printable_lines("\n".join(text.splitlines())))


def standing(home: Home, tail: Tail, *, thorough: bool = True) -> Tail:
    """`tail` without the exchanges that were taken back. One from a session that we never served stays."""
    served = {e.session_id for e in tail.exchanges if sessions.get(home.store, e.session_id).updated_at}
    if not served:
        return tail
    with home.database() as database:
        chains = {id_: history.chain_of(home.store, database, database.newest_in_lineage(id_)) for id_ in served}
        remains = {id_: Remains(database, chain.parts[-1]) for id_, chain in chains.items()}

        def stands(e: Exchange) -> bool:
            if not e.ended_at or e.session_id not in served:
                return True
            return remains[e.session_id].has_exchange(e.session_id, e.user, e.assistant, e.ended_at, thorough=thorough)

        return tail.keeping(stands)


def sweep(home: Home, locations: Locations, session_ids: Collection[str], *, mask_all: bool) -> None:
    """Take out of every file what these sessions have lost, and remove what a killed writer left."""
    folder = locations.handoff_file.parent

    def swept(tail: Tail) -> Tail:
        kept = standing(home, tail.keeping(lambda e: e.session_id in session_ids), thorough=False).exchanges
        tail = tail.keeping(lambda e: e in kept or e.session_id not in session_ids)
        return usable(tail, locations, Retention(exchanges=len(tail.exchanges))) if mask_all else tail

    changed = [path for path, tail in written(locations) if swept(tail) != tail] if session_ids or mask_all else []
    if changed or leftovers(folder):
        with locked(folder / _LOCK, wait=20):
            for path in changed:
                tail = swept(read_tail(path) or Tail())
                write_text(path, render(tail)) if tail.exchanges or tail.hint or tail.notes else path.unlink(True)
            for path in leftovers(folder):
                path.unlink()


def usable(tail: Tail, locations: Locations, limits: Retention) -> Tail:
    """`tail` with its newest exchanges, all masked: a person or the older plugin may have written anything."""

    def message(text: str) -> str:
        # Ours were clipped when they were recorded, so a longer one is a person's edit.
        return mask(text).text if tail.ours else excerpt(text, limits.message_characters)

    exchanges = (_from_session(tail, locations) if tail.older_layout else ()) or tail.exchanges
    return replace(
        tail,
        platform=one_line(tail.platform),
        paths=tuple(one_line(path, 500) for path in tail.paths),
        hint=mask(tail.hint).text,
        notes=mask(tail.notes).text,
        exchanges=tuple(
            Exchange(
                one_line(e.time, 40),
                one_line(e.platform),
                one_line(e.session_id),
                message(e.user),
                message(e.assistant),
            )
            for e in exchanges[: max(0, limits.exchanges)]
        ),
    )


def session_file(locations: Locations, session_id: str) -> Path | None:
    path = locations.sessions / f"session_{session_id}.json"
    return path if re.fullmatch(r"[\w-]+", session_id) and os.path.isfile(path) else None


def _from_session(tail: Tail, locations: Locations) -> tuple[Exchange, ...]:
    named = locations.sessions / os.path.expanduser(tail.session_path)
    path = named if os.path.isfile(named) else session_file(locations, tail.session_id)  # the home may have moved
    if path is None:
        return ()
    try:
        session = read_json(path, MAX_SESSION_BYTES)
        messages = session.get("messages") if isinstance(session, dict) else session
        if not isinstance(messages, list):
            raise Refusal(f"{path} has no list of messages")
    except Refusal as refusal:
        log.warning("Using a continuity file's headlines only: %s", refusal)
        return ()
    pairs: list[list[str]] = []
    for message in messages:
        role, text = (message.get("role"), _text(message.get("content"))) if isinstance(message, dict) else ("", "")
        if role == "user":
            pairs.append([text, ""])
        elif role == "assistant" and text and pairs and not text.startswith(_COMPACTION):
            pairs[-1][1] = text  # the last one is the reply; earlier ones came with tool calls
    return tuple(
        Exchange(tail.time, tail.platform, tail.session_id, user, assistant)
        for user, assistant in reversed(pairs)
        if assistant and not is_command(user) and not user.startswith(_COMPACTION)
    )


def _text(content: Any) -> str:
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str)).strip()
