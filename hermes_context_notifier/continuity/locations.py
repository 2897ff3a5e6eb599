"""Where continuity files are, by the variables that the dialogue-handoff plugin used."""

import functools
import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..home import Home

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
