"""Continuity files: the last substantive exchanges, for the first turn of a fresh session."""

from .injecting import injection
from .layout import Retention
from .locations import Locations, locate, locations_of, resolve_platform
from .names import Place, file_for
from .recording import CompletedTurn, record
from .removal import expired, forget
from .taking_back import still_stands

__all__ = [
    "Retention",
    "Locations",
    "Place",
    "CompletedTurn",
    "expired",
    "file_for",
    "forget",
    "injection",
    "locate",
    "locations_of",
    "record",
    "resolve_platform",
    "still_stands",
]
