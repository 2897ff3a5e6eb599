"""Continuity files: the last substantive exchanges, for the first turn of a fresh session."""

from .injecting import injection
from .layout import Limits
from .locations import Locations, locate, resolve_platform
from .names import Place, file_for
from .recording import Turn, record
from .removal import expired, forget

__all__ = [
    "Limits",
    "Locations",
    "Place",
    "Turn",
    "expired",
    "file_for",
    "forget",
    "injection",
    "locate",
    "record",
    "resolve_platform",
]
