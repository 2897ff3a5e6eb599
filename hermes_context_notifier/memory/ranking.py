"""Orders a chain's passages for a query, by that chain's statistics alone."""

import heapq
import math
import sqlite3
from collections import defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

from . import passages
from .passages import PASSAGE_BITS, Session, Turn
from .terms import fold, literals, query_terms


class Hit(NamedTuple):
    score: float
    key: int
    turn: Turn
    text: str


def rank(
    connection: sqlite3.Connection, sessions: Sequence[Session], query: str, in_prompt: Container[int]
) -> list[Hit]:
    total = sum(session.passages for session in sessions)
    scores: defaultdict[int, float] = defaultdict(float)
    for term in query_terms(query):
        keys = passages.holding(connection, sessions, term)
        weight = math.log(1 + (total - len(keys) + 0.5) / (len(keys) + 0.5))
        for key in keys:
            scores[key] += weight
    best = heapq.nlargest(100, scores, key=scores.__getitem__)
    turns = passages.read_turns(connection, {key >> PASSAGE_BITS for key in best})
    hits = []
    for key, text in passages.read_passages(connection, best).items():
        turn = turns[key >> PASSAGE_BITS]
        hits.append(
            Hit(
                scores[key]
                * (1 + sum(literal in fold(text) for literal in literals(query)))
                * (0.3 if turn.message_id in in_prompt else 1),
                key,
                turn,
                text,
            )
        )
    return sorted(hits, reverse=True)
