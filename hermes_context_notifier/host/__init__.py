"""All that knows Hermes' internals. No private Hermes name appears outside this package."""

import contextlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

AUXILIARY_TASK = "context_notifier_ledger"
AUXILIARY_TIMEOUT = 180  # seconds, unless the operator sets another
LOCAL_PLATFORM = "local"  # of the terminal, TUI and Desktop sessions that newer hosts run inside the gateway
_PREFIXES = ("", "hermes_agent.")  # one line of Hermes' development keeps its modules in a package


def loaded(name: str) -> Any:
    """Hermes' module `name`, or None if this process has not imported it."""
    return next(filter(None, (sys.modules.get(prefix + name) for prefix in _PREFIXES)), None)


def located(name: str) -> str | None:
    """The name by which Hermes' module `name` is imported here, or None if this Hermes has no such module."""
    if found := [prefix + name for prefix in _PREFIXES if sys.modules.get(prefix + name)]:
        return found[0]
    for prefix in _PREFIXES:
        with contextlib.suppress(ImportError):
            if importlib.util.find_spec(prefix + name):
                return prefix + name
    return None


def imported(name: str) -> Any:
    """Import Hermes' module `name`, wherever this Hermes keeps it."""
    return importlib.import_module(located(name) or name)


def current_home() -> Path:
    """The home of the profile that this code runs for."""
    from hermes_constants import get_hermes_home

    return Path(get_hermes_home())


def takes_slash_commands() -> bool:
    """False for the subcommands that load plugins but hold no chat."""
    return sys.argv[1:2] not in (["carry"], ["cron"], ["mcp"])


def takes_auxiliary_tasks() -> bool:
    """False where registering one would run Hermes' main module, which then switches to the sticky profile.

    0.19 keeps its own tasks in that module, and under `python -m` it is loaded by another name.
    """
    return bool(loaded("hermes_cli.main") or located("hermes_cli.main_provider_setup"))


def has_hook(name: str) -> bool:
    """Whether this Hermes knows the hook. It warns of one that it does not."""
    return name in getattr(loaded("hermes_cli.plugins"), "VALID_HOOKS", ())


def might_be_gateway() -> bool:
    """Whether this process is, or may become, a gateway."""
    return bool(loaded("gateway.run")) or "gateway" in sys.argv


def runs_terminals() -> bool:
    """Whether this Hermes' terminal is only a client of the gateway."""
    return located("hermes_cli.gateway_chat") is not None


def is_local_key(key: str) -> bool:
    """Whether the gateway's session key is a terminal's. A terminal that joins a chat has the chat's key."""
    return key.split(":")[2:3] == [LOCAL_PLATFORM]
