"""One Hermes home (one profile), and the one place that decides where our data lives in it."""

import json
import logging
import re
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

from .. import NAME
from ..base.changes import Changes
from ..base.errors import Refusal
from ..host import config, database
from ..host.database import Database
from .settings import Configuration, Settings
from .store import Store

log = logging.getLogger(__name__)


class Home:
    """A profile's folders, settings and two databases: Hermes' and ours. `traceless` is as in `sqlite_uri`."""

    def __init__(
        self, path: Path, *, database_path: Path | None = None, read_only: bool = False, traceless: bool = False
    ) -> None:
        self.path = path
        self.data = path / "plugin-data" / NAME
        self.exports = path / "handoffs"
        self.chains_file = self.exports / "chains.json"
        self.sweep_lock = self.data / "locks" / ".sweep"
        self.database_path = database_path or path / "state.db"
        self.store = Store(self.data / "state.sqlite3", read_only=read_only, traceless=traceless)
        self.changes = Changes(self.data / "changes")
        self._traceless = traceless
        self._reported: set[str] = set()
        self._stamp: object = None
        self._thread = threading.local()
        self.refresh()

    def find_database(self, *, for_chats: bool = False) -> None:
        """Outside the gateway, use the root's database where a multiplexing 0.19 keeps this profile's chats there.

        A profile that has a database of its own as well, for its terminals, stays on that unless `for_chats`.
        """
        seen = json.loads(self.store.note("gateway") or "{}") if self.store.path.exists() else {}
        own, roots = self.path / "state.db", config.root_of(self.path) / "state.db"
        is_shared = own != roots and seen.get("database") and Path(seen["database"]).resolve() == roots.resolve()
        if is_shared:
            uses_roots = for_chats or not _holds_sessions(own, traceless=self._traceless)
        else:
            uses_roots = bool(seen.get("database")) and not own.exists()
        self.database_path = roots if uses_roots else own

    def refresh(self) -> None:
        """Read the settings again if their files have changed."""
        stamp = [_modified(self.path / name) for name in ("config.yaml", ".env")]
        if stamp == self._stamp:
            return
        self.config = config.load(self.path)
        self.unread_files: set[str] = set()
        self.environ = config.Variables(self.path, self._note_unread)
        self.configuration = Configuration(self.config, self.environ)
        self._stamp = stamp
        self.settings("")

    def _note_unread(self, reason: str) -> None:
        self.unread_files.add(reason)
        self.warn_once(f"Using only the variables that are already in the environment: {reason}")

    def warn_once(self, text: str) -> None:
        if text not in self._reported:
            self._reported.add(text)
            log.warning("%s", text)

    def settings(self, platform: str) -> Settings:
        settings = self.configuration.settings(platform)
        for problem in self.configuration.problems:  # a platform's variables are read on its first use
            self.warn_once(f"Ignoring a setting: {problem}")
        return settings

    def database(self) -> AbstractContextManager[Database]:
        shared = getattr(self._thread, "shared", None)
        return nullcontext(shared()) if shared else self._open_database()

    def _open_database(self) -> AbstractContextManager[Database]:
        return database.reading(self.database_path, traceless=self._traceless)

    @contextmanager
    def one_connection(self) -> Iterator[None]:
        """Let this thread's calls of `database` share a connection, since each new one parses Hermes' schema."""
        with ExitStack() as stack:
            self._thread.shared = cache(lambda: stack.enter_context(self._open_database()))
            try:
                yield
            finally:
                self._thread.shared = None

    def export_folder(self, session_id: str) -> Path:
        return self.exports / _file_name(session_id)

    def lock_file(self, session_id: str) -> Path:
        return self.data / "locks" / _file_name(session_id)


def _holds_sessions(path: Path, *, traceless: bool) -> bool:
    """A multiplexing 0.19 makes a profile's database for other tables alone."""
    with suppress(Refusal), database.reading(path, traceless=traceless):
        return True
    return False


def _file_name(session_id: str) -> str:
    """Hermes' own ids are safe, but an API client may choose any."""
    if re.fullmatch(r"\w[\w-]{0,99}", session_id, re.ASCII):
        return session_id
    return sha256(session_id.encode("utf-8", "replace")).hexdigest()[:32]


def _modified(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
