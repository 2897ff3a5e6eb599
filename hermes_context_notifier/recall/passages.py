"""The index that recall searches: messages cut into passages, and which passages hold each term.

A term is stored as its session's number and a salted hash. So each session has lists of its own, which
other conversations neither lengthen nor reweigh, and what FTS5 keeps of a deleted row is not a word.
"""

import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..text import quoting
from ..text.terms import date_terms, passage_terms
from ..text.transcript import Message, tokens

TOOL_NAME = "recall_history"

# A passage's key is its session's number, its turn's place there and its own place in the turn, so
# that ranking knows a passage's neighbours without reading them.
TURN_BITS = 22
PASSAGE_BITS = 16

_PASSAGE_TOKENS = 80
_BREAKS = (("\n\n",), ("\n", "\\n"), (". ", "? ", "! ", "。", "؟ "), (" ",), (",", "，", "、", '"', ";"))
_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|[nrt\\"/])')


class Session(NamedTuple):
    number: int
    salt: bytes
    turns: int
    passages: int

    def token(self, term: str) -> str:
        digest = hashlib.blake2s(self.salt + term.encode("utf-8", "replace"), digest_size=5)
        return f"{self.number}x{digest.hexdigest()}"


class Turn(NamedTuple):
    key: int
    message_id: int
    role: str
    name: str  # the speaker's or the tool's
    timestamp: float
    passages: int


def index_messages(connection: sqlite3.Connection, messages: Iterable[Message]) -> None:
    """Add `messages`, oldest first, to the index. One that is already there is passed over."""
    writer = None
    for message in messages:
        if text := _searchable_text(message):
            if writer is None or writer.session_id != message.session_id:
                writer = _Writer(connection, message.session_id)
            writer.add(message, text)


def drop_session(connection: sqlite3.Connection, session_id: str) -> None:
    """Remove a session. Its text leaves the file's free pages too where `PRAGMA secure_delete` is on."""
    for session in find_sessions(connection, [session_id]):
        # FTS5 must be told a row's terms to delete it. Its own are right even if `terms` has changed since.
        rows = connection.execute(
            "SELECT doc, group_concat(term, ' ') FROM recall_terms WHERE term >= ? AND term <= ? GROUP BY doc",
            (f"{session.number}x", f"{session.number}y"),
        ).fetchall()
        connection.executemany("INSERT INTO recall_index (recall_index, rowid, terms) VALUES ('delete', ?, ?)", rows)
        first, shift = session.number, TURN_BITS + PASSAGE_BITS
        connection.execute(
            "DELETE FROM recall_passages WHERE key >= ? AND key < ?", (first << shift, (first + 1) << shift)
        )
        connection.execute("DELETE FROM recall_turns WHERE session = ?", (session.number,))
        connection.execute("DELETE FROM recall_sessions WHERE number = ?", (session.number,))


def find_sessions(connection: sqlite3.Connection, session_ids: Sequence[str]) -> list[Session]:
    query = "SELECT number, salt, turns, passages FROM recall_sessions WHERE session_id = ?"
    return [Session(*row) for id_ in dict.fromkeys(session_ids) for row in connection.execute(query, (id_,))]


def holding(connection: sqlite3.Connection, sessions: Sequence[Session], term: str, limit: int = -1) -> list[int]:
    """The keys of the passages that hold `term`, or the first `limit` of them."""
    match = " OR ".join(session.token(term) for session in sessions)
    (keys,) = connection.execute(
        "SELECT group_concat(rowid) FROM (SELECT rowid FROM recall_index WHERE recall_index MATCH ? LIMIT ?)",
        (match, limit),
    ).fetchone()
    return json.loads(f"[{keys}]") if keys else []  # several times quicker than a row for each


def read_turns(connection: sqlite3.Connection, keys: Iterable[int]) -> dict[int, Turn]:
    rows = connection.execute(
        f"SELECT key, message_id, role, name, timestamp, passages FROM recall_turns WHERE key IN ({_listed(keys)})"
    )
    return {row[0]: Turn(*row) for row in rows}


def read_passages(connection: sqlite3.Connection, keys: Iterable[int]) -> dict[int, str]:
    rows = connection.execute(f"SELECT key, text FROM recall_passages WHERE key IN ({_listed(keys)})")
    return dict(rows.fetchall())


def read_message(connection: sqlite3.Connection, session: Session, message_id: int) -> tuple[Turn, str] | None:
    query = "SELECT key FROM recall_turns WHERE session = ? AND message_id = ?"
    for (key,) in connection.execute(query, (session.number, message_id)).fetchall():
        rows = connection.execute(
            "SELECT text FROM recall_passages WHERE key >= ? AND key < ? ORDER BY key",
            (key << PASSAGE_BITS, (key + 1) << PASSAGE_BITS),
        )
        return read_turns(connection, [key])[key], "".join(text for (text,) in rows)
    return None


def _listed(keys: Iterable[int]) -> str:
    return ",".join(map(str, keys))


class _Writer:
    def __init__(self, connection: sqlite3.Connection, session_id: str) -> None:
        connection.execute(
            "INSERT OR IGNORE INTO recall_sessions VALUES (NULL, ?, ?, 0, 0)", (session_id, os.urandom(16))
        )
        self.session_id = session_id
        self._connection = connection
        (self._session,) = find_sessions(connection, [session_id])
        self._turns = self._session.turns
        self._tokens: dict[str, str] = {}

    def add(self, message: Message, text: str) -> None:
        execute, number = self._connection.execute, self._session.number
        turn, passages = number << TURN_BITS | self._turns, list(_cut(_storable(text)))
        name = _storable(message.tool_name if message.role == "tool" else message.speaker)
        row = (turn, number, message.id, message.role, name, message.timestamp, len(passages))
        if not execute("INSERT OR IGNORE INTO recall_turns VALUES (?, ?, ?, ?, ?, ifnull(?, 0), ?)", row).rowcount:
            return
        self._turns += 1
        execute(
            "UPDATE recall_sessions SET turns = turns + 1, passages = passages + ? WHERE number = ?", (row[-1], number)
        )
        is_json = message.role == "tool" or bool(message.tool_calls)
        for key, passage in enumerate(passages, turn << PASSAGE_BITS):
            execute("INSERT INTO recall_passages VALUES (?, ?)", (key, passage))
            terms = passage_terms(_ESCAPE.sub(_unescaped, passage) if is_json else passage)
            if key == turn << PASSAGE_BITS:
                terms |= _source_terms(name, message.timestamp)
            if terms:
                execute("INSERT INTO recall_index (rowid, terms) VALUES (?, ?)", (key, self._tokenised(terms)))

    def _tokenised(self, terms: set[str]) -> str:
        if len(self._tokens) > 50_000:
            self._tokens.clear()
        for term in terms.difference(self._tokens):
            self._tokens[term] = self._session.token(term)
        return " ".join(map(self._tokens.__getitem__, terms))


def _searchable_text(message: Message) -> str:
    # Recall's own questions and answers would come back as the best match for the next search.
    if message.role not in ("user", "assistant", "tool") or message.tool_name == TOOL_NAME:
        return ""
    calls = [f"(called {call.name}) {call.arguments}" for call in message.tool_calls if call.name != TOOL_NAME]
    return "\n\n".join(part for part in (message.text, *calls) if part and not part.isspace())


def _source_terms(name: str, timestamp: float) -> set[str]:
    day = quoting.day(timestamp)
    return passage_terms(name).union(date_terms(int(day[-5:-3]), int(day[-2:])) if day else ())


def _storable(text: str) -> str:
    return text if text.isascii() else text.encode("utf-8", "replace").decode()  # SQLite refuses half a surrogate pair


def _unescaped(escape: re.Match[str]) -> str:
    return str(json.loads(f'"{escape[0]}"'))


def _cut(text: str) -> Iterator[str]:
    """Passages of a few sentences, which join up to `text` exactly."""
    size = max(_PASSAGE_TOKENS * len(text) // tokens(text), (len(text) >> PASSAGE_BITS - 2) + 1, _PASSAGE_TOKENS // 2)
    start = 0
    while len(text) - start > size * 3 // 2:
        end = start + size
        for marks in _BREAKS:
            at, mark = max((text.rfind(mark, start + size // 2, end), mark) for mark in marks)
            if at >= 0:
                end = at + len(mark)
                break
        yield text[start:end]
        start = end
    yield text[start:]
