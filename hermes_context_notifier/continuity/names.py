"""Which file belongs to which conversation.

A name is `<stem>[.<platform>[.<conversation>]][@<profile>]<extension>`. The parts hold no dot, slash or
capital letter, and wherever a part is not the whole of what it names, a digest of the whole follows.
"""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import Refusal
from .layout import one_line
from .locations import Locations
from .reading import read_tail

SET_ASIDE = ".unreadable-"  # and the time, after a file's own name
_LONGEST_PLATFORM = 64


@dataclass(frozen=True, slots=True)
class Place:
    """Where a turn takes place, which decides its file."""

    platform: str
    conversation: str | None = None  # the gateway's session key; None in a terminal
    shared: bool = False  # one file for the whole platform


def file_for(locations: Locations, place: Place) -> Path:
    """The file that `place` writes, which need not exist."""
    platform = place.platform.strip().lower() or "cli"
    key = place.conversation
    if key is not None and not place.shared:
        # Profiles with a gateway each have the same keys, so in a common folder the key is not enough.
        hint = _slug(key.rpartition(f":{platform}:")[2])[:32].strip("-")
        parts = f".{_slug(platform)[:32]}.{hint}{'-' if hint else ''}{_digest(f'{platform!a} {key!a}')}"
        return _sibling(locations, parts + _profile_tag(locations))
    # Multiplexed profiles share their variables, so all but the main one need a name of their own.
    tag = _profile_tag(locations) if key and re.match(r"agent:(?!main:)", key) else ""
    if platform == "cli":
        return _sibling(locations, tag)
    distinct = _sibling(locations, f".{_slug(platform)[:32]}+{_digest(platform)}{tag}")
    if len(platform) > _LONGEST_PLATFORM or not (platform.isascii() and platform.isprintable()):
        return distinct
    plain = _sibling(locations, f".{_slug(platform)}{tag}")
    return distinct if os.path.lexists(distinct) or _is_a_namesakes(plain, platform) else plain


def name_pattern(locations: Locations) -> re.Pattern[str]:
    """Matches the name of each file that this profile could have written."""
    file = locations.handoff_file
    part, tag = r"\.[a-z0-9_-]+", _profile_tag(locations)
    return re.compile(
        rf"{re.escape(file.stem)}(?:(?:{part}(?:\+[0-9a-f]{{20}})?)?(?:{tag})?|{part}\.[a-z0-9_-]*[0-9a-f]{{20}}{tag})"
        + re.escape(file.suffix)
    )


def is_always_context(locations: Locations, path: Path) -> bool:
    try:
        return path == locations.always_context or path.samefile(locations.always_context)
    except OSError:
        return False


def _is_a_namesakes(path: Path, platform: str) -> bool:
    """`my game` and `my-game` have one plain name. It goes to whichever wrote first."""
    if "-" not in _slug(platform):
        return False
    try:
        tail = read_tail(path)
    except Refusal:
        return False
    writer = tail.platform.lower() if tail else ""
    return _slug(writer) == _slug(one_line(platform)) and writer != one_line(platform)


def _sibling(locations: Locations, parts: str) -> Path:
    file = locations.handoff_file
    return file.parent / f"{file.stem}{parts}{file.suffix}"


def _profile_tag(locations: Locations) -> str:
    return f"@{_digest(locations.owner)[:12]}" if locations.owner else ""


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9_-]+", "-", text.lower())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:20]
