"""Handoffs that have begun, and are not yet both settled and told."""

import json
import logging
from dataclasses import dataclass, field
from typing import Any

from ..host import sessions
from ..state.store import Store

log = logging.getLogger(__name__)

STEPS = ("requested", "measured", "exported", "carried", "opened", "seeded", "verified", "switched", "recorded")


@dataclass
class JournalEntry:
    """A handoff's progress on disk.

    `details` has what recovery needs: the chat's address, its model and effort, what was copied, and the link.
    """

    store: Store
    id: int
    conversation: str
    parent: str
    child: str  # chosen at the start, so that a half-made child can always be found
    step: str
    details: dict[str, Any] = field(default_factory=dict)
    settled: bool = False  # the child is recorded, or removed

    def reached(self, step: str, **details: Any) -> None:
        self.step = step
        self.details |= details
        sql = "UPDATE journal SET conversation = ?, parent = ?, step = ?, details = ? WHERE id = ?"
        self.store.execute(sql, self.conversation, self.parent, step, json.dumps(self.details), self.id)
        log.info("Handoff of %s: %s", self.parent, step)

    def has_reached(self, step: str) -> bool:
        return STEPS.index(self.step) >= STEPS.index(step)

    @property
    def fork(self) -> str:
        """If the child is for another chat than the parent's, the command: "thread" or "take"."""
        return str(self.details.get("fork", ""))

    @property
    def left(self) -> str:
        """The session that the conversation was on."""
        return str(self.details.get("left", self.parent))

    @property
    def has_listener(self) -> bool:
        """Whether a chat is waiting to hear the outcome."""
        return "address" in self.details

    def close(self) -> None:
        """The user knows the outcome. If there is tidying left, the entry stays for `engine.sweep`."""
        if self.settled or not self.has_reached("carried"):
            self.store.execute("DELETE FROM journal WHERE id = ?", self.id)
        else:
            self.details.pop("address", None)
            self.reached(self.step)


def begin(store: Store, conversation: str, parent: str, **details: Any) -> JournalEntry:
    """Record that a handoff of `parent` has been asked for."""
    child = sessions.new_id()
    sql = "INSERT INTO journal (conversation, parent, child, step, details) VALUES (?, ?, ?, ?, ?)"
    number = store.execute(sql, conversation, parent, child, STEPS[0], json.dumps(details))
    log.info("Handoff of %s: %s", parent, STEPS[0])
    return JournalEntry(store, number, conversation, parent, child, STEPS[0], details)


def unfinished(store: Store) -> list[JournalEntry]:
    """The handoffs that are under way, or were interrupted, oldest first."""
    rows = store.rows("SELECT * FROM journal ORDER BY id")
    return [JournalEntry(store, **{**row, "details": json.loads(row["details"])}) for row in rows]
