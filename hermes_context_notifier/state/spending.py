"""What the chats and the plugin have spent, by session and by day, and the daily cap on the plugin's own calls.

Hermes keeps only a session's totals, so each turn notes how they have grown. What the plugin adds to a request is part
of the chat's figure, and extraction is not. The cap has a count of its own, which names nobody and outlasts `forget`.
"""

import json
import sys
import time
from collections.abc import Mapping
from typing import TypedDict

from ..base.messages import size
from ..host import costs
from ..host.config import local_time
from ..host.costs import Cost
from ..host.database import Database
from . import sessions
from .home import Home
from .store import Store

MOST_ROWS = 100_000  # one for each day on which a session is used
DAYS_SHOWN = 30

_FIGURES = ("chat_tokens", "chat_usd", "chat_unpriced", "added", "tokens", "usd", "unpriced")
_SUMS = ", ".join(f"total({name})" for name in _FIGURES)
# A terminal has a new key after each handoff, so a conversation's sessions are also found along its chain.
_OWN = """WITH RECURSIVE own (id) AS (
    SELECT ?2 UNION SELECT id FROM sessions WHERE conversation = nullif(?1, '')
    UNION SELECT previous FROM sessions JOIN own USING (id) WHERE previous IS NOT NULL AND began != 'fork')"""


class Amount(TypedDict):
    """`usd` is None where Hermes knows no price, and leaves out `unpriced_tokens`."""

    tokens: int
    usd: float | None
    unpriced_tokens: int


class Spent(TypedDict):
    """The whole bill is `chat` and `extraction`. `added_tokens` is an estimate of our share of the first."""

    chat: Amount
    added_tokens: int
    extraction: Amount


class AtCap(Exception):
    """Today's cap has no room for a call of `needs` tokens."""

    def __init__(self, needs: int) -> None:
        self.needs = needs


def today() -> str:
    """The date in Hermes' time zone."""
    return local_time(time.time())


def totals_around(store: Store, database: Database, session_id: str) -> dict[str, tuple[Cost, bool]]:
    """For `note_turn`: Hermes' totals of a session and of the one before, and whether each began today."""
    known = sessions.get(store, session_id)
    ids = {
        *database.lineage(session_id)[-2:],
        known.previous if known.previous and known.began != "fork" else session_id,
    }
    labels, day = database.labels(ids), today()
    totals = costs.of_sessions(database, labels)
    return {each: (total, local_time(labels[each].started_at) == day) for each, total in totals.items()}


def note_turn(store: Store, session_id: str, totals: Mapping[str, tuple[Cost, bool]], counted: int, added: int) -> None:
    """Put down to today what the sessions have spent since they were last noted.

    Of an older session that is seen for the first time, only the `counted` tokens of this turn are known to be today's.
    """
    for each, (total, is_new) in totals.items():
        is_own = each == session_id
        sql = "SELECT seen FROM spending WHERE session_id = ? AND seen IS NOT NULL ORDER BY day DESC LIMIT 1"
        if seen := store.rows(sql, each):
            grown = [max(now - then, 0) for now, then in zip(total, json.loads(seen[0][0]), strict=True)]
        else:
            share = 1 if is_new else min(counted * is_own / max(total.tokens, 1), 1)
            grown = [figure * share for figure in total]
        if any(grown) or is_own:
            _add(store, each, Cost(round(grown[0]), grown[1], round(grown[2])), added * is_own, Cost(), total)


def _add(store: Store, session_id: str, chat: Cost, added: int, extraction: Cost, seen: Cost | None = None) -> None:
    if not sessions.get(store, session_id).updated_at:
        return  # it has been forgotten
    sums = ", ".join(f"{name} = {name} + excluded.{name}" for name in _FIGURES)
    store.execute(
        f"INSERT INTO spending VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET {sums},"
        " seen = ifnull(excluded.seen, seen)",
        *(session_id, today(), *chat, added, *extraction, seen and json.dumps(seen)),
    )
    store.execute("DELETE FROM spending WHERE rowid <= (SELECT max(rowid) FROM spending) - ?", MOST_ROWS)


