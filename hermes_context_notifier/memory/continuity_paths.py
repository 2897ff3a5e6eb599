"""Where continuity files are, and which belongs to which conversation. Nothing here deletes.

The variables are those of the dialogue-handoff plugin. A name is
`<stem>[.<platform>[.<conversation>]][@<profile>]<extension>`. The parts hold no dot, slash or capital letter, and
wherever a part is not the whole of what it names, a digest of the whole follows.
"""

import contextlib
import functools
import hashlib
import logging
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from ..base.errors import Refusal
from ..state.home import Home
from .continuity_format import Tail, one_line, read_tail

logger = logging.getLogger(__name__)

# The current name, then the older ones in order.
_VARIABLES = {
    "base": ("HERMES_AGENT_MEMORY_BASE", "AGENT_MEMORY_BASE", "HMK_AGENT_MEMORY_BASE", "HMK_BASE_DIR"),
    "home": ("HERMES_HOME", "HMK_HERMES_HOME"),
    "handoff_file": ("HERMES_HANDOFF_PATH", "HMK_DIALOGUE_HANDOFF_PATH"),
    "always_context": ("HERMES_ALWAYS_CONTEXT_PATH", "HMK_ALWAYS_CONTEXT_PATH"),
    "sessions": ("HERMES_SESSIONS_DIR", "HMK_SESSIONS_DIR"),
}
_INSTALLER_BASE = "~/.hermes-continuity-plugin-data"


SET_ASIDE = ".unreadable-"  # and the time, after a file's own name
_LONGEST_PLATFORM = 64

_ASIDE = re.compile(re.escape(SET_ASIDE) + r"\d{8}-\d{6}-\d+$")


@dataclass(frozen=True, slots=True)
class Place:
    """Where a turn takes place, which decides its file."""

    platform: str
    conversation: str | None = None  # the gateway's session key; None in a terminal
    shared: bool = False  # one file for the whole platform
    folder: str = ""  # where a terminal works

    @property
    def folder_mark(self) -> str:
        return _digest(self.folder) if self.folder and not self.shared else ""


@dataclass(frozen=True, slots=True)
class Locations:
    """The paths that one profile's continuity uses, and the variables that chose them."""

    base: Path
    home: Path
    handoff_file: Path  # the unsuffixed one; the others are its siblings
    always_context: Path
    sessions: Path
    legacy_fallback: bool
    owner: str  # the profile's home, when the files are outside it and so may lie beside another profile's
    sources: Mapping[str, str]  # each path above, by field: a variable's name, "default" or "the older installer"
    older_names: Mapping[str, str]  # each older variable in use, and the name that replaces it


def locations_of(home: Home) -> Locations:
    """Where the continuity files of `home` are."""
    return locate(home.environ, home=home.path, data_folder=home.data)


def locate(environ: Mapping[str, str], *, home: Path, data_folder: Path) -> Locations:
    """The locations for the profile with this `home` and `data_folder`. The first variable that is set wins."""
    sources: dict[str, str] = {}
    older_names: dict[str, str] = {}

    def choose(setting: str, default: Path) -> Path:
        names = _VARIABLES[setting]
        name = next((name for name in names if environ.get(name, "").strip()), None)
        sources[setting] = name or "default"
        if name and name != names[0]:
            older_names[name] = names[0]
            _warn_once(name, names[0])
        # The host has read HERMES_HOME already. With multiplexed profiles it names the root, not this profile.
        return _expand(environ[name].strip(), environ) if name and name != "HERMES_HOME" else default

    base = choose("base", data_folder)
    if sources["base"] == "default" and os.path.isdir(installed := _expand(_INSTALLER_BASE, environ)):
        base, sources["base"] = installed, "the older installer"
    chosen_home = choose("home", home)
    handoff_file = choose("handoff_file", base / "state" / "DIALOGUE-HANDOFF.md")
    private = sources["handoff_file"] == sources["base"] == "default"
    return Locations(
        base=base,
        home=chosen_home,
        handoff_file=handoff_file,
        always_context=choose("always_context", base / "state" / "ALWAYS-CONTEXT.md"),
        sessions=choose("sessions", chosen_home / "sessions"),
        legacy_fallback=environ.get("HERMES_HANDOFF_FALLBACK_LEGACY", "").strip().lower() in ("1", "true", "yes"),
        owner="" if private else os.path.realpath(home),
        sources=sources,
        older_names=older_names,
    )


def resolve_platform(hook_platform: str, environ: Mapping[str, str]) -> str:
    """The platform that names a turn's file: the hook's, or HERMES_PLATFORM where that is empty or `cli`."""
    if hook_platform.strip().lower() not in ("", "cli"):
        return hook_platform.strip()
    return environ.get("HERMES_PLATFORM", "").strip() or "cli"


def _expand(value: str, environ: Mapping[str, str]) -> Path:
    if environ.get("HOME") and (value == "~" or value.startswith("~/")):
        value = environ["HOME"] + value[1:]
    return Path(os.path.abspath(os.path.expanduser(value)))


@functools.cache
def _warn_once(older: str, current: str) -> None:
    logger.warning("%s is an older name and still works; rename it to %s", older, current)


def file_for(locations: Locations, place: Place) -> Path:
    """The file that `place` writes, which need not exist. A terminal's plain name goes to the first folder."""
    path = _file_of_platform(locations, place)
    with contextlib.suppress(Refusal):
        if place.folder_mark:
            own = _file_of_platform(locations, replace(place, conversation=f"folder-{place.folder_mark}"))
            if own.exists() or ((tail := read_tail(path)) and tail.folder not in ("", place.folder_mark)):
                return own
    return path


def _file_of_platform(locations: Locations, place: Place) -> Path:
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


def forget(locations: Locations, place: Place) -> list[Path]:
    """The file of `place`, with those set aside."""
    name = file_for(locations, place).name
    return [path for path in _files(locations) if _ASIDE.sub("", path.name) == name and _is_ours(locations, path)]


def written(locations: Locations) -> Iterator[tuple[Path, Tail]]:
    """Each of this profile's files that we wrote, with its content."""
    pattern = name_pattern(locations)
    for path in _files(locations):
        with contextlib.suppress(Refusal):
            if pattern.fullmatch(path.name) and _is_ours(locations, path) and (tail := read_tail(path)) and tail.ours:
                yield path, tail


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
