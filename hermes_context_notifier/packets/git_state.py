"""What git says about a folder, for a packet. It only reads."""

import os
import subprocess
from pathlib import Path

from .packet import ChangedFile, PacketMasker, Repo

MAX_CHANGED_FILES = 1000
TIMEOUT = 30
# All that git is given. It has no use for the agent's API keys, and inside a git hook GIT_DIR and its
# like point at the hook's repository, whatever folder was asked for.
_VARIABLES = (
    *("PATH", "LD_LIBRARY_PATH", "DEVELOPER_DIR", "SYSTEMROOT", "TMPDIR", "SUDO_UID"),
    *("HOME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "XDG_CONFIG_HOME"),
    *("GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES"),
)


def read_repo(folder: Path, masker: PacketMasker) -> Repo:
    """The state of `folder`, masked. `git_available` is false without git, or outside a work tree."""
    path = masker(str(folder), "--repo")
    if _git(folder, "rev-parse", "--is-inside-work-tree") != "true":
        return Repo.without_git(path)
    status = _git(folder, "status", "--porcelain", "-z", "--untracked-files=normal")
    changes = _changes(status or "")
    lines, files = [], []
    for code, *names in changes[:MAX_CHANGED_FILES]:
        names = [masker(name, "a changed file's name") for name in names]
        lines.append(f"{code} {' -> '.join(names)}".replace("\n", "\\n"))
        files.append(ChangedFile(path=names[-1], status=code.strip()))
    # Without a note, a short list would pass for the whole truth.
    note = {}
    if status is None:
        note["note"] = "git status failed, so the changed files are not known"
    elif len(changes) > len(files):
        note["note"] = f"only the first {len(files)} of {len(changes)} changed files are listed"
    return Repo(
        path=path,
        git_available=True,
        branch=masker(_git(folder, "symbolic-ref", "-q", "HEAD") or "", "the branch").removeprefix("refs/heads/")
        or None,
        head=_git(folder, "rev-parse", "--verify", "-q", "--short", "HEAD"),
        status_short="\n".join(lines),
        changed_files=files,
        **note,
    )


def _changes(status: str) -> list[tuple[str, ...]]:
    """Each change as its two-letter code, a former name if it has one, and its name."""
    fields = iter(filter(None, status.split("\0")))
    changes: list[tuple[str, ...]] = []
    for field in fields:
        code, name = field[:2], field[3:]
        changes.append((code, next(fields, ""), name) if {"R", "C"} & set(code) else (code, name))
    return changes


def _git(folder: Path, *arguments: str) -> str | None:
    try:
        result = subprocess.run(
            # No index refresh and no file monitor: a status must neither write nor start a daemon.
            ["git", "--no-optional-locks", "-c", "core.fsmonitor=", "-C", str(folder), *arguments],
            env={name: value for name in _VARIABLES if (value := os.getenv(name))},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return result.stdout.decode("utf-8", "replace").rstrip("\r\n")
