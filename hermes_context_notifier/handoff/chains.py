"""`handoffs/chains.json`: which session was handed off to which.

The long-session-handoff scripts write the same file, with keys that are not known for certain.
So entries are changed in place, and whatever is not understood stays as it is.
"""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, TypeAdapter

from ..base.errors import Refusal, cause
from ..base.files import MAX_BYTES, locked, read_json, write_text
from ..base.text import printable
from ..state.masking import mask

_COUNT: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=0, lt=10**12)])
_TIME: TypeAdapter[datetime] = TypeAdapter(Annotated[datetime, AfterValidator(lambda time: time.astimezone(UTC))])
_FLAG = TypeAdapter(bool)


@dataclass(frozen=True, slots=True)
class Link:
    """One handoff, from a parent session to its child."""

    parent: str
    child: str
    weight: int | None = None  # the parent's tokens at the move
    verified: bool | None = None
    title: str = ""  # the child's
    time: datetime | None = None  # read back with a zone
    undone: bool = False


def read_links(path: Path) -> list[Link]:
    """The links in the file's order. A missing file has none; a broken one is a Refusal."""
    return [link for entry in _entries(path) if (link := _link(entry))]


def record_link(path: Path, link: Link) -> None:
    """Add `link`, or update the entry with its parent and child. A value that `link` lacks is left as it was."""
    values = {
        "parent": link.parent,
        "child": link.child,
        "weight": link.weight,
        "verified": link.verified,
        "title": mask(link.title).text or None,
        "time": link.time.astimezone(UTC).isoformat() if link.time else None,
        "undone": link.undone,
    }
    with _changing(path) as entries:
        matches = [entry for entry in entries if _ends(entry) == (link.parent, link.child)]
        if not matches:
            entries.append(values)
        for entry in matches:
            # A value that we cannot read stays in the other tool's form: it may say more.
            known = _link(entry)
            unread = {field for field in values if entry.get(field) is not None and getattr(known, field) is None}
            entry.update({field: value for field, value in values.items() if value is not None and field not in unread})


def remove_links(path: Path, session_ids: Iterable[str]) -> int:
    """Remove the links from or to any of these sessions, and say how many there were."""
    gone = set(session_ids) - {""}
    if not any(gone.intersection(_ends(entry)) for entry in _entries(path)):
        return 0  # and no folder or lock file is made
    with _changing(path) as entries:
        before = len(entries)
        entries[:] = [entry for entry in entries if not gone.intersection(_ends(entry))]
        return before - len(entries)


def clear_titles(path: Path, session_ids: Set[str]) -> None:
    """Take the title from our own links from or to any of these sessions. It may be made of their words."""

    def titled(entries: list[Any]) -> list[Any]:
        return [each for each in entries if session_ids & set(_ends(each)) and "undone" in each and each.get("title")]

    if session_ids and titled(_entries(path)):
        with _changing(path) as entries:
            for entry in titled(entries):
                entry["title"] = None


def lock_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.lock")


@contextlib.contextmanager
def _changing(path: Path) -> Iterator[list[Any]]:
    try:
        with locked(lock_of(path)):
            entries = _entries(path)
            yield entries
            # A lone surrogate can only stand in a string, where this writes the JSON escape that it came from.
            data = json.dumps(entries, indent=2, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"
            if len(data) > MAX_BYTES:
                raise Refusal(f"{path} would grow past the limit of {MAX_BYTES // 2**20} MiB; move it away")
            write_text(path, data.decode())
    except OSError as error:
        raise Refusal(f"{path.name} cannot be written: {cause(error)}") from error


def _entries(path: Path) -> list[Any]:
    if not os.path.lexists(path):
        return []
    entries = read_json(path)
    if not isinstance(entries, list):
        raise Refusal(f"{path} is not a JSON list of handoffs")
    return entries


def _ends(entry: Any) -> tuple[str, str]:
    """Parent and child, or two empty strings for an entry that is not a link."""
    if isinstance(entry, dict):
        parent, child = entry.get("parent"), entry.get("child")
        if isinstance(parent, str) and isinstance(child, str) and parent and child:
            return parent, child
    return "", ""


def _link(entry: Any) -> Link | None:
    parent, child = _ends(entry)
    if not parent:
        return None
    weight, title = entry.get("weight"), entry.get("title")
    return Link(
        parent,
        child,
        weight=None if isinstance(weight, bool) else _read(_COUNT, weight),
        verified=_read(_FLAG, entry.get("verified")),
        title=printable(title) if isinstance(title, str) else "",
        time=_read(_TIME, entry.get("time")),
        undone=bool(_read(_FLAG, entry.get("undone"))),
    )


def _read(kind: TypeAdapter[Any], value: object) -> Any:
    """`value` as that kind, or None if it is not one."""
    with contextlib.suppress(ValueError, OverflowError, OSError):
        return kind.validate_python(value)
    return None
