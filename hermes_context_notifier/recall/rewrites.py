"""Works out what the index must lose, and what it must keep, when Hermes has changed rows that it holds.

`/undo` hides rows and `sessions delete` removes them: both are then gone from the index too. But to `/retry`,
Hermes 0.19 deletes every row of the session and writes back only the prompt, less its last turn. What compaction
had taken out of the prompt then exists nowhere but in the index, so it is copied to a table of its own.
"""

import sqlite3
import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from ..text.transcript import Message
from .documents import Document, documents_of

_COLUMNS = "session_id, message_id, source, name, timestamp, text"


@dataclass
class TranscriptOutline:
    """What Hermes now holds of one session, without the text."""

    dropped: dict[int, bool] = field(default_factory=dict)  # by message id
    texts: set[int] = field(default_factory=set)
    dated_texts: set[int] = field(default_factory=set)
    has_summary: bool = False  # the one that the index last saw


def fingerprint(summary: str) -> list[int]:
    """Marks by which to know a compaction's summary again, whatever is put before or after it."""
    return [_checksum(line) for line in summary.splitlines()[1:-1] if line]


def outline(messages: Iterable[Message], session_ids: Iterable[str], summary: set[int]) -> dict[str, TranscriptOutline]:
    """An outline of each of these sessions. `summary` is the fingerprint of the latest one."""
    outlines = {session_id: TranscriptOutline() for session_id in session_ids}
    for message in messages:
        documents = documents_of(message)
        found = outlines.setdefault(message.session_id, TranscriptOutline())
        if summary and message.role != "tool" and not found.has_summary:
            found.has_summary = summary.issubset(map(_checksum, message.text.splitlines()))
        for document in documents:
            found.dropped[message.id] = message.dropped
            found.texts.add(hash(document.text))
            found.dated_texts.add(hash((document.text, document.timestamp)))
    return outlines


def worth_keeping(
    stored: Iterable[Document], now: TranscriptOutline, first_row: int, *, rewritten: bool, started_at: float
) -> list[Document]:
    """Those of `stored`, oldest first, that Hermes has deleted although nobody took them back.

    A rewrite takes back only the end of a chat. So whatever stood before a message that is still there was not
    taken back, nor was what a summary that is still there stands for. A deleted session has neither, and
    one that Hermes made again under the same id started after all of them.
    """
    kept: list[Document] = []
    unproven: list[Document] = []
    was_made_again = True
    for document in stored if first_row else ():
        was_made_again &= 0 < document.timestamp < started_at
        if document.message_id < first_row and (document.dropped or hash(document.text) not in now.texts):
            unproven.append(document)
        if document.message_id in now.dropped or hash((document.text, document.timestamp)) in now.dated_texts:
            kept += unproven
            unproven = []
    if was_made_again:
        return []
    return kept + [document for document in unproven if document.dropped and (now.has_summary or not rewritten)]


def read_kept(connection: sqlite3.Connection, session_id: str, after: int = 0) -> list[Document]:
    """The documents of a session that Hermes no longer has, oldest first."""
    query = f"SELECT {_COLUMNS}, dropped FROM recall_kept WHERE session_id = ? AND message_id > ? ORDER BY rowid"
    return [Document(*row) for row in connection.execute(query, (session_id, after))]


def replace_kept(connection: sqlite3.Connection, session_id: str, documents: Collection[Document]) -> None:
    """Keep these of a session, and no others."""
    connection.execute("DELETE FROM recall_kept WHERE session_id = ?", (session_id,))
    connection.executemany("INSERT INTO recall_kept VALUES (?, ?, ?, ?, ?, ?, 1)", (row[:6] for row in documents))


def _checksum(line: str) -> int:
    return zlib.crc32(line.encode("utf-8", "replace"))
