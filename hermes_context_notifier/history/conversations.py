"""The table of the conversations that we have seen, and the session that each was last on."""

import time
from dataclasses import dataclass

from ..store import Store, Table


@dataclass(frozen=True)
class Conversation:
    """One place where someone talks to Hermes. `updated_at` is zero for one that we have never seen."""

    key: str
    platform: str = ""
    session_id: str = ""
    updated_at: float = 0.0


_TABLE = Table("conversations", Conversation)
get = _TABLE.get
forget = _TABLE.delete


def touch(store: Store, key: str, *, platform: str = "", session_id: str = "") -> None:
    """Note that a conversation is in use. What is left empty stays as it was."""
    _TABLE.update(
        store, key, lambda c: Conversation(key, platform or c.platform, session_id or c.session_id, time.time())
    )


def unused_since(store: Store, moment: float) -> list[str]:
    """The keys of the conversations last used before `moment`."""
    return [conversation.key for conversation in _TABLE.select(store, "updated_at < ?", moment)]


def terminal_key(session_id: str) -> str:
    """The key of a terminal's conversation. Terminals are not told apart, so each session has its own."""
    return f"terminal:{session_id}"
