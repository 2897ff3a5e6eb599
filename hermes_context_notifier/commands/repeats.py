"""The commands that have run, because some platforms deliver a message again after a reconnect or a restart."""

from collections.abc import Iterable
from typing import NamedTuple

from ..store import Store

KEPT = 10_000


class SeenCommand(NamedTuple):
    """A command as delivered. The verb counts, since an edited message keeps its id."""

    conversation: str
    message_id: str
    verb: str


def note(store: Store, seen: SeenCommand) -> None:
    """Record that a command has run. Only the latest are kept."""
    with store.writing():
        row = store.execute("INSERT INTO seen_commands VALUES (?, ?, ?)", *seen)
        store.execute("DELETE FROM seen_commands WHERE rowid <= ?", row - KEPT)


def latest(store: Store) -> list[SeenCommand]:
    """The commands that have run, oldest first."""
    return [SeenCommand(*row) for row in store.rows("SELECT * FROM seen_commands ORDER BY rowid")]


def forget(store: Store, keys: Iterable[str]) -> None:
    """Remove the commands of these conversations."""
    for key in keys:
        store.execute("DELETE FROM seen_commands WHERE conversation = ?", key)
