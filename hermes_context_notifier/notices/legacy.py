"""Imports the earlier notifier's cache.json once, so that an upgrade repeats no notice."""

import logging
import re
from pathlib import Path

from .. import NAME
from ..core.errors import Refusal
from ..core.files import read_json
from ..history import conversations
from ..home import Home
from ..host.config import section
from . import state
from .policy import Cycle

log = logging.getLogger(__name__)

MAX_CACHE_BYTES = 64 * 2**20

_IMPORTED = "cache.json imported"
_SURROGATE = re.compile(r"[\ud800-\udfff]")  # JSON can hold half a pair, and SQLite cannot


def import_cache(home: Home) -> None:
    """Take over the buckets in cache.json, if there is one that has not been imported."""
    folders = (home.path / "plugins" / NAME, Path(__file__).parents[2], home.data)
    path = next((folder / "cache.json" for folder in folders if (folder / "cache.json").is_file()), None)
    if path is None or home.store.note(_IMPORTED):
        return
    try:
        sessions = section(read_json(path, MAX_CACHE_BYTES)).get("sessions")
        if not isinstance(sessions, dict):
            raise Refusal(f'{path} has no "sessions" object')
    except Refusal as refusal:
        log.warning("Not importing the earlier notifier's state: %s", refusal)
        return
    unreadable = 0
    with home.store.writing():
        for key in sessions:
            entry = section(sessions, key)
            told, session_id = entry.get("last_notified_bucket"), str(entry.get("session_id") or "")
            if not told:
                continue
            if not (bucket := _bucket(told)) or _SURROGATE.search(key + session_id):
                unreadable += 1
            elif not conversations.get(home.store, key).updated_at:
                cycle = Cycle(session_id, basis="window", bucket=bucket)
                conversations.touch(home.store, key, session_id=session_id)
                state.set_cycle(home.store, key, cycle)
        home.store.set_note(_IMPORTED, str(path))
    if unreadable:
        log.warning("%s: unreadable entries: %d; a notice may repeat in those chats", path, unreadable)


def _bucket(value: object) -> int | None:
    try:
        percent = float(str(value))
    except ValueError:
        return None
    return int(percent) if 1 <= percent <= 100 else None