def used_today(store: Store) -> int:
    """The tokens of today's calls, with those that are still running."""
    return int(store.rows("SELECT total(tokens) FROM daily_calls WHERE day = ?", today())[0][0])


def left_today(home: Home) -> int:
    """The tokens that the cap still has room for."""
    cap = home.settings("").daily_tokens
    return sys.maxsize if cap is None else max(cap - used_today(home.store), 0)


def reserve(home: Home, tokens: int) -> str:
    """Count a call before it is made, so that other jobs and processes see it, or raise AtCap. Returns the day."""
    with home.store.writing():
        if tokens > left_today(home):
            raise AtCap(tokens)
        day = today()
        sql = "INSERT INTO daily_calls VALUES (?, ?) ON CONFLICT DO UPDATE SET tokens = tokens + excluded.tokens"
        home.store.execute(sql, day, tokens)
        home.store.execute("DELETE FROM daily_calls WHERE day < date(?, '-2 days')", day)
    return day


def settle(store: Store, session_id: str, day: str, reserved: int, tokens: int = 0, usd: float = 0.0) -> None:
    """Put what a call has cost in the place of what was reserved for it on `day`."""
    with store.writing():
        store.execute("UPDATE daily_calls SET tokens = tokens + ? WHERE day = ?", tokens - reserved, day)
        if tokens:
            _add(store, session_id, Cost(), 0, Cost(tokens, usd, 0 if usd else tokens))


def of_conversation(store: Store, database: Database, key: str, session_id: str) -> Spent:
    """All that a conversation has spent. The chat's figure is Hermes', or ours for a session that it has deleted."""
    sql = f"{_OWN} SELECT id, {_SUMS} FROM own LEFT JOIN spending ON session_id = id GROUP BY id"
    rows = store.rows(sql, key, session_id)
    totals = costs.of_sessions(database, [row[0] for row in rows])
    figures = [(*totals.get(row[0], row[1:4]), *row[4:]) for row in rows]
    return _spent(*map(sum, zip(*figures, strict=True)))


def days_of_conversation(store: Store, key: str, session_id: str) -> dict[str, Spent]:
    """What a conversation has spent on each of the last days, the latest first."""
    return _days(store, f"session_id IN ({_OWN} SELECT id FROM own)", key, session_id)


def days(store: Store, platform: str = "") -> dict[str, Spent]:
    """What the chats of one platform, or of all, have spent on each of the last days, the latest first."""
    own = "SELECT id FROM sessions JOIN conversations ON key = conversation WHERE platform = ?1"
    return _days(store, f"(?1 = '' OR session_id IN ({own}))", platform)


def _days(store: Store, condition: str, *arguments: str) -> dict[str, Spent]:
    sql = f"SELECT day, {_SUMS} FROM spending WHERE {condition} AND day > date(?, '-{DAYS_SHOWN} days') GROUP BY day"
    return {day: _spent(*figures) for day, *figures in reversed(store.rows(sql, *arguments, today()))}


def _spent(*figures: float) -> Spent:
    def amount(tokens: float, usd: float, unpriced: float) -> Amount:
        return Amount(tokens=int(tokens), usd=round(usd, 6) or None, unpriced_tokens=int(unpriced))

    return Spent(chat=amount(*figures[:3]), added_tokens=int(figures[3]), extraction=amount(*figures[4:]))


def shown(amount: Amount) -> str:
    """Tokens, and money where it is known: "12K", "12K ($0.04)", or with a part unpriced "12K ($0.04+)"."""
    if not (usd := amount["usd"]):
        return size(amount["tokens"])
    money = f"${usd:.2f}" if usd >= 0.01 else f"${usd:.4f}"
    return f"{size(amount['tokens'])} ({money}{'+' if amount['unpriced_tokens'] else ''})"
