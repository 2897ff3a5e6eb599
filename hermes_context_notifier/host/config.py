"""Where Hermes lives and how it is configured."""

import contextlib
import functools
import io
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any, cast

from ..base.errors import Refusal
from ..base.files import MAX_SETTINGS_BYTES, read_text, read_yaml
from . import current_home, imported, loaded

OUR_VARIABLES = ("HERMES_", "HMK_", "AGENT_MEMORY_")  # how their names begin

_loaded_at_launch: set[tuple[str, str]] = set()  # what the environment has from the .env of the process's own profile


def command_home() -> Path:
    """The home that a command works on. Run by itself, it follows `hermes profile use`, as `hermes` would have."""
    if "hermes_constants" in sys.modules:
        return current_home()
    home = _process_home()
    sticky = home / "active_profile"
    return profile_home(home, read_text(sticky, MAX_SETTINGS_BYTES).strip() or "default") if sticky.is_file() else home


def _process_home() -> Path:
    from hermes_constants import get_process_hermes_home

    return Path(get_process_hermes_home()).expanduser()


def root_of(home: Path) -> Path:
    """The default profile's home, given any profile's."""
    return home.parent.parent if home.parent.name == "profiles" else home


def profile_home(home: Path, name: str) -> Path:
    """The home of the profile called `name`, given any profile's."""
    if name.lower() == "default":
        return root_of(home)
    folder = root_of(home) / "profiles" / name.lower()
    if not re.fullmatch(r"[\w-]+", name) or not folder.is_dir():
        raise Refusal(f"there is no profile named {name!r} in {folder.parent}")
    return folder


@contextlib.contextmanager
def _as_home(home: Path) -> Iterator[None]:
    import hermes_constants

    token = hermes_constants.set_hermes_home_override(str(home))
    try:
        yield
    finally:
        hermes_constants.reset_hermes_home_override(token)


def load(home: Path) -> Mapping[str, Any]:
    """config.yaml. Outside Hermes the file is read directly, since Hermes' loader writes to the home."""
    if loaded("hermes_cli.plugins"):
        with _as_home(home):
            return section(imported("hermes_cli.config").load_config())
    path = home / "config.yaml"
    return section(read_yaml(path) if path.exists() else None)


def section(config: object, *keys: str) -> Mapping[str, Any]:
    """The mapping at `keys` in `config`; an empty one if there is none."""
    for key in keys:
        config = config.get(key) if isinstance(config, Mapping) else None
    return config if isinstance(config, Mapping) else {}


class Variables(Mapping[str, str]):
    """A home's variables as Hermes sees them: its .env wins over the shell's. `refused` is told why it is unread.

    That file holds credentials, so Hermes is asked for one name at a time. Only the environment's can be listed.
    """

    def __init__(self, home: Path, refused: Callable[[str], object]) -> None:
        self._home, self._refused, self._own = home, refused, _process_home()
        self._found: dict[str, str] = {}
        self._names = [name for name in os.environ if name.startswith(OUR_VARIABLES)]
        with contextlib.suppress(Refusal):  # now, since that file may change while the environment keeps its values
            _loaded_at_launch.update((name, value) for name in self._names if (value := _saved(self._own, name)))

    def __getitem__(self, name: str) -> str:
        if name not in self._found:
            value = os.environ.get(name, "")
            value = "" if self._home != self._own and (name, value) in _loaded_at_launch else value
            try:
                value = _saved(self._home, name) or value
            except Refusal as refusal:
                self._refused(str(refusal))
            self._found[name] = value
        if not self._found[name]:
            raise KeyError(name)
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._names if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _saved(home: Path, name: str, *within: str) -> str:
    """What the home's .env gives `name`; empty if nothing. `within` are the variables whose values refer to it."""
    from dotenv.main import resolve_variables

    path = home / ".env"
    if name in within or not os.path.exists(path):
        return ""
    if not path.is_file() or not os.access(path, os.R_OK):
        raise Refusal(f"{path} {'cannot be read: Permission denied' if path.is_file() else 'is not a regular file'}")
    if path.stat().st_size > MAX_SETTINGS_BYTES:
        raise Refusal(f"{path} is larger than the limit of {MAX_SETTINGS_BYTES / 2**20:g} MiB")
    try:
        with _as_home(home), contextlib.ExitStack() as stack:
            secrets = imported("agent.secret_scope")
            # Or a miss is answered for whichever profile this thread acts for.
            stack.callback(secrets.reset_secret_scope, secrets.set_secret_scope({name: ""}))
            value = _without_comment(name, imported("hermes_cli.config").get_env_value_prefer_dotenv(name) or "")
    except (ImportError, AttributeError, TypeError) as error:
        raise Refusal(f"this Hermes gives no way to ask for a variable of {path} ({error})") from error
    if re.search("[\0\ufffd]", value):
        raise Refusal(f"{path} is not UTF-8 text; save it as UTF-8")
    used = [(each, _saved(home, each, name, *within)) for each in re.findall(r"\$\{(\w+)", value)]
    return value and (resolve_variables([*filter(all, used), (name, value)], override=True)[name] or "")


