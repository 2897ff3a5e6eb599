"""The table of the conversations that we have seen, and the session that each was last on."""

import time
from dataclasses import dataclass

from .store import Store, Table


@dataclass(slots=True)  # a frozen one is slow to make, and the list makes one for each
class Conversation:
    """One place where someone talks to Hermes. `updated_at` is zero for one that we have never seen."""

    key: str
    platform: str = ""
    session_id: str = ""
    updated_at: float = 0.0
    share: float | None = None  # percent of the wall after its last turn, which ranks it; None once it has moved


_TABLE = Table("conversations", Conversation)
get = _TABLE.get


def touch(store: Store, key: str, *, platform: str = "", session_id: str = "", share: float | None = None) -> None:
    """Note that a conversation is in use. What is left empty stays as it was."""

    def touched(old: Conversation) -> Conversation:
        session = session_id or old.session_id
        kept = old.share if session == old.session_id else None
        return Conversation(key, platform or old.platform, session, time.time(), kept if share is None else share)

    _TABLE.update(store, key, touched)


def read_all(store: Store) -> list[Conversation]:
    """Every conversation that we have seen."""
    return _TABLE.select(store, "true")


def unused_since(store: Store, moment: float) -> list[str]:
    """The keys of the conversations last used before `moment`."""
    return [conversation.key for conversation in _TABLE.select(store, "updated_at < ?", moment)]


def terminal_key(session_id: str) -> str:
    """The key of a terminal's conversation. Terminals are not told apart, so each session has its own."""
    return f"terminal:{session_id}"
