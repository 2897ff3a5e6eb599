"""The record that a continuation was seeded with, as Hermes stored it."""

from ..host.content import text_of
from ..host.database import Database
from .authors import SEED_OPENING
from .chains import Part


def seed_of(database: Database, part: Part) -> tuple[int, str] | None:
    """The row and text of the part's seed, even if it was undone. None if it has none, or Hermes has deleted it."""
    first = next(database.rows(part.sessions), None) if part.began == "handoff" else None
    text = text_of(first["content"]) if first else ""
    return (first["id"], text) if first and text.startswith(SEED_OPENING) else None
