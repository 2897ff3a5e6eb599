"""Conversations, their chains of sessions, and the masked messages of those."""

from . import conversations, sessions
from .authors import SEED_OPENING, opens_like_a_seed, said_in_turn
from .chains import Chain, Part, chain_of
from .messages import Rereader, read, read_later
from .own_messages import without_gauges
from .seeds import seed_of

__all__ = [
    "SEED_OPENING",
    "Chain",
    "Part",
    "Rereader",
    "chain_of",
    "conversations",
    "opens_like_a_seed",
    "read",
    "read_later",
    "said_in_turn",
    "seed_of",
    "sessions",
    "without_gauges",
]
