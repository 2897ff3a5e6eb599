"""Conversations, their chains of sessions, and the masked messages of those."""

from . import conversations, sessions
from .authors import SEED_OPENING, said_in_turn
from .chains import Chain, Part, chain_of
from .messages import Rereader, read, read_later
from .own_messages import without_gauges
from .seeds import seed_of

SEED_OPENINGS = (SEED_OPENING, "<handoff_reading>")

__all__ = [
    "SEED_OPENING",
    "SEED_OPENINGS",
    "Chain",
    "Part",
    "Rereader",
    "chain_of",
    "conversations",
    "read",
    "read_later",
    "said_in_turn",
    "seed_of",
    "sessions",
    "without_gauges",
]
