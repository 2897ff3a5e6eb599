"""The messages that wait for a handoff to end, kept on disk so that a restart does not lose them."""

from dataclasses import dataclass, replace

from ..store import Store, Table


@dataclass(frozen=True)
class HeldMessage:
    """A message as it is stored. Its text is masked."""

    id: str
    conversation: str = ""
    run: str = ""  # the gateway run that holds it
    address: str = "{}"  # Chat.address as JSON
    text: str = ""
    quoted_text: str = ""
    can_redeliver: int = 0  # not if masking changed it, it has an attachment, or Hermes may have begun on it
    held_at: float = 0.0


_TABLE = Table("held_messages", HeldMessage)
save = _TABLE.put
remove = _TABLE.delete


def mark_delivered(store: Store, message: HeldMessage) -> None:
    """Record that Hermes is about to get the message, so that it can never be run twice."""
    _TABLE.put(store, replace(message, can_redeliver=0))


def left_by_other_runs(store: Store, run: str) -> list[HeldMessage]:
    """The messages that an earlier run of the gateway did not see answered, oldest first."""
    return _TABLE.select(store, "run != ? ORDER BY held_at, rowid", run)


def forget(store: Store, keys: list[str]) -> None:
    """Remove the messages of these conversations."""
    for key in keys:
        remove(store, [message.id for message in _TABLE.select(store, "conversation = ?", key)])
