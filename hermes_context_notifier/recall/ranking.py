"""Orders a chain's passages for a query, by that chain's statistics alone.

A passage scores for each term that it holds, that its message holds, and, failing both, that a message
close by holds: an answer seldom repeats the words of its question. Rare terms weigh most, as in BM25.
"""

import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Sequence
from typing import NamedTuple

from ..text import terms
from . import passages
from .passages import PASSAGE_BITS, Session, Turn

_SHORTLIST = 40  # of passages, and of messages; only these and their neighbours are read
_NEAR = ((1, 1.0), (-1, 0.7), (2, 0.5), (-2, 0.35))  # turns after a match, and what they keep of it; falling
_LONG = 0.35  # how fast a score falls with the length of its message and its passage
_LONGEST = 30  # passages: beyond this a message is not more vague, only bigger
_HEADING = 32  # characters that a passage costs beside its own
_NAMED = 2.0  # for a message by someone whom the query names
_EXACT = 4.0  # for a passage that spells out an id or a path of the query's
_IN_PROMPT = 0.25
_COMMON_SHARE, _FEWEST_COMMON = 16, 1000  # a term in one passage of 16, and in 1,000 at least, is common
_WEAKEST = 0.05  # of the best score; anything less only fills the budget


class Hit(NamedTuple):
    score: float
    key: int  # so of two equals the later wins
    turn: Turn
    text: str


class _Matches:
    """Where a query's terms are, and what each place scores for them."""

    def __init__(self, total: int) -> None:
        self.by_passage: defaultdict[int, float] = defaultdict(float)
        self.by_turn: defaultdict[int, float] = defaultdict(float)
        self._total = total
        self._terms: list[tuple[float, set[int]]] = []

    def add(self, keys: list[int]) -> None:
        if not keys:
            return
        counts = Counter([key >> PASSAGE_BITS for key in keys])
        weight = math.log(1 + (self._total - len(keys) + 0.5) / (len(keys) + 0.5))
        by_passage, by_turn = self.by_passage, self.by_turn
        for key in keys:
            by_passage[key] += weight
        for turn, count in counts.items():
            by_turn[turn] += weight * 2 * count / (count + 1)
        self._terms.append((weight, set(counts)))

    def shortlist(self) -> dict[int, float]:
        """The best turns and their neighbours, each with its score for its own terms and those close by."""
        best = {*_best(self.by_turn), *(key >> PASSAGE_BITS for key in _best(self.by_passage))}
        turns = best | {turn + step for turn in best for step, _ in _NEAR}
        scores = {turn: self.by_turn.get(turn, 0.0) for turn in turns}
        sources = [(step, share, {turn - step for turn in turns}) for step, share in _NEAR]
        for weight, holders in self._terms:
            lacking = turns - holders
            for step, share, source in sources:
                for holder in holders & source:
                    if (turn := holder + step) in lacking:
                        lacking.remove(turn)
                        scores[turn] += weight * share
        return scores

    def passages_of(self, turns: Container[int]) -> dict[int, list[int]]:
        """The matching passages of each of `turns`, best first; of equals, the earlier."""
        keys = sorted([key for key in self.by_passage if key >> PASSAGE_BITS in turns])
        found = defaultdict(list)
        for key in sorted(keys, key=self.by_passage.__getitem__, reverse=True):
            found[key >> PASSAGE_BITS].append(key)
        return found


def rank(
    connection: sqlite3.Connection, sessions: Sequence[Session], query: str, in_prompt: Container[int]
) -> list[Hit]:
    """The passages worth showing, best first."""
    wanted = terms.query_terms(query)
    total = sum(session.passages for session in sessions)
    matches = _Matches(total)
    for keys in _places(connection, sessions, wanted, max(_FEWEST_COMMON, total // _COMMON_SHARE)):
        matches.add(keys)
    turn_scores = matches.shortlist()
    turns = passages.read_turns(connection, turn_scores)
    factors = _factors(turns.values(), wanted, in_prompt)
    scores = {}
    for turn, keys in matches.passages_of(turns).items():
        # Each further passage of a message counts for less, so that one message cannot fill the answer.
        for place, key in enumerate(keys[:_SHORTLIST], 1):
            scores[key] = (matches.by_passage[key] + turn_scores[turn]) * factors[turn] / place
    for turn in turns.keys() - matches.by_turn.keys():
        if turns[turn].role != "tool":  # a neighbour is shown by its start, and an output's start says nothing
            scores[turn << PASSAGE_BITS] = turn_scores[turn] * factors[turn]
    literals = terms.literals(query)
    hits = []
    for key, text in passages.read_passages(connection, _best(scores, 2 * _SHORTLIST)).items():
        exact = literals and any(map(terms.fold(text).__contains__, literals))
        score = scores[key] * (_EXACT if exact else 1) * math.pow(len(text) + _HEADING, -_LONG / 2)
        hits.append(Hit(score, key, turns[key >> PASSAGE_BITS], text))
    hits.sort(reverse=True)
    return [hit for hit in hits if hit.score >= hits[0].score * _WEAKEST]


def _places(
    connection: sqlite3.Connection, sessions: Sequence[Session], wanted: list[str], common: int
) -> list[list[int]]:
    """Where each term is. Those in `common` passages or more cost most and tell least, so rarer ones replace them."""
    found = [passages.holding(connection, sessions, term, common) for term in wanted]
    rare = [keys for keys in found if 0 < len(keys) < common]
    return rare or [passages.holding(connection, sessions, term) for term in wanted]


def _factors(turns: Collection[Turn], wanted: list[str], in_prompt: Container[int]) -> dict[int, float]:
    speakers = {turn.name for turn in turns if turn.role == "user"}
    named = {name for name in speakers if not terms.passage_terms(name).isdisjoint(wanted)}
    return {
        turn.key: math.pow(min(turn.passages, _LONGEST), -_LONG)
        * (_NAMED if turn.name in named else 1)
        * (_IN_PROMPT if turn.message_id in in_prompt else 1)
        for turn in turns
    }


def _best(scores: dict[int, float], count: int = _SHORTLIST) -> list[int]:
    """The keys of the highest scores; of equals, the later."""
    return sorted(sorted(scores), key=scores.__getitem__)[-count:]
