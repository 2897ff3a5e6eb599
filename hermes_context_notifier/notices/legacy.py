"""Imports the earlier notifier's cache.json once, so that an upgrade repeats no notice."""

import logging
from pathlib import Path

from .. import NAME
from ..errors import Refusal
from ..files import read_json
from ..home import Home
from ..host.config import section
from .policy import Cycle

log = logging.getLogger(__name__)

_IMPORTED = "cache.json imported"


def import_cache(home: Home) -> None:
    folders = (home.path / "plugins" / NAME, Path(__file__).parents[2], home.data)
    path = next((folder / "cache.json" for folder in folders if (folder / "cache.json").is_file()), None)
    if path is None or home.store.note(_IMPORTED):
        return
    try:
        sessions = section(read_json(path, 64 * 2**20), "sessions")
    except Refusal as refusal:
        log.warning("Not importing the earlier notifier's state: %s", refusal)
        return
    with home.store.writing():
        for key in sessions:
            entry = section(sessions, key)
            bucket, session_id = entry.get("last_notified_bucket"), str(entry.get("session_id") or "")
            if isinstance(bucket, int | float) and 0 < bucket <= 100 and not home.store.conversation(key).updated_at:
                cycle = Cycle(session_id, basis="window", bucket=int(bucket))
                home.store.update_conversation(key, session_id=session_id, cycle=cycle.dump())
        home.store.set_note(_IMPORTED, str(path))
