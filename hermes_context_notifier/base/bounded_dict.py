"""A dictionary that stays the same size however long the gateway runs."""

import contextlib
from collections import OrderedDict
from typing import Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class BoundedDict(Generic[Key, Value]):
    """Keeps the last `size` keys that were set. Threads may share it."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._items: OrderedDict[Key, Value] = OrderedDict()

    def __setitem__(self, key: Key, value: Value) -> None:
        self._items.pop(key, None)
        self._items[key] = value
        if len(self._items) > self._size:
            with contextlib.suppress(KeyError):
                self._items.popitem(last=False)

    def get(self, key: Key) -> Value | None:
        return self._items.get(key)

    def pop(self, key: Key) -> Value | None:
        return self._items.pop(key, None)
