"""A table whose rows are instances of one dataclass."""

import dataclasses
import json
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Generic, TypeVar

from .connection import Store

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Row = TypeVar("Row", bound="DataclassInstance")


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
