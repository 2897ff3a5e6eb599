"""Finds the exchanges of a continuity file that Hermes' transcript no longer has."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from .. import history
from ..home import Home
from ..text.transcript import Message
from .layout import Exchange

_COMPARED = 80  # characters; an exchange is clipped, and someone may have edited the rest
_TELLING = 40  # characters from which a reply alone shows that its exchange stands


class _Transcript(NamedTuple):
    started_at: float
    was_undone: bool
    said: list[Message] | None  # None if it was not read
    branches: list[str]

    def asking(self, exchange: Exchange) -> list[Message]:
        return [
            each for each in self.said or () if each.role == "user" and _opening(exchange.user) in _as_recorded(each)
        ]

    def answers(self, exchange: Exchange) -> bool:
        replies = (_opening(each.text) for each in self.said or () if each.role == "assistant")
        return _opening(exchange.assistant) in replies


def still_stands(home: Home, *, thorough: bool = True) -> Callable[[Exchange], bool]:
    """A test that fails for an exchange that was undone or retried, or whose session was deleted.

    One from a session that we never served passes. Unless `thorough`, a transcript is read only after an `/undo`.
    """

    @functools.cache
    def transcript(session_id: str) -> _Transcript | None:
        with home.database() as database:
            if (session := database.session(session_id)) is None:
                return None
            part = history.Part(tuple(database.lineage(database.newest_in_lineage(session_id))), "")
            was_undone = database.rewinds(part.sessions) > 0
            said = (each for each in history.read(database, [part]) if each.role in ("user", "assistant"))
            branches = [branch for each in part.sessions for branch in database.branches_of(each)]
            return _Transcript(session.started_at, was_undone, list(said) if was_undone or thorough else None, branches)

    @functools.cache
    def was_served(session_id: str) -> bool:
        return bool(history.sessions.get(home.store, session_id).updated_at)

    def is_in_branches(exchange: Exchange, ended_at: float, origin: _Transcript) -> bool:
        """`/branch` copies an exchange, and the copy can be taken back too."""
        later = (each for each in map(transcript, origin.branches) if each and each.started_at > ended_at - 1)
        return all(
            (each.said is None or (each.asking(exchange) and each.answers(exchange)))
            and is_in_branches(exchange, ended_at, each)
            for each in later
        )

    def stands(exchange: Exchange) -> bool:
        ended_at = exchange.ended_at
        if not ended_at or not was_served(exchange.session_id):
            return True
        # Hermes makes a deleted session again, under the same id, if its chat goes on.
        if (own := transcript(exchange.session_id)) is None or own.started_at > ended_at:
            return False
        return _is_in(own, exchange, ended_at) and is_in_branches(exchange, ended_at, own)

    return stands


def _is_in(own: _Transcript, exchange: Exchange, ended_at: float) -> bool:
    if own.said is None:
        return True
    if not any(each.timestamp <= ended_at for each in own.said):
        return False  # `/retry` has emptied the session
    if asked := own.asking(exchange):  # `/retry` asks the same again, later
        return own.answers(exchange) or any(each.timestamp <= ended_at for each in asked)
    return not own.was_undone or (own.answers(exchange) and len(exchange.assistant) >= _TELLING)


def _as_recorded(message: Message) -> tuple[str, str]:
    return _opening(message.text), _opening(f"[{message.speaker}] {message.text}")


def _opening(text: str) -> str:
    return " ".join(text[: 4 * _COMPARED].split())[:_COMPARED]
