"""Reads which branch a folder's repository is on from git's files. Running git could run the repository's hooks."""

import contextlib
import re
from pathlib import Path

from ..core.errors import Refusal
from ..core.files import read_text

_MOST_BYTES = 2**22


def read_head(folder: Path) -> tuple[str, str] | None:
    """The branch and the short commit id, each empty if there is none. None outside a readable repository."""
    with contextlib.suppress(Refusal, OSError, ValueError):
        git = next((parent / ".git" for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)
        if git is None:
            return None
        if git.is_file():  # a linked work tree, or a submodule
            git = git.parent / _text(git).removeprefix("gitdir: ")
        head = _text(git / "HEAD")
        if not (ref := re.fullmatch(r"ref: (refs/heads/(?!\.)(\S+))", head)):
            return ("", _short(head)) if _short(head) else None
        git /= _text(git / "commondir")
        packed = re.search(rf"(?m)^(\w+) {re.escape(ref[1])}$", _text(git / "packed-refs"))
        return ref[2], _short(_text(git / ref[1]) or (packed[1] if packed else ""))
    return None


def _text(path: Path) -> str:
    return read_text(path, _MOST_BYTES).strip() if path.is_file() else ""


def _short(commit: str) -> str:
    return commit[:7] if re.fullmatch("[0-9a-f]{40,64}", commit) else ""
