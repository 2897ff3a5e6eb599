"""The table of the conversations that we have seen, and the session that each was last on."""

import json
import time
from collections.abc import Collection
from dataclasses import dataclass

from .store import Store, Table


@dataclass(frozen=True)
class Conversation:
    """One place where someone talks to Hermes. `updated_at` is zero for one that we have never seen."""

    key: str
    platform: str = ""
    session_id: str = ""
    updated_at: float = 0.0
    share: float | None = None  # percent of the wall after its last turn, which ranks it; None once it has moved


@dataclass(frozen=True)
class Choice:
    """The conversations on `platform`, or on any, except those that are on one of the sessions `ended`."""

    platform: str
    ended: Collection[str]

    @property
    def arguments(self) -> tuple[str, str]:
        return self.platform, json.dumps([*self.ended])


_CHOSEN = "? IN ('', platform) AND session_id NOT IN (SELECT value FROM json_each(?))"

_TABLE = Table("conversations", Conversation)
get = _TABLE.get


def touch(store: Store, key: str, *, platform: str = "", session_id: str = "", share: float | None = None) -> None:
    """Note that a conversation is in use. What is left empty stays as it was."""

    def touched(old: Conversation) -> Conversation:
        session = session_id or old.session_id
        kept = old.share if session == old.session_id else None
        return Conversation(key, platform or old.platform, session, time.time(), kept if share is None else share)

    _TABLE.update(store, key, touched)


def sessions_by_platform(store: Store) -> dict[str, set[str]]:
    """The sessions that each platform's conversations are on."""
    rows = store.rows("SELECT platform, json_group_array(session_id) FROM conversations GROUP BY platform")
    return {platform: set(json.loads(ids)) for platform, ids in rows}


def fullest(store: Store, choice: Choice, limit: int) -> list[Conversation]:
    """The chosen conversations that have a share, the largest first. A `limit` of -1 is none."""
    return _TABLE.select(store, f"share NOT NULL AND {_CHOSEN} ORDER BY share DESC LIMIT ?", *choice.arguments, limit)


def unranked(store: Store, choice: Choice) -> list[Conversation]:
    """The chosen conversations that have no share."""
    return _TABLE.select(store, f"share IS NULL AND {_CHOSEN}", *choice.arguments)


def on_sessions(store: Store, platform: str, session_ids: Collection[str]) -> list[Conversation]:
    """The conversations on `platform`, or on any, that were last on one of these sessions."""
    condition = "? IN ('', platform) AND session_id IN (SELECT value FROM json_each(?))"
    return _TABLE.select(store, condition, platform, json.dumps([*session_ids])) if session_ids else []


def count_from(store: Store, choice: Choice, share: float) -> int:
    """How many of the chosen conversations have at least this share."""
    sql = f"SELECT count(*) FROM conversations WHERE share >= ? AND {_CHOSEN}"
    return int(store.rows(sql, share, *choice.arguments)[0][0])


def unused_since(store: Store, moment: float) -> list[str]:
    """The keys of the conversations last used before `moment`."""
    return [conversation.key for conversation in _TABLE.select(store, "updated_at < ?", moment)]


def terminal_key(session_id: str) -> str:
    """The key of a terminal's conversation. Terminals are not told apart, so each session has its own."""
    return f"terminal:{session_id}"
