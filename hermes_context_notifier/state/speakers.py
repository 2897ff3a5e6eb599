"""Who was behind a name in a shared chat. Hermes' transcript has only the name, which anyone can copy."""

import re

from ..base import quoting
from .store import Store


def note(store: Store, key: str, name: str, user_id: str, at: float) -> None:
    """Record that `user_id` wrote under `name` in a conversation."""
    with store.writing():
        if behind(store, key, name, at) != user_id:
            store.execute("INSERT INTO speakers VALUES (?, ?, ?, ?)", key, _plain(name), user_id, at)


def behind(store: Store, key: str, name: str, at: float) -> str:
    """The id of whoever had written last under `name` by then, or else of the first who did. Empty if none has."""
    sql = "SELECT user_id, since FROM speakers WHERE conversation = ? AND name = ? ORDER BY since, rowid"
    rows = store.rows(sql, key, _plain(name))
    return str(next((user for user, since in reversed(rows) if since <= at), rows[0][0] if rows else ""))


def is_same_name(one: str, other: str) -> bool:
    return _plain(one) == _plain(other)


def _plain(name: str) -> str:
    """As much of a name as is read back from "[name] text" and "[name|id]"."""
    return quoting.name(re.split(r"[\]|]", name)[0])
