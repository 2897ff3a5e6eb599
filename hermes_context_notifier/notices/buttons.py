"""What each button means. A button itself carries only a random id, so a client cannot make one mean more."""

import json
import secrets
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ..home import Home
from ..store import Store, Table

_KEPT = 30  # for each conversation; an older one says that its session has moved on


@dataclass(frozen=True)
class StoredButton:
    """A command that can be given once, for one session. `verb` is empty if the button is unknown."""

    id: str
    conversation: str = ""
    session_id: str = ""
    address: str = ""  # `Chat.address` as JSON
    verb: str = ""
    is_used: bool = False


_TABLE = Table("buttons", StoredButton)
get = _TABLE.get


def prefix(home: Home) -> str:
    """How the ids of a profile's buttons begin. Several profiles can share a bot."""
    profile = home.path.name if home.path.parent.name == "profiles" else ""
    return f"carry:{zlib.crc32(profile.encode(errors='replace')):08x}:"


def add(home: Home, key: str, session_id: str, address: Mapping[str, object], verbs: Iterable[str]) -> dict[str, str]:
    """Make a button for each verb, and return their ids by verb."""
    store, ids = home.store, {verb: prefix(home) + secrets.token_hex(12) for verb in verbs}
    with store.writing():
        for verb, button_id in ids.items():
            _TABLE.put(store, StoredButton(button_id, key, session_id, json.dumps(address), verb))
        old = _TABLE.select(store, "conversation = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?", key, _KEPT)
        _TABLE.delete(store, [button.id for button in old])
    return ids


def use(store: Store, button_id: str) -> bool:
    """Use the button up, and return whether it was still unused."""
    with store.writing():
        button = get(store, button_id)
        if is_unused := bool(button.verb) and not button.is_used:
            _TABLE.put(store, replace(button, is_used=True))
    return is_unused


def forget(store: Store, keys: Iterable[str]) -> None:
    """Remove these conversations' buttons."""
    for key in keys:
        store.execute("DELETE FROM buttons WHERE conversation = ?", key)


def forget_sessions(store: Store, session_ids: Iterable[str]) -> None:
    """Remove these sessions' buttons, whose addresses name people and chats."""
    store.execute(
        "DELETE FROM buttons WHERE session_id IN (SELECT value FROM json_each(?))", json.dumps(list(session_ids))
    )
