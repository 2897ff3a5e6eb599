"""The notices that stand in each chat: its gauge, and earlier ones that could not be removed yet."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..store import Store, Table


@dataclass(frozen=True)
class Gauge:
    """A message of ours that shows a notice."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    conversation: str = ""
    session_id: str = ""
    place: str = ""  # the bot and the chat, without which `message_id` means nothing
    message_id: str = ""
    sent_at: float = 0.0
    emoji: str = ""
    without_offer: str = ""  # its text once the offer no longer holds; empty if it makes none
    is_replaced: bool = False
    failures: int = 0  # to remove it


_TABLE = Table("gauges", Gauge)
put = _TABLE.put
remove = _TABLE.delete


def standing(store: Store, key: str) -> list[Gauge]:
    """The conversation's gauges, oldest first. All but the last are replaced."""
    return _TABLE.select(store, "conversation = ? ORDER BY rowid", key)


def mark_replaced(store: Store, key: str) -> None:
    """Record that a later message has taken the place of the conversation's gauge."""
    store.execute("UPDATE gauges SET is_replaced = 1 WHERE conversation = ?", key)


def forget(store: Store, keys: Iterable[str]) -> None:
    """Remove what is stored of these conversations' gauges."""
    for key in keys:
        store.execute("DELETE FROM gauges WHERE conversation = ?", key)
