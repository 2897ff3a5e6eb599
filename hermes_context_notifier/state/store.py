"""Our state: one SQLite database, shared by the gateway's threads and the command line, and its typed tables."""

import contextlib
import dataclasses
import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from ..base.errors import Refusal, at
from ..base.files import file_uri, private_folder, read_json, sqlite_uri, write_text
from ..base.messages import Phrase
from ..host.database import choose_journal_mode
from .masking import mask
from .migrations import MIGRATIONS

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Row = TypeVar("Row", bound="DataclassInstance")

_IDLE_CONNECTIONS = 4
# What people told us to keep or to drop stands in no transcript. So these rows are in a file too, with their chains.
_SPARE_FILE = "remembered.json"
_NOTED = "FROM decisions WHERE message_id = 0 OR forgotten"
_SPARE_ROWS = {
    "decisions": f"SELECT * {_NOTED}",
    "sessions": "SELECT id, conversation, previous, began FROM sessions WHERE conversation != ''"
    f" AND conversation IN (SELECT conversation FROM sessions WHERE id IN (SELECT session_id {_NOTED}))",
}


class StoreUnusable(Refusal):
    """The database is damaged, read-only or too new. `remedy` tells the operator what to do."""

    def __init__(self, problem: Phrase | str, remedy: str) -> None:
        super().__init__(problem)
        self.remedy = remedy


class Store:
    """Connections to the plugin's database, which is brought up to date on first use.

    A file that cannot be used is never replaced or repaired: calls raise StoreUnusable instead.
    """

    def __init__(self, path: Path, *, read_only: bool = False, traceless: bool = False) -> None:
        self.path = path
        self.read_only, self._traceless = read_only, traceless
        self._idle: list[sqlite3.Connection] = []
        self._writer = threading.RLock()  # threads queue here, instead of polling SQLite's lock
        self._open = threading.local()

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        if transaction := getattr(self._open, "transaction", None):
            yield transaction
            return
        try:
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
            try:
                if self.read_only:  # it keeps no connection, so the calls inside this one share it
                    self._open.transaction = connection
                yield connection
            except BaseException:
                connection.close()  # which rolls back, and lets a mended file be seen
                raise
            finally:
                self._open.transaction = None
        except sqlite3.DatabaseError as error:
            with at(self.path, sqlite3.Error):
                raise self._explained(error) from error
        if len(self._idle) < _IDLE_CONNECTIONS and (not self.read_only or isinstance(connection, _Copy)):
            self._idle.append(connection)
        else:
            connection.close()

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction. Calls made inside it on this thread join it."""
        with self._writer, self.reading() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN IMMEDIATE")
            self._open.transaction = connection
            try:
                yield connection
            finally:
                self._open.transaction = None
            connection.execute("COMMIT")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _connect(self) -> sqlite3.Connection:
        exists = self.path.exists() and self.path.stat().st_size > 0
        if self.read_only:
            target = sqlite_uri(self.path, traceless=self._traceless) if exists else ":memory:"
        else:
            if not self.path.exists():  # closing a second descriptor would drop SQLite's locks
                private_folder(self.path.parent)
                with self._writer, contextlib.suppress(FileExistsError):
                    os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))
            self._require_writable()
            target = file_uri(self.path.absolute())
        connection = sqlite3.connect(target, uri=True, timeout=5, isolation_level=None, check_same_thread=False)
        connection.row_factory = sqlite3.Row
        try:
            if _version(connection) != len(MIGRATIONS):
                if self.read_only:
                    connection = _copy_in_memory(connection)
                with self._writer:
                    if not self.read_only:
                        choose_journal_mode(connection, self.path.name)
                    _migrate(connection, self.path.with_name(_SPARE_FILE))
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA cache_size = -1024")
        except BaseException:
            connection.close()
            raise
        return connection

    def _require_writable(self) -> None:
        if not (self.path.stat().st_mode & 0o200 and os.access(self.path, os.W_OK)):
            raise _unwritable()

    def verify(self) -> None:
        """Raise StoreUnusable unless the file is absent or sound."""
        if self.path.exists():
            with self.reading() as connection:
                if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
                    raise _damaged()
            self._require_writable()

    @staticmethod
    def _explained(error: sqlite3.DatabaseError) -> Exception:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return _damaged()
        return _unwritable() if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")) else error

    def rows(self, sql: str, *arguments: object) -> list[sqlite3.Row]:
        with self.reading() as connection:
            return connection.execute(sql, arguments).fetchall()

    def execute(self, sql: str, *arguments: object) -> int:
        """Returns the id of an inserted row."""
        with self.writing() as connection:
            return connection.execute(sql, arguments).lastrowid or 0

    def empty_log(self) -> None:
        """Empty SQLite's log file, where deleted text would otherwise stay."""
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def save_spare(self) -> None:
        """Bring the file up to date from which a new database gets back what people told us to keep."""
        path = self.path.with_name(_SPARE_FILE)
        with self.writing():  # so that the last change is the last one written
            tables = {name: [dict(row) for row in self.rows(sql)] for name, sql in _SPARE_ROWS.items()}
            text = json.dumps(tables, default=lambda digest: None)
            if not tables["decisions"]:
                path.unlink(missing_ok=True)
            elif not path.exists() or path.read_bytes() != text.encode():
                write_text(path, text)

    def note(self, name: str) -> str | None:
        rows = self.rows("SELECT value FROM notes WHERE name = ?", name)
        return rows[0]["value"] if rows else None

    def set_note(self, name: str, value: str) -> None:
        self.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", name, value)


