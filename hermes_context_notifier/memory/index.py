"""The index that recall searches: documents cut into passages, which passages hold each term, and the words used.

A message gives one document for each source that has a part in it. A term is stored as its session's number and a
salted hash. So each session has lists of its own, which other conversations neither lengthen nor reweigh, and what
FTS5 keeps of a deleted row is not a word.
"""

import hashlib
import json
import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from ..base.text import Message, tokens
from ..host.config import local_time
from . import word_forms
from .terms import date_terms, passage_terms
from .word_forms import ENGLISH, Word

TOOL_NAME = "recall_history"

# A source is a message's role, or one of these.
CALL, OVERHEARD, QUOTATION = "call", "overheard", "quotation"

_JSON_START = re.compile(r'^[{\[](?=\s*["{])', re.MULTILINE)
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4})+|\\[nrt\\"/]')
_DECODER = json.JSONDecoder(object_pairs_hook=tuple, parse_float=str, parse_int=str, strict=False)  # loses nothing
_LONGEST_WRAPPER = 1000  # newer hosts put a warning before a page's text

# A passage's key is its session's number, its document's place there and its own place in the document, so
# that ranking knows a passage's neighbours without reading them.
DOCUMENT_BITS = 22
PASSAGE_BITS = 16

_PASSAGE_TOKENS = 80
_BREAKS = (("\n\n",), ("\n", "\\n"), (". ", "? ", "! ", "。", "؟ "), (" ",), (",", "，", "、", '"', ";"))
_GIVEN = "(SELECT value FROM json_each(?))"  # unlike a list in the SQL, it is compiled once
_HEADER = "key, message_id, source, name, timestamp, passages"


class Document(NamedTuple):
    session_id: str
    message_id: int
    source: str
    name: str  # the speaker's or the tool's
    timestamp: float
    text: str
    dropped: bool  # compaction has taken it out of the prompt


class IndexedSession(NamedTuple):
    number: int
    salt: bytes
    documents: int
    passages: int
    languages: str  # of the last message that showed its language
    kinds: str  # of its words

    def token(self, term: str) -> str:
        digest = hashlib.blake2s(self.salt + term.encode("utf-8", "replace"), digest_size=5)
        return f"{self.number}x{digest.hexdigest()}"


class DocumentHeader(NamedTuple):
    key: int
    message_id: int
    source: str
    name: str
    timestamp: float
    passages: int


def documents_of(message: Message) -> list[Document]:
    """The searchable parts of `message`."""
    # Recall's own questions and answers would come back as the best match for the next search.
    if message.role == "summary" or message.is_seed or message.tool_name == TOOL_NAME:
        return []
    calls = [call for call in message.tool_calls if call.name != TOOL_NAME]
    if message.role == "tool":
        parts = [("tool", message.tool_name, _readable(message.text).strip("\n") or "(no output)")]
    else:
        source = OVERHEARD if message.overheard else message.role
        parts = [(QUOTATION, "", message.context), (source, message.speaker, message.text)]
    if calls:
        text = "\n\n".join(f"(called {call.name}) {_readable(call.arguments)}" for call in calls)
        parts.append((CALL, " ".join(dict.fromkeys(call.name for call in calls)), text))
    session_id, timestamp = message.session_id, message.timestamp or 0.0
    return [
        Document(session_id, message.id, source, _storable(name), timestamp, _storable(text), message.dropped)
        for source, name, text in parts
        if text and not text.isspace()
    ]


def add_documents(connection: sqlite3.Connection, documents: Iterable[Document]) -> None:
    """Add `documents`, oldest first, to the index. One that is already there is passed over."""
    for session_id, of_session in groupby(documents, key=lambda document: document.session_id):
        writer = _Writer(connection, session_id)
        for document in of_session:
            writer.add(document)
        writer.finish()


def drop_session(connection: sqlite3.Connection, session_id: str) -> None:
    """Remove a session. Its text leaves the file's free pages too where `PRAGMA secure_delete` is on."""
    for session in find_sessions(connection, [session_id]):
        # FTS5 must be told a row's terms to delete it. Its own are right even if `terms` has changed since.
        rows = connection.execute(
            "SELECT doc, group_concat(term, ' ') FROM recall_terms WHERE term >= ? AND term <= ? GROUP BY doc",
            (f"{session.number}x", f"{session.number}y"),
        ).fetchall()
        connection.executemany("INSERT INTO recall_index (recall_index, rowid, terms) VALUES ('delete', ?, ?)", rows)
        first, shift = session.number, DOCUMENT_BITS + PASSAGE_BITS
        connection.execute(
            "DELETE FROM recall_passages WHERE key >= ? AND key < ?", (first << shift, (first + 1) << shift)
        )
        connection.execute("DELETE FROM recall_documents WHERE session = ?", (session.number,))
        connection.execute("DELETE FROM recall_words WHERE session = ?", (session.number,))
        connection.execute("DELETE FROM recall_sessions WHERE number = ?", (session.number,))


def note_dropped(connection: sqlite3.Connection, session_id: str, dropped: Mapping[int, bool]) -> None:
    """Record, by message id, what compaction has taken out of the prompt."""
    for session in find_sessions(connection, [session_id]):
        connection.executemany(
            "UPDATE recall_documents SET dropped = ?1 WHERE session = ?2 AND message_id = ?3 AND dropped != ?1",
            ((state, session.number, message_id) for message_id, state in dropped.items()),
        )


def find_sessions(connection: sqlite3.Connection, session_ids: Sequence[str]) -> list[IndexedSession]:
    """Those of these sessions that are in the index."""
    query = (
        f"SELECT number, salt, documents, passages, languages, kinds FROM recall_sessions WHERE session_id IN {_GIVEN}"
    )
    return [IndexedSession(*row) for row in connection.execute(query, (_listed(session_ids),))]


def beyond(connection: sqlite3.Connection, last_rows: Mapping[str, float]) -> dict[int, int]:
    """The documents of these sessions that are later than their last rows: each one's key, with its message's id."""
    query = (
        "SELECT key, message_id FROM recall_documents JOIN recall_sessions ON session = number"
        " WHERE session_id = ? AND message_id > ?"
    )
    return {key: message_id for each in last_rows.items() for key, message_id in connection.execute(query, each)}


def holding(
    connection: sqlite3.Connection, sessions: Sequence[IndexedSession], terms: Iterable[str], limit: int = -1
) -> list[int]:
    """The keys of the passages that hold any of `terms`, or the first `limit` of them."""
    match = " OR ".join(session.token(term) for term in terms for session in sessions)
    (keys,) = connection.execute(
        "SELECT group_concat(rowid) FROM (SELECT rowid FROM recall_index WHERE recall_index MATCH ? LIMIT ?)",
        (match, limit),
    ).fetchone()
    return json.loads(f"[{keys}]") if keys else []  # several times quicker than a row for each


def other_forms(
    connection: sqlite3.Connection, sessions: Sequence[IndexedSession], words: Sequence[Word]
) -> dict[Word, set[str]]:
    """For each of `words`, the other forms, folded, that it may have in these sessions."""
    holders = defaultdict(list)
    for session in sessions:
        for kind in session.kinds.split():
            holders[kind].append(session.number)
    forms = {word: set(word_forms.bare_forms(word)) for word in words}
    for kind, numbers in holders.items():
        wanted = [(word, start) for word in words for start in word_forms.beginnings(word, kind)]
        if not wanted:
            continue
        rows = connection.execute(
            "SELECT DISTINCT start.key, folded, spelt FROM json_each(?) AS start CROSS JOIN recall_words"
            f" WHERE session IN {_GIVEN} AND kind = ? AND folded >= start.value"
            " AND folded < start.value || char(0x10FFFF)",
            (_listed(start for _, start in wanted), _listed(numbers), kind),
        )
        for place, folded, spelt in rows:
            word = wanted[place][0]
            if folded != word.folded and word_forms.is_form_of(word, Word(folded, spelt or folded), kind):
                forms[word].add(folded)
    return forms


def read_headers(connection: sqlite3.Connection, keys: Iterable[int]) -> dict[int, DocumentHeader]:
    rows = connection.execute(f"SELECT {_HEADER} FROM recall_documents WHERE key IN {_GIVEN}", (_listed(keys),))
    return {row[0]: DocumentHeader(*row) for row in rows.fetchall()}


def read_spoken(connection: sqlite3.Connection, session: IndexedSession) -> list[DocumentHeader]:
    """The documents that are people's or the agent's words, oldest first."""
    query = f"SELECT {_HEADER} FROM recall_documents WHERE session = ? AND source IN ('user', 'assistant', ?)"
    return sorted(DocumentHeader(*row) for row in connection.execute(query, (session.number, OVERHEARD)))


def unspoken(connection: sqlite3.Connection, sessions: Iterable[IndexedSession]) -> list[int]:
    """The keys of all documents but those that `read_spoken` gives."""
    query = "SELECT key FROM recall_documents WHERE session = ? AND source NOT IN ('user', 'assistant', ?)"
    return [key for session in sessions for (key,) in connection.execute(query, (session.number, OVERHEARD))]


def read_passages(connection: sqlite3.Connection, keys: Iterable[int]) -> dict[int, str]:
    rows = connection.execute(f"SELECT key, text FROM recall_passages WHERE key IN {_GIVEN}", (_listed(keys),))
    return dict(rows.fetchall())


def read_message(
    connection: sqlite3.Connection, session: IndexedSession, message_id: int
) -> list[tuple[DocumentHeader, str]]:
    """The documents of a message, each with its text."""
    query = f"SELECT {_HEADER} FROM recall_documents WHERE session = ? AND message_id = ? ORDER BY key"
    rows = connection.execute(query, (session.number, message_id)).fetchall()
    return [(DocumentHeader(*row), _text(connection, row[0])) for row in rows]


def message_ids(connection: sqlite3.Connection, session_id: str) -> set[int]:
    """The messages of a session that are in the index."""
    query = "SELECT message_id FROM recall_documents JOIN recall_sessions ON session = number WHERE session_id = ?"
    return {message_id for (message_id,) in connection.execute(query, (session_id,))}


def read_documents(connection: sqlite3.Connection, session_id: str) -> Iterator[Document]:
    """All that the index holds of a session, oldest first."""
    query = "SELECT key, message_id, source, name, timestamp, dropped FROM recall_documents WHERE session = ?"
    for session in find_sessions(connection, [session_id]):
        for key, id_, source, name, timestamp, dropped in connection.execute(
            f"{query} ORDER BY key", (session.number,)
        ).fetchall():
            yield Document(session_id, id_, source, name, timestamp, _text(connection, key), bool(dropped))


def _text(connection: sqlite3.Connection, document: int) -> str:
    rows = connection.execute(
        "SELECT text FROM recall_passages WHERE key >= ? AND key < ? ORDER BY key",
        (document << PASSAGE_BITS, (document + 1) << PASSAGE_BITS),
    )
    return "".join(text for (text,) in rows)


def _listed(keys: Iterable[int | str]) -> str:
    return json.dumps(list(keys))


class _Writer:
    def __init__(self, connection: sqlite3.Connection, session_id: str) -> None:
        connection.execute(
            "INSERT OR IGNORE INTO recall_sessions VALUES (NULL, ?, ?, 0, 0, '', '')", (session_id, os.urandom(16))
        )
        self._connection = connection
        (self._session,) = find_sessions(connection, [session_id])
        self._documents, self._passages = self._session.documents, self._session.passages
        self._languages = self._session.languages
        self._chunks: dict[str, set[str]] = {}  # by the languages of their documents
        self._tokens: dict[str, str] = {}

    def add(self, document: Document) -> None:
        execute, number = self._connection.execute, self._session.number
        _, message_id, source, name, timestamp, text, dropped = document
        place, passages = number << DOCUMENT_BITS | self._documents, list(_cut(text))
        row = (place, number, message_id, source, name, timestamp, len(passages), dropped)
        if not execute("INSERT OR IGNORE INTO recall_documents VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row).rowcount:
            return
        self._documents += 1
        self._passages += len(passages)
        chunks = self._chunks.setdefault(self._languages_of(document), set())
        for key, passage in enumerate(passages, place << PASSAGE_BITS):
            execute("INSERT INTO recall_passages VALUES (?, ?)", (key, passage))
            chunks.update(passage.split())
            terms = passage_terms(passage)
            if key == place << PASSAGE_BITS:
                terms |= _source_terms(name, timestamp)
            if terms:
                execute("INSERT INTO recall_index (rowid, terms) VALUES (?, ?)", (key, self._tokenised(terms)))

    def finish(self) -> None:
        number = self._session.number
        words = set().union(*(word_forms.words_to_store(chunks, codes) for codes, chunks in self._chunks.items()))
        self._connection.executemany(f"INSERT OR IGNORE INTO recall_words VALUES ({number}, ?, ?, ?)", words)
        kinds = " ".join({*self._session.kinds.split(), *(kind for kind, _, _ in words)})
        self._connection.execute(
            "UPDATE recall_sessions SET documents = ?, passages = ?, languages = ?, kinds = ? WHERE number = ?",
            (self._documents, self._passages, self._languages, kinds, number),
        )

    def _languages_of(self, document: Document) -> str:
        """A text that shows no language is taken to be in the chat's. A tool's is then mostly English."""
        shown = " ".join(word_forms.guess_languages(document.text))
        if document.source not in ("user", "assistant"):
            return shown or ENGLISH
        self._languages = shown or self._languages
        return shown or self._languages.replace(ENGLISH, "")  # a few words of any language may follow English ones

    def _tokenised(self, terms: set[str]) -> str:
        if len(self._tokens) > 50_000:
            self._tokens.clear()
        for term in terms.difference(self._tokens):
            self._tokens[term] = self._session.token(term)
        return " ".join(map(self._tokens.__getitem__, terms))


def _source_terms(name: str, timestamp: float) -> set[str]:
    day = local_time(timestamp)
    return passage_terms(name).union(date_terms(int(day[-5:-3]), int(day[-2:])) if day else ())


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


def _readable(text: str) -> str:
    """`text` with the JSON that it is, or wraps, as lines of `name: value`."""
    start = _JSON_START.search(text, 0, _LONGEST_WRAPPER)
    if not start or (start.start() and not text.startswith("<")):
        return text
    try:
        value, end = _DECODER.raw_decode(text, start.start())
        return text[: start.start()] + "\n".join(_lines(value, "")) + text[end:]
    except (ValueError, RecursionError):  # cut short, by Hermes or by the model
        return _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text)


def _lines(value: object, label: str) -> Iterator[str]:
    if value and isinstance(value, tuple | list):
        if label:
            yield label
        indent = " " * (len(label) - len(label.lstrip()) + 2) if label else ""
        named = [(f"{name}:", item) for name, item in value] if isinstance(value, tuple) else [("-", v) for v in value]
        for name, item in named:
            yield from _lines(item, indent + name)
    else:
        text = value if isinstance(value, str) else "{}" if value == () else json.dumps(value)
        yield label + ("\n" if "\n" in text else " ") + text


def _storable(text: str) -> str:
    return text if text.isascii() else text.encode("utf-8", "replace").decode()  # SQLite refuses half a surrogate pair