def _without_comment(name: str, value: str) -> str:
    """0.19 leaves a comment on the value. A `#` that stood in quotes is known by the environment having it too."""
    from dotenv import dotenv_values

    if "#" not in value or os.environ.get(name) == value:
        return value
    return dotenv_values(stream=io.StringIO(f"value={value}"), interpolate=False).get("value") or value


def gateway_pids(home: Path) -> set[int]:
    """The gateways that may serve `home`: its own, or the root's when that multiplexes profiles."""
    get_running_pid = imported("gateway.status").get_running_pid
    files = (folder / "gateway.pid" for folder in {home, root_of(home)})
    return {pid for file in files if file.exists() and (pid := get_running_pid(file, cleanup_stale=False))}


def terminal_of(config: Mapping[str, Any]) -> tuple[str, bool]:
    """The folder in which Hermes' terminal starts, if that is set, and whether it runs on this machine."""
    terminal = section(config, "terminal")
    folder, backend = str(terminal.get("cwd") or ""), os.getenv("TERMINAL_ENV") or terminal.get("backend") or "local"
    return folder if os.path.isabs(folder) else "", backend == "local"


def uses_codex_runtime(config: Mapping[str, Any], provider: str = "") -> bool:
    """Whether Codex runs the turns on `provider`, or on the configured one. It keeps the conversation itself."""
    model = section(config, "model")
    is_chosen = str(model.get("openai_runtime") or "").strip().lower() == "codex_app_server"
    return is_chosen and str(provider or model.get("provider") or "auto") in ("openai", "openai-codex", "auto")


def context_engine(config: Mapping[str, Any]) -> str:
    """The engine that takes the place of Hermes' compressor, and sets a wall of its own; empty if none does."""
    name = str(section(config, "context").get("engine") or "")
    return "" if name == "compressor" else name


def chosen_language(config: Mapping[str, Any], environ: Mapping[str, str]) -> tuple[object, str] | None:
    """The language as it is written, and where. Hermes 0.19's own answer is cached for all profiles at once."""
    if named := environ.get("HERMES_LANGUAGE", "").strip():
        return named, "HERMES_LANGUAGE"
    value = section(config, "display").get("language")
    return (value, "display.language") if value else None


def local_time(timestamp: float, form: str = "%Y-%m-%d") -> str:
    """`timestamp` in Hermes' time zone, which is the one that its model is told. Empty when it is unknown."""
    try:
        return datetime.fromtimestamp(timestamp, time_zone()).strftime(form) if timestamp > 0 else ""
    except (OverflowError, OSError, ValueError):
        return ""


def time_zone() -> tzinfo | None:
    """The zone of Hermes' `timezone` setting; None for the server's."""
    return _zone_setting()()


@functools.cache
def _zone_setting() -> Callable[[], tzinfo | None]:
    try:
        from hermes_time import get_timezone
    except ImportError:
        return lambda: None
    return cast(Callable[[], tzinfo | None], get_timezone)
