"""Lists the continuity files that may be deleted. Nothing here deletes."""

import os
import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ..core.errors import Refusal
from .locations import Locations
from .names import SET_ASIDE, Place, file_for, is_always_context, name_pattern
from .reading import read_tail

_ASIDE = re.compile(re.escape(SET_ASIDE) + r"\d{8}-\d{6}-\d+$")


def forget(locations: Locations, place: Place) -> list[Path]:
    """The files of `place`, with those set aside, and with its own file from before it shared one."""
    names = {file_for(locations, each).name for each in (place, replace(place, shared=False))}
    return [path for path in _files(locations) if _ASIDE.sub("", path.name) in names and _is_ours(locations, path)]


def expired(locations: Locations, before: datetime) -> list[Path]:
    """This profile's files whose last turn was before `before`."""
    pattern = name_pattern(locations)
    paths = (path for path in _files(locations) if pattern.fullmatch(_ASIDE.sub("", path.name)))
    return [path for path in paths if _is_ours(locations, path) and _is_older(path, before.timestamp())]


def _files(locations: Locations) -> list[Path]:
    folder = locations.handoff_file.parent
    try:
        return sorted(folder.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise Refusal(f"{folder} cannot be listed: {error.strerror}") from error


def _is_ours(locations: Locations, path: Path) -> bool:
    return os.path.isfile(path) and not is_always_context(locations, path)


def _is_older(path: Path, limit: float) -> bool:
    try:
        changed = path.stat().st_mtime
        if _ASIDE.search(path.name):
            return changed < limit
        # The name is not proof: DIALOGUE-HANDOFF.notes.md may be someone's notes.
        tail = read_tail(path)
    except (Refusal, OSError):
        return False
    return tail is not None and min(changed, tail.written_at() or changed) < limit
