"""Follows a chain's steps, and keeps where the work stands at its end.

It keeps what was run and how that ended. Whether that sent something, or mended a failure, is for the reader to judge.
"""

import contextlib
import dataclasses
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..base.errors import Refusal
from ..base.files import read_text
from ..base.quoting import GAP
from ..base.text import clip
from ..host.work_state import LiveWork
from . import shell
from .steps import OPEN, Step, Todo, clean, clean_todos

_RECENT = 10  # commands
_MOST = 1000  # files changed, and distinct commands or calls
_ERROR_LINES = 12
_MOST_GIT_BYTES = 2**22

_ERROR = re.compile(
    r"^E {2,}|(?i:\b(?:fail(?:ed|ure)?|error|panic|fatal|expected|received)\b|assert)|\wError\b|Exception|[✗✕×]"
)
_BRANCH = re.compile(
    r"(?m)^(?:On branch |Switched to (?:a new )?branch '|Already on '|## (?:No commits yet on )?(?=\S+$|\S+\.\.\.)"
    r"|\[(?=\S+ (?:\(root-commit\) )?[0-9a-f]{7,40}\] ))([^\s']+?)(?:\.\.\.|[\s']|$)"
)
_BRANCH_MADE = re.compile(r"git (?:(?:checkout|init)(?: -q)? -[bB]|switch(?: -q)?(?: -[cC])?) (?!-)(\S+)")
_BRANCH_LISTED = re.compile(r"(?m)^\* ([^\s(]+)|\A(\S+)\s*\Z")
_PLAIN_WORD = re.compile(r"(?<= )-*[A-Za-z]+(?= |$)")


@dataclass
class WorkState:
    """Where the work stands. Its text is masked but untrusted, and each collection is oldest first."""

    goal: str = ""
    goal_at: int = 0  # the message that it was read from; 0 when the running host gave it
    goal_is_paused: bool = False
    subgoals: tuple[str, ...] = ()
    loop: str = ""
    heartbeat: str = ""
    todos: tuple[Todo, ...] = ()
    todos_at: int = 0
    folder: str = ""
    branch: str = ""
    branch_at: int = 0
    commit: str = ""
    changed: dict[str, Step] = field(default_factory=dict)  # by path
    read: dict[str, Step] = field(default_factory=dict)
    recent: dict[str, Step] = field(default_factory=dict)  # the last commands of any kind
    commands: dict[str, Step] = field(default_factory=dict)  # all that may have done more than look
    calls: dict[str, Step] = field(default_factory=dict)  # of the tools that are known only by name
    failures: dict[str, Step] = field(default_factory=dict)  # recent, and the same step has not succeeded since
    processes: dict[str, Step] = field(default_factory=dict)
    skills: dict[str, Step] = field(default_factory=dict)
    delegations: dict[str, Step] = field(default_factory=dict)
    root: str = ""  # paths below it are shown relative to it

    @property
    def open_todos(self) -> list[Todo]:
        """The to-dos that are pending or in progress."""
        return [todo for todo in self.todos if todo["status"] in OPEN]

    def gates(self, *, failed: bool) -> list[str]:
        """The builds and tests that lately failed, or that passed with nothing after them to hide an exit status."""
        checks = [step for step in self.commands.values() if step.tool == "terminal" and shell.is_check(step.subject)]
        if failed:
            return [step.subject for step in checks if _key(step) in self.failures and step.failed]
        latest = {_key(step): step for step in checks}.values()
        return [step.subject for step in latest if step.exit_code == 0 and not re.search(r"[|;\n]", step.subject)]

    def relative(self, text: str) -> str:
        """A path, or a list of them, without the root folder."""
        return (
            re.sub(rf"(?<![^ ]){re.escape(self.root)}[/\\](?=\S)", "", text)
            if self.root and self.root in text
            else text
        )