class Table(Generic[Row]):
    """Reads and writes rows by key. The key is the dataclass's first field, and the other fields have defaults."""

    def __init__(self, name: str, row: type[Row]) -> None:
        self._name, self._row = name, row
        self._fields = [field.name for field in dataclasses.fields(row)]
        self._key = self._fields[0]
        self._columns = ", ".join(f'"{field}"' for field in self._fields)
        changes = ", ".join(f'"{field}" = excluded."{field}"' for field in self._fields[1:])
        marks = ", ".join("?" * len(self._fields))
        self._upsert = f"INSERT INTO {name} ({self._columns}) VALUES ({marks}) ON CONFLICT DO UPDATE SET {changes}"

    def get(self, store: Store, key: str) -> Row:
        """The row, or one of defaults if there is none."""
        rows = self.select(store, f"{self._key} = ?", key)
        return rows[0] if rows else self._row(**{self._key: key})

    def select(self, store: Store, condition: str, *arguments: object) -> list[Row]:
        """The rows that meet the SQL `condition`."""
        rows = store.rows(f"SELECT {self._columns} FROM {self._name} WHERE {condition}", *arguments)
        return [self._row(*row) for row in rows]

    def put(self, store: Store, row: Row) -> None:
        """Store `row` in place of any with its key."""
        store.execute(self._upsert, *(getattr(row, field) for field in self._fields))

    def update(self, store: Store, key: str, change: Callable[[Row], Row]) -> None:
        """Store `change(row)`, in one transaction, so that two writers do not undo each other."""
        with store.writing():
            self.put(store, change(self.get(store, key)))

    def delete(self, store: Store, keys: Iterable[str]) -> None:
        """Remove the rows that have these keys."""
        sql = f"DELETE FROM {self._name} WHERE {self._key} IN (SELECT value FROM json_each(?))"
        store.execute(sql, json.dumps(list(keys)))


def mask_again(connection: sqlite3.Connection) -> None:
    """End an upgrade by applying this release's masking to the text that cannot be read from Hermes again."""
    kept = connection.execute("SELECT rowid, * FROM recall_kept").fetchall()
    connection.execute("DELETE FROM recall_kept")  # which blanks whole pages; an update could leave scraps in them
    connection.executemany(
        "INSERT INTO recall_kept (rowid, session_id, message_id, source, name, timestamp, text, dropped)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        ((*head, mask(text).text, dropped) for *head, text, dropped in kept),
    )


def _damaged() -> StoreUnusable:
    return StoreUnusable(
        Phrase("refusal.store_damaged"), "Stop Hermes, move the file aside, and start again; chats themselves are safe."
    )


def _unwritable() -> StoreUnusable:
    return StoreUnusable(
        Phrase("refusal.store_read_only"), "Make the file and its folder writable for the user that runs Hermes."
    )


def _version(connection: sqlite3.Connection) -> int:
    version = int(connection.execute("PRAGMA user_version").fetchone()[0])
    if version > len(MIGRATIONS):
        problem = Phrase("refusal.store_too_new", found=version, known=len(MIGRATIONS))
        raise StoreUnusable(problem, "Update the plugin.")
    return version


class _Copy(sqlite3.Connection):
    """A reader may not migrate the file, so it migrates a copy, and keeps that."""


def _copy_in_memory(connection: sqlite3.Connection) -> _Copy:
    copy = _Copy(":memory:", isolation_level=None, check_same_thread=False)
    copy.row_factory = sqlite3.Row
    with contextlib.closing(connection):
        connection.backup(copy)
    return copy


def _restore(connection: sqlite3.Connection, spare: Path) -> None:
    """A spare file that is damaged too must not keep a new database from opening."""
    with contextlib.suppress(Refusal, LookupError, TypeError, AttributeError, sqlite3.ProgrammingError):
        tables = read_json(spare, 2**30)
        for table in _SPARE_ROWS:
            names = [column["name"] for column in connection.execute(f"PRAGMA table_info({table})")]
            sql = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(names))})"
            fresh = {"updated_at": time.time(), "swept": 0}
            connection.executemany(sql, ([row.get(name, fresh.get(name)) for name in names] for row in tables[table]))


def _migrate(connection: sqlite3.Connection, spare: Path) -> None:
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("BEGIN IMMEDIATE")
    version = _version(connection)
    for migration in MIGRATIONS[version:]:
        for step in migration:
            step(connection) if callable(step) else connection.execute(step)
    if not version:
        _restore(connection, spare)
    mask_again(connection)
    connection.create_function("mask", 1, lambda text: mask(text).text)
    connection.execute("UPDATE decisions SET sentence = mask(sentence), detail = mask(detail), quote = mask(quote)")
    connection.execute("UPDATE ledger_digests SET text = mask(text)")
    connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
    connection.execute("COMMIT")
    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # what a migration removes may be a secret
