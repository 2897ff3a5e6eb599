"""A search index of given messages, without a Hermes home around it."""

import itertools
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path

from hermes_context_notifier.base.text import Message
from hermes_context_notifier.memory.index import add_documents, documents_of
from hermes_context_notifier.state.migrations import MIGRATIONS


def indexed(path: Path | str, batches: Iterable[Sequence[Message]]) -> sqlite3.Connection:
    """A new database that holds these messages, each batch written in one transaction."""
    connection = sqlite3.connect(path, isolation_level=None)
    connection.row_factory = sqlite3.Row
    connection.execute("PRAGMA synchronous = OFF")
    connection.execute("PRAGMA secure_delete = ON")
    for step in itertools.chain(*MIGRATIONS):
        step(connection) if callable(step) else connection.execute(step)
    connection.row_factory = None
    for batch in batches:
        add_messages(connection, batch)
    return connection


def add_messages(connection: sqlite3.Connection, messages: Sequence[Message]) -> None:
    connection.execute("BEGIN")
    add_documents(connection, (document for message in messages for document in documents_of(message)))
    connection.execute("COMMIT")