class WorkTracker:
    """Takes a chain's steps in order. What it holds is bounded, however many there are."""

    def __init__(self, folder: str = "") -> None:
        self._state = WorkState(folder=clean(folder))

    def add(self, step: Step) -> None:
        state = self._state
        output = _error_lines(step.output) if step.failed else clip(step.output.strip().rpartition("\n")[2], 120)
        brief = dataclasses.replace(step, subject=ends(step.subject, 1000), written="", output=output)
        if step.kind == "todo":
            state.todos, state.todos_at = step.todos or (), step.id
        elif step.kind == "goal":
            state.goal, state.goal_at = step.subject, step.id
        elif step.kind == "command":
            self._command(step, brief)
        elif step.kind == "call":
            self._ran(state.calls, brief)
        elif step.kind == "edit":
            self._outcome(self._whole(brief.subject), brief)
        elif step.kind == "process" and not step.running:
            state.processes.pop(step.handle, None)
        elif step.kind == "delegation":
            report = dataclasses.replace(brief, output=step.output[:8000])
            _put(state.delegations, step.handle or str(step.id), report, 8)
        if step.failed or not step.subject:
            return
        if step.kind == "skill":
            _put(state.skills, step.subject, brief, 12)
        for path in step.paths:
            _put(state.read if step.kind == "read" else state.changed, self._whole(path, step.workdir), brief, _MOST)
        for path in shell.paths_named(step.subject) if step.tool == "terminal" else ():
            if "." in posixpath.basename(path)[1:]:
                _put(state.read, self._whole(path, step.workdir), brief, _MOST)

    def finish(self, live: LiveWork, *, is_local: bool) -> WorkState:
        """The state after the last step. What the host knows, and a local folder says, wins over the steps."""
        state = self._state
        if live != LiveWork():
            state.goal, state.goal_at, state.goal_is_paused = clean(live.goal), 0, live.goal_is_paused
            state.subgoals = tuple(map(clean, live.subgoals))
            state.loop, state.heartbeat = clean(live.loop), clean(live.heartbeat)
        if live.todos is not None and (todos := clean_todos(live.todos)) != state.todos:
            state.todos, state.todos_at = todos, 0
        if live.processes is not None:
            started = {handle: step.id for handle, step in state.processes.items()}
            state.processes = {
                p.id: Step(
                    started.get(p.id, 0), "terminal", "command", clean(p.command), handle=clean(p.id), running=True
                )
                for p in live.processes
            }
        if not (state.recent or state.changed or state.read):
            state.folder = ""
            return state  # every chat has a folder, but few work in it
        state.folder = clean(live.folder) or state.folder
        if is_local:
            self._read_git()
        state.root = state.folder if _is_rooted(state.folder) else _common_folder([*state.changed, *state.read])
        state.root = state.root.rstrip("/\\")
        state.changed = _by_relative_path(state, state.changed)
        state.read = {p: step for p, step in _by_relative_path(state, state.read).items() if p not in state.changed}
        return state

    def _read_git(self) -> None:
        state = self._state
        last_changed = [posixpath.dirname(path) for path in list(state.changed)[-1:]]
        for folder in filter(os.path.isabs, map(os.path.expanduser, (state.folder, *last_changed))):
            if head := _read_head(Path(folder)):
                state.branch, state.commit, state.branch_at = clean(head[0]), head[1], 0
                return

    def _command(self, step: Step, brief: Step) -> None:
        state = self._state
        if started := state.processes.pop(step.handle, None):
            brief = dataclasses.replace(brief, workdir=started.workdir)
        if step.running:
            _put(state.processes, step.handle, brief, 20)
        if step.tool == "terminal" and not step.paths and shell.only_looks(step.subject):
            brief = brief if step.failed else dataclasses.replace(brief, output="")
        else:
            self._ran(state.commands, brief)
        _put(state.recent, _key(brief), brief, _RECENT)
        if step.tool == "terminal":
            self._place(step)

    def _ran(self, steps: dict[str, Step], step: Step) -> None:
        """Keep the latest run of `step`. One that succeeded is never hidden by a later one that did not."""
        key = _key(step)
        steps.pop(f"failed {key}", None)
        _put(steps, f"failed {key}" if step.failed or not step.answered else key, step, _MOST)
        self._outcome(key, step)
        if len(steps) > _RECENT:  # an older failure was most likely mended in another way, and stays in `steps`
            oldest, failures = list(steps.values())[-_RECENT].id, self._state.failures
            for old, failure in list(failures.items()):
                if failure.id < oldest and (failure.kind == "call") == (step.kind == "call"):
                    del failures[old]

    def _outcome(self, key: str, step: Step) -> None:
        if step.failed:
            _put(self._state.failures, key, step, _RECENT)
        elif step.answered and not step.running:
            self._state.failures.pop(key, None)

    def _place(self, step: Step) -> None:
        """Follow the folder and the git branch."""
        state, before = self._state, self._state.folder
        if step.folder:
            state.folder = step.folder
        elif not re.search(r"cd: .*(?:No such|can't cd|Not a dir)|\(\s*cd ", step.subject + step.output[:500]):
            for words in shell.simple_commands(step.subject):
                if words[0] == "cd" and len(words) > 1 and not re.search(r"^-|[$*]", words[1]):
                    state.folder = _after_cd(state.folder, words[1])
        state.folder = state.folder or step.workdir
        if before and not (state.folder.startswith(before) or before.startswith(state.folder)):
            state.branch = ""  # perhaps another repository's
        if branch := _branch_in(step):
            state.branch, state.branch_at = clip(branch, 200), step.id

    def _whole(self, path: str, workdir: str = "") -> str:
        folder = self._state.folder
        if workdir and not _is_rooted(path):
            path = posixpath.join(workdir, path)
        path = posixpath.join(folder, path) if _is_rooted(folder) and not _is_rooted(path) else path
        return clip(posixpath.normpath(path), 400)


