"""Reading files that people may have edited, and writing files that only their owner can read."""

import contextlib
import errno
import importlib
import json
import os
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any, TextIO

from .errors import Refusal, at

MAX_BYTES = 16 * 2**20
MAX_SETTINGS_BYTES = 2**20
MAX_NESTING = 64
MAX_YAML_VALUES = 1_000_000  # with aliases, a few lines can stand for billions
# Only the scanner's words are shown: it quotes one character at most, and later stages quote values, such as a key.
_YAML_FAULT = "a wrong indent or bracket, a repeated name, or a value that needs quotes"


class Busy(Refusal):
    """Someone else holds a lock."""


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """The text of a UTF-8, UTF-16 or UTF-32 file with LF line ends, or a Refusal that names the cause."""
    try:
        if not path.is_file():
            raise Refusal(f"{path} {'is not a regular file' if path.exists() else 'does not exist'}")
        with path.open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > max_bytes
            data = b"" if too_large else file.read()
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}") from error
    if too_large:
        raise Refusal(f"{path} is larger than the limit of {max_bytes / 2**20:g} MiB")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise Refusal(f"{path} is not UTF-8 or UTF-16 text (see byte {error.start}); save it as UTF-8") from error
    if "\0" in text:
        raise Refusal(f"{path} is not a text file")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_json(path: Path, max_bytes: int = MAX_BYTES) -> Any:
    """The value in a JSON file, or a Refusal if it is invalid, too large or nested too deep."""
    text = read_text(path, max_bytes).strip()
    if not text or text.startswith(("```", "//", "#", "/*")):
        raise Refusal(
            f"{path} is not valid JSON: {'it starts with a comment or a code fence' if text else 'it is empty'}"
        )
    try:
        value = json.loads(text)
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError as error:
        raise Refusal(f"{path} is not valid JSON: {error}") from error
    return _within_limits(path, value)


def read_yaml(path: Path) -> Any:
    """The value in a YAML file, or a Refusal that names the fault and quotes none of the file's values."""
    text = read_text(path, MAX_SETTINGS_BYTES)
    try:
        load = importlib.import_module("yaml").safe_load
    except ImportError:  # newer hosts ship ruamel.yaml alone
        load = importlib.import_module("ruamel.yaml").YAML(typ="safe", pure=True).load
    try:
        value = load(text)
    except RecursionError:
        raise _too_deep(path) from None
    except Exception as error:  # not only YAMLError: the date 2026-13-45 gives a ValueError
        mark: Any = getattr(error, "problem_mark", None)
        where = f" (line {mark.line + 1}, column {mark.column + 1})" if mark else ""
        problem = getattr(error, "problem", "") if type(error).__name__ == "ScannerError" else _YAML_FAULT
        raise Refusal(f"{path} is not valid YAML{where}: {problem}") from None
    return _within_limits(path, value, MAX_YAML_VALUES)


def _within_limits(path: Path, value: Any, most_values: int = sys.maxsize) -> Any:
    level, values = [value], 0
    for _ in range(MAX_NESTING + 1):
        containers = [item for item in level if isinstance(item, dict | list | tuple)]
        if not containers:
            return value
        if (values := values + sum(map(len, containers))) > most_values:
            raise Refusal(f"{path} has more than the limit of {most_values:,} values, counting each use of an alias")
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    raise _too_deep(path)


def _too_deep(path: Path) -> Refusal:
    return Refusal(f"{path} is nested deeper than the limit of {MAX_NESTING} levels")


def file_uri(path: PurePath) -> str:
    """An absolute path as SQLite takes it, which for a network share is with an empty authority."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def sqlite_uri(path: Path, *, traceless: bool = False) -> str:
    """Opens `path` read-only. Even so a reader makes or writes to the side files of WAL mode, unless `traceless`.

    That is only for a process that does not write meanwhile: its other connections would find the file read-only.
    """
    uri = file_uri(path.absolute())
    log, index = (path.with_name(path.name + side).exists() for side in ("-wal", "-shm"))
    if traceless and not log and _is_in_wal_mode(uri):
        return uri + "?immutable=1"  # in that mode, with no log there is no writer
    return uri + "?mode=ro" + ("&readonly_shm=1" if traceless and index else "")


def _is_in_wal_mode(uri: str) -> bool:
    """SQLite will not open such a database without locks, and finds that out without making a side file."""
    try:
        with contextlib.closing(sqlite3.connect(uri + "?mode=ro&nolock=1", uri=True)) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorname == "SQLITE_CANTOPEN"
    return False


def private_folder(path: Path) -> Path:
    """Make `path` and any missing parents, for their owner alone."""
    if not path.is_dir():
        private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A private UTF-8 file that takes the place of `path` whole, or not at all."""
    with at(path.parent, OSError):
        descriptor, temporary = tempfile.mkstemp(dir=private_folder(path.parent), prefix=".", suffix=".tmp")
        try:
            with open(descriptor, "w", encoding="utf-8", errors="replace", newline="\n") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            os.replace(temporary, path)
        except BaseException:
            Path(temporary).unlink(missing_ok=True)
            raise


def try_folder(path: Path) -> None:
    """Raise unless a file can be written in `path`, or where it would be made. Nothing is left."""
    nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
    with at(nearest, OSError), tempfile.TemporaryFile(dir=nearest) as file:
        file.write(os.urandom(2**18))  # about a small handoff, and no file system can compress it away
        file.flush()
        os.fsync(file.fileno())


def try_database(path: Path) -> None:
    """Raise unless the SQLite database `path` takes a write within five seconds. The write is rolled back."""
    if not os.access(path, os.W_OK):  # SQLite would open it to read, and leave side files
        raise PermissionError(errno.EACCES, "Read-only file", str(path))
    with at(path, sqlite3.Error), contextlib.closing(sqlite3.connect(path, 5, isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        connection.execute(f"PRAGMA user_version = {connection.execute('PRAGMA user_version').fetchone()[0]}")


def leftovers(folder: Path) -> list[Path]:
    """The files that `replacing` is writing in `folder`, or was when its process was killed."""
    return list(folder.glob(f".{'[a-z0-9_]' * 8}.tmp"))


def write_text(path: Path, text: str) -> None:
    """Replace `path` with `text` atomically, readable by its owner alone."""
    with replacing(path) as file:
        file.write(text)


def write_json(path: Path, value: Any) -> None:
    """Replace `path` with `value` as indented JSON, as `write_text` does."""
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


@contextlib.contextmanager
def locked(path: Path, wait: float = 10.0) -> Iterator[None]:
    """Hold the lock file `path` against other threads and processes, or raise Busy after `wait` seconds."""
    private_folder(path.parent)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        deadline = time.monotonic() + wait
        while not _try_lock(descriptor):
            if time.monotonic() >= deadline:
                raise Busy(f"{path.name} is held by another program")
            time.sleep(0.005)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
