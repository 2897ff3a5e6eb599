"""Finds the exchanges of a continuity file that Hermes' transcript no longer has."""

import functools
from collections.abc import Callable

from .. import history
from ..home import Home
from ..text.transcript import Message
from .layout import Exchange

_COMPARED = 80  # characters; an exchange is clipped, and someone may have edited the rest
_TELLING = 40  # characters from which a reply alone shows that its exchange stands


def still_stands(home: Home, *, thorough: bool = True) -> Callable[[Exchange], bool]:
    """A test that fails for an exchange that was undone or retried, or whose session was deleted.

    One from a session that we never served passes. Unless `thorough`, a transcript is read only after an `/undo`.
    """

    @functools.cache
    def transcript(session_id: str) -> tuple[float, bool, list[Message]] | None:
        with home.database() as database:
            if (session := database.session(session_id)) is None:
                return None
            part = history.Part(tuple(database.lineage(database.newest_in_lineage(session_id))), "")
            was_undone = database.rewinds(part.sessions) > 0
            read = history.read(database, [part]) if was_undone or thorough else ()
            return session.started_at, was_undone, [each for each in read if each.role in ("user", "assistant")]

    def stands(exchange: Exchange) -> bool:
        if not history.sessions.get(home.store, exchange.session_id).updated_at or not exchange.ended_at:
            return True
        # Hermes makes a deleted session again, under the same id, if its chat goes on.
        if (found := transcript(exchange.session_id)) is None or found[0] > exchange.ended_at:
            return False
        _, was_undone, said = found
        asked = [each for each in said if each.role == "user" and _opening(exchange.user) in _as_recorded(each)]
        answered = any(
            each.role == "assistant" and _opening(each.text) == _opening(exchange.assistant) for each in said
        )
        if (was_undone or thorough) and not any(each.timestamp <= exchange.ended_at for each in said):
            return False  # `/retry` has emptied the session
        if asked:  # `/retry` asks the same again, later
            return answered or any(each.timestamp <= exchange.ended_at for each in asked)
        return not was_undone or (answered and len(exchange.assistant) >= _TELLING)

    return stands


def _as_recorded(message: Message) -> tuple[str, str]:
    return _opening(message.text), _opening(f"[{message.speaker}] {message.text}")


def _opening(text: str) -> str:
    return " ".join(text[: 4 * _COMPARED].split())[:_COMPARED]
