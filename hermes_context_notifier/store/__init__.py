"""The plugin's SQLite database. Each feature owns its tables; this package only connects and migrates."""

from .connection import Store, StoreUnusable
from .table import Table

__all__ = ["Store", "StoreUnusable", "Table"]