def varied(steps: Iterable[Step]) -> list[Step]:
    """The latest step of each kind, then the one before it, and so on, so that many tests cannot crowd out a push."""
    seen: Counter[str] = Counter()
    ranked = []
    for step in sorted(steps, key=lambda step: -step.id):
        lines = shell.programs(step.subject) if step.tool == "terminal" else []
        kinds = {" ".join([line.partition(" ")[0], *_PLAIN_WORD.findall(line)[:3]]) for line in lines} or {step.tool}
        ranked.append((min(seen[kind] for kind in kinds), step))
        seen.update(kinds)
    return [step for _, step in sorted(ranked, key=lambda pair: pair[0])]


def ends(text: str, limit: int) -> str:
    """`text` in at most `limit` characters, without its middle: a shell line often ends with the push or the send."""
    return text if len(text) <= limit else text[: limit - limit // 3 - len(GAP)] + GAP + text[-(limit // 3) :]


def _key(step: Step) -> str:
    return f"{'' if step.kind == 'command' else step.tool} {step.workdir} {step.subject}"


def _error_lines(output: str) -> str:
    """The lines of a failure that say what went wrong, and its last lines."""
    lines = [line.rstrip() for line in output.split("\n") if line.strip()]
    end = max(0, len(lines) - 3)
    telling = list({line: at for at, line in enumerate(lines[:end]) if _ERROR.search(line[:300])}.values())
    if len(lines) <= _ERROR_LINES:
        telling = list(range(end))
    elif len(telling) > _ERROR_LINES:
        telling = telling[: _ERROR_LINES // 2] + telling[-_ERROR_LINES // 2 :]
    return "\n".join(clip(lines[at], 240) for at in (*sorted(telling), *range(end, len(lines))))


def _branch_in(step: Step) -> str:
    """The branch that git printed, or that a command switched to without a word."""
    lines = "\n".join(line for line in shell.programs(step.subject) if line.startswith("git "))
    said = _BRANCH.findall(step.output) if re.search("git (?:status|checkout|switch|commit)", lines) else []
    if not said and not step.failed:
        listed = _BRANCH_LISTED.findall(step.output) if lines in ("git branch", "git branch --show-current") else []
        said = _BRANCH_MADE.findall(lines) or list(map("".join, listed))
    return str(said[-1]) if said else ""


def _after_cd(folder: str, target: str) -> str:
    """Where `cd target` leads. A relative path from an unknown folder leads to an unknown one."""
    if _is_rooted(target):
        return clip(posixpath.normpath(target), 500)
    if not folder or f"/{folder}".endswith(f"/{posixpath.normpath(target)}"):
        return folder
    return clip(posixpath.normpath(f"{folder}/{target}"), 500)


def _is_rooted(path: str) -> bool:
    return bool(re.match(r"[/~]|[A-Za-z]:[/\\]", path))


def _common_folder(paths: Iterable[str]) -> str:
    """The deepest folder that holds most of `paths`."""
    rooted = [path for path in paths if _is_rooted(path)]
    counts = Counter(path[: found.start()] for path in rooted for found in re.finditer(r"[/\\]", path))
    return max((folder for folder, count in counts.items() if count > max(2, 0.7 * len(rooted))), key=len, default="")


def _by_relative_path(state: WorkState, files: dict[str, Step]) -> dict[str, Step]:
    merged: dict[str, Step] = {}
    for path, step in files.items():
        _put(merged, state.relative(path), step, _MOST)
    return merged


def _put(items: dict[str, Step], key: str, value: Step, most: int) -> None:
    """Make `key` the newest of at most `most`."""
    items.pop(key, None)
    items[key] = value
    if len(items) > most:
        del items[next(iter(items))]


def _read_head(folder: Path) -> tuple[str, str] | None:
    """The branch and the short commit id, each empty if there is none. None outside a readable repository.

    They are read from git's files, since running git could run the repository's hooks.
    """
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
    return read_text(path, _MOST_GIT_BYTES).strip() if path.is_file() else ""


def _short(commit: str) -> str:
    return commit[:7] if re.fullmatch("[0-9a-f]{40,64}", commit) else ""
