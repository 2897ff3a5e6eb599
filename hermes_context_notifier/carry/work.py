"""Follows a chain's steps, and keeps where the work stands at its end.

Reads which branch a folder's repository is on from git's files. Running git could run the repository's hooks.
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
from typing import TypeVar

from ..base.errors import Refusal
from ..base.files import read_text
from ..base.text import clip
from ..host.work_state import LiveWork
from . import shell, steps
from .shell import SPACE, Check, programs, runs, simple_commands
from .steps import Step, Todo, clean

RECENT_COMMANDS = 10
_MOST_FILES = 1000
_ERROR_LINES = 12
_TIMED_OUT = 124
_MOST_CHECKS = 8  # that failed, and as many that passed
_Checks = frozenset[Check]  # those of one shell line
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")

_ERROR = re.compile(
    r"^E {2,}|(?i:\b(?:fail(?:ed|ure)?|error|panic|fatal|expected|received)\b|assert)|\wError\b|Exception|[✗✕×]"
)
_SENDS = re.compile("(?i)send|reply|post_|publish|cronjob")
_CD = re.compile(r"(?<![\w-])cd ")
_FIRST_CD = re.compile(r"^cd \S+ && ")
_BRANCH = re.compile(
    r"(?m)^(?:On branch |Switched to (?:a new )?branch '|Already on '|## (?:No commits yet on )?(?=\S+$|\S+\.\.\.)"
    r"|\[(?=\S+ (?:\(root-commit\) )?[0-9a-f]{7,40}\] ))([^\s']+?)(?:\.\.\.|[\s']|$)"
)
_BRANCH_QUERY = re.compile(r"git (?:branch --show-current|rev-parse --abbrev-ref HEAD|symbolic-ref --short HEAD)$")
_BRANCH_MADE = re.compile(r"git (?:(?:checkout (?:-q )?|init (?:-q )?)-[bB]|switch(?: -q)?(?: -[cC])?) (?!-)(\S+)")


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
    commands: dict[str, Step] = field(default_factory=dict)  # the latest run of each recent one
    checks: dict[_Checks, Step] = field(default_factory=dict)  # builds and tests, likewise
    faults: dict[str, Step] = field(default_factory=dict)  # other steps that failed and were not made good
    processes: dict[str, Step] = field(default_factory=dict)
    skills: dict[str, Step] = field(default_factory=dict)
    delegations: dict[str, Step] = field(default_factory=dict)
    actions: dict[str, Step] = field(default_factory=dict)
    half_done: dict[str, Step] = field(default_factory=dict)  # commands that failed, perhaps after they had acted
    lookups: dict[str, Step] = field(default_factory=dict)
    root: str = ""  # paths below it are shown relative to it

    @property
    def open_todos(self) -> list[Todo]:
        """The to-dos that are pending or in progress."""
        return [todo for todo in self.todos if todo["status"] in steps.OPEN]

    @property
    def errors(self) -> list[Step]:
        """The failures that no later step has made good."""
        steps = {
            (step.id, step.subject): step for step in (*self.checks.values(), *self.faults.values()) if step.failed
        }
        return sorted(steps.values(), key=lambda step: step.id)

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
        self._ages: dict[str, int] = {}  # for each fault, how many commands had run by then
        self._commands = 0
        self._here = self._state.folder or "."  # relative to where the terminal began, while that is unknown

    def add(self, step: Step) -> None:
        state = self._state
        if step.kind == "todo":
            state.todos, state.todos_at = step.todos or (), step.id
            return
        if step.kind == "goal":
            state.goal, state.goal_at = step.subject, step.id
            return
        brief = dataclasses.replace(step, subject=clip(step.subject, 1000), written="", output="")
        if step.kind == "command":
            self._command(step, brief)
        elif step.kind == "process" and not step.running:
            state.processes.pop(step.handle, None)
        elif step.kind == "delegation":
            _put(
                state.delegations, step.handle or str(step.id), dataclasses.replace(brief, output=step.output[:8000]), 8
            )
        elif step.kind == "edit":
            self._fault(step, brief, brief.subject)
        elif step.kind == "action":
            self._fault(step, brief, f"{step.tool} {step.target}", lasts=bool(_SENDS.search(step.tool)))
        if step.failed or not step.subject:
            return
        if step.kind == "skill":
            _put(state.skills, step.subject, brief, 12)
        elif step.kind in ("action", "lookup"):
            _put(state.actions if step.kind == "action" else state.lookups, f"{step.tool} {brief.subject}", brief, 200)
        elif step.kind in ("edit", "command"):
            for path in step.paths:
                _put(state.changed, self._whole(path), brief, _MOST_FILES)
        for path in steps.files_read(step):
            _put(state.read, self._whole(path), brief, 100)

    def finish(self, live: LiveWork, *, is_local: bool) -> WorkState:
        """The state after the last step. What the host knows, and a local folder says, wins over the steps."""
        state = self._state
        if live != LiveWork():
            state.goal, state.goal_at, state.goal_is_paused = clean(live.goal), 0, live.goal_is_paused
            state.subgoals = tuple(map(clean, live.subgoals))
            state.loop, state.heartbeat = clean(live.loop), clean(live.heartbeat)
        if live.todos is not None and (todos := steps.clean_todos(live.todos)) != state.todos:
            state.todos, state.todos_at = todos, 0
        if live.processes is not None:
            started = {handle: step.id for handle, step in state.processes.items()}
            state.processes = {
                p.id: Step(
                    started.get(p.id, 0), "terminal", "command", clean(p.command), handle=clean(p.id), running=True
                )
                for p in live.processes
            }
        if not (state.commands or state.changed or state.read):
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
            if head := read_head(Path(folder)):
                state.branch, state.commit, state.branch_at = clean(head[0]), head[1], 0
                return

    def _command(self, step: Step, brief: Step) -> None:
        state, is_shell = self._state, step.tool != "execute_code"
        started = state.processes.pop(step.handle, None)
        folder = started.workdir if started else _after_cd(self._here, step.workdir or ".")
        if step.folder and not step.workdir and not _CD.search(step.subject):
            folder = step.folder
        brief = dataclasses.replace(brief, workdir=folder)
        checks, folder = _checks(step.subject if is_shell else "", folder)
        if step.failed or (checks and shell.reports_failure(step.output)):
            brief = dataclasses.replace(brief, failed=True, output=error_lines(step.output))
        self._commands += 1
        _put(state.commands, brief.subject, brief, RECENT_COMMANDS)
        if step.running:
            _put(state.processes, step.handle, brief, 20)
            return
        acts = bool(shell.actions(step.subject)) if is_shell else shell.code_acts(step.subject)
        key = f"{folder} {_FIRST_CD.sub('', brief.subject)}"
        if checks and step.answered and not shell.did_not_start(step.output):
            state.faults.pop(key, None)
            state.checks.pop(checks, None)
            state.checks[checks] = brief
        else:
            self._fault(brief, brief, key, lasts=acts and is_shell)
        self._drop_settled()
        if acts:
            self._acted(step, brief, key)
        elif not brief.failed and step.withheld:
            _put(state.lookups, brief.subject, brief, 200)
        if step.tool == "terminal":
            self._place(step)

    def _acted(self, step: Step, brief: Step, key: str) -> None:
        state = self._state
        if not brief.failed:
            ending = clip(step.output.strip().rpartition("\n")[2], 200)  # such as a pull request's address
            _put(state.actions, key, dataclasses.replace(brief, output=ending), 200)
            state.half_done.pop(key, None)
            done = set(shell.actions(brief.subject))
            for other, fault in state.faults.items():  # it may have been a second try, in other words
                if fault.kind == "command" and done.intersection(shell.actions(fault.subject)):
                    self._ages.setdefault(other, self._commands)
        elif step.tool == "execute_code" or step.exit_code == _TIMED_OUT or shell.acts_before_its_end(step.subject):
            _put(state.half_done, key, dataclasses.replace(brief, output=""), 8)

    def _drop_settled(self) -> None:
        """Forget old faults, and the checks that later runs have covered."""
        state = self._state
        for key in [key for key, age in self._ages.items() if self._commands - age >= RECENT_COMMANDS]:
            del self._ages[key]
            state.faults.pop(key, None)
        passed: list[Check] = []
        kept: Counter[bool] = Counter()
        for checks, step in reversed(list(state.checks.items())):
            is_old = step.failed and step.subject not in state.commands
            if kept[step.failed] == _MOST_CHECKS or all(
                any(later.covers(check) or (is_old and later.may_cover(check)) for later in passed) for check in checks
            ):
                del state.checks[checks]
            else:
                kept[step.failed] += 1
                passed += () if step.failed else checks

    def _fault(self, step: Step, brief: Step, key: str, *, lasts: bool = False) -> None:
        """Note a failure, or a success that makes one good. One that `lasts` does not lapse with age."""
        if step.failed:
            _put(self._state.faults, key, dataclasses.replace(brief, output=error_lines(step.output)), RECENT_COMMANDS)
            self._ages.pop(key, None)
            if not lasts:
                _put(self._ages, key, self._commands, 2 * RECENT_COMMANDS)
        elif step.answered:
            for other in [
                other
                for other, fault in self._state.faults.items()
                if other == key or (step.kind == fault.kind == "edit" and same_file(other, key))
            ]:
                del self._state.faults[other]

    def _place(self, step: Step) -> None:
        """Follow the folder and the git branch."""
        state, before = self._state, self._state.folder
        if step.folder:
            state.folder = self._here = step.folder
        elif not re.search(r"cd: .*(?:No such|can't cd|Not a dir)|\(\s*cd ", step.subject + step.output[:500]):
            for words in simple_commands(step.subject):
                if words[0] == "cd" and len(words) > 1 and not re.search(r"^-|[$*]", words[1]):
                    state.folder = _after_cd(state.folder, words[1])
                    self._here = self._here if step.workdir else _after_cd(self._here, words[1])
        state.folder = state.folder or step.workdir
        if before and not (state.folder.startswith(before) or before.startswith(state.folder)):
            state.branch = ""  # perhaps another repository's
        if branch := _branch_in(step):
            state.branch, state.branch_at = clip(branch, 200), step.id

    def _whole(self, path: str) -> str:
        folder = self._state.folder
        path = posixpath.join(folder, path) if _is_rooted(folder) and not _is_rooted(path) else path
        return clip(posixpath.normpath(path), 400)


def error_lines(output: str) -> str:
    """The lines of a failure that say what went wrong, and its last lines."""
    lines = [line.rstrip() for line in output.split("\n") if line.strip()]
    end = max(0, len(lines) - 3)
    telling = list({line: at for at, line in enumerate(lines[:end]) if _ERROR.search(line[:300])}.values())
    if len(lines) <= _ERROR_LINES:
        telling = list(range(end))
    elif len(telling) > _ERROR_LINES:
        telling = telling[: _ERROR_LINES // 2] + telling[-_ERROR_LINES // 2 :]
    return "\n".join(clip(lines[at], 240) for at in (*sorted(telling), *range(end, len(lines))))


def same_file(first: str, second: str) -> bool:
    """Whether two paths, of which one may be relative, can name the same file."""
    return first == second or first.endswith(f"/{second}") or second.endswith(f"/{first}")


def _checks(command: str, folder: str) -> tuple[_Checks, str]:
    """The checks of a shell line that starts in `folder`, and the folder that it ends in."""
    found = []
    for place, line in runs(command):
        program, _, target = line.partition(" ")
        if program in ("cd", "pushd"):
            folder = _after_cd(folder, target.replace(SPACE, " ") or "~")
        found.append(shell.check_in(line, folder, place))
    return frozenset(filter(None, found)), folder


def _branch_in(step: Step) -> str:
    lines = [line for line in programs(step.subject) if line.startswith("git ") and not line.startswith("git -C")]
    if not lines:
        return ""
    if any(re.match("git (?:status|checkout|switch|commit)", line) for line in lines) and (
        said := _BRANCH.findall(step.output)
    ):
        return str(said[-1])
    if step.failed:
        return ""
    if made := [found[1] for found in map(_BRANCH_MADE.match, lines) if found]:
        return made[-1]
    if _BRANCH_QUERY.match(lines[0]) and re.fullmatch(r"\S+", first := step.output.partition("\n")[0]):
        return first
    listed = (
        re.search(r"(?m)^\* ([^\s(]+)", step.output) if any(line.startswith("git branch") for line in lines) else None
    )
    return listed[1] if listed else ""


def _after_cd(folder: str, target: str) -> str:
    """Where `cd target` leads. A relative path from an unknown folder leads to an unknown one."""
    if _is_rooted(target):
        return clip(posixpath.normpath(target), 500)
    if not folder or f"/{folder}".endswith(f"/{posixpath.normpath(target)}"):
        return folder
    if not _is_rooted(folder) and "/" in target and folder.partition("/")[0] == target.partition("/")[0] != "..":
        folder = "."  # the terminal has gone back to where it began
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
        _put(merged, state.relative(path), step, _MOST_FILES)
    return merged


def _put(items: dict[_Key, _Value], key: _Key, value: _Value, most: int) -> None:
    """Make `key` the newest of at most `most`."""
    items.pop(key, None)
    items[key] = value
    if len(items) > most:
        del items[next(iter(items))]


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
