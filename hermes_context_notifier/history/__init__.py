"""Conversations, their chains of sessions, and the masked messages of those."""

from . import conversations, sessions
from .chains import Chain, Part, chain_of
from .messages import SEED_OPENINGS, Rereader, read, read_later
from .own_messages import without_gauges
from .seeds import seed_of

__all__ = [
    "SEED_OPENINGS",
    "Chain",
    "Part",
    "Rereader",
    "chain_of",
    "conversations",
    "read",
    "read_later",
    "seed_of",
    "sessions",
    "without_gauges",
]
