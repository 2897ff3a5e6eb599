"""Whether work in a repository is ready for a packet: what `doctor`, `prepare` and `watch` report. It only reads."""

import functools
import os
import shlex
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..base.errors import Refusal
from ..base.messages.languages import LANGUAGES
from ..base.text import printable
from ..state.masking import REDACTED
from .packet import PacketMasker
from .repository import NotedTasks, find_task_state, read_repo

LOCALES = {code: code for code in LANGUAGES} | {"zh": "zh-CN", "zh-hant": "zh-TW"}  # by Hermes' code for each
MANY_TOOL_CALLS = 5
MANY_MINUTES = 30
_NEUTRAL = {"task_state_available", "auto_task_state_disabled"}
_BLOCKING = ("private_key_detected", "sensitive_value_redacted")
_GATES = {"verified_gates": "--verified", "failing_gates": "--failing", "not_run_gates": "--not-run"}


@dataclass
class Advice:
    """The findings, masked. Each signal stands with the texts that raised it."""

    goal: str
    next_task: str
    repo: dict[str, Any]
    gates: dict[str, list[str]]
    signals: dict[str, list[str]]
    redactions: int
    command: str | None  # only when the work is ready
    skipped: list[str]  # why a file of notes was not read
    watch_signals: list[str] = field(default_factory=list)

    @property
    def level(self) -> str:
        if self.signals.keys() & _BLOCKING:
            return "block"
        if self.command:
            return "prepare"
        return "advise" if self.signals.keys() - _NEUTRAL or self.watch_signals else "observe"

    def watch(self, tool_calls: int, minutes: float, dirty_threshold: int) -> None:
        """Take the caller's counts into account."""
        reached = {
            "watch_tool_calls_threshold": tool_calls >= MANY_TOOL_CALLS,
            "watch_elapsed_minutes_threshold": minutes >= MANY_MINUTES,
            "watch_dirty_threshold": len(self.repo["changed_files"]) >= max(1, dirty_threshold),
        }
        self.watch_signals = [signal for signal, is_reached in reached.items() if is_reached]

    def recommendation(self) -> dict[str, Any]:
        """The JSON of `doctor`."""
        report = self._report("en")
        return report | {
            "reasons": report["reasons"] + self.watch_signals,
            "repo": self.repo,
            "redaction_count": self.redactions,
            "dialogue_context": {},
        }

    def preview(self) -> dict[str, Any]:
        """The JSON of `prepare`."""
        report, blocked = self._report("en"), self.level == "block"
        proposal = {
            "proposed_goal": self.goal or None,
            "proposed_next_task": self.next_task or None,
            "repo_path": self.repo["path"],
            "output_dir": os.path.join(self.repo["path"], ".hermes", "handoffs"),
        }
        results = (result for result in ("failing", "not_run", "verified") if self.gates[f"{result}_gates"])
        return report | {
            **(dict.fromkeys(proposal) if blocked else proposal),
            "safety_status": "blocked" if blocked else "safe",
            "safety": {"blocked": blocked, "blockers": report["blockers"], "redaction_count": self.redactions},
            "verification_status": next(results, "not_provided"),
            "would_write": False,
            "dialogue_context": {"found": False, "session_title": None, "message_count": 0, "summary": ""},
        }

    def prose(self, verb: str, locale: str) -> str:
        """The report for a person to read."""
        words, report = _wording()[locale], self._report(locale)
        report["reasons"] += [words["signal"][signal] for signal in self.watch_signals]
        parts = [f"{words['title'][verb]}{self.level}", f"{report['summary']}\n{report['recommendation']}"]
        for name in ("reasons", "blockers", "signals"):
            if report[name]:
                parts.append("\n- ".join([words["heading"][name], *report[name]]))
        if self.command:
            parts.append(f"{words['heading']['command']}\n{self.command}")
        return "\n\n".join(parts)

    def _report(self, locale: str) -> dict[str, Any]:
        words = _wording()[locale]
        sentences = {
            signal: words["signal"][signal].format(words["separator"].join(map(printable, texts)))
            for signal, texts in self.signals.items()
        }
        return {
            "level": self.level,
            "summary": words["summary"][self.level],
            "recommendation": words["recommendation"][self.level],
            "reasons": [sentence for signal, sentence in sentences.items() if signal not in _BLOCKING],
            "blockers": [sentence for signal, sentence in sentences.items() if signal in _BLOCKING],
            "signals": [*self.signals, *self.watch_signals],
            "safe_create_command": self.command,
            "verification": self.gates,
            "task_state_available": "task_state_available" in self.signals,
        }


class _Screen(PacketMasker):
    """Notes where each secret stood, and goes on past a private key."""

    def __init__(self) -> None:
        super().__init__()
        self.with_keys: list[str] = []
        self.with_secrets: list[str] = []

    def __call__(self, text: str, origin: str) -> str:
        before = self.secrets
        try:
            masked = super().__call__(text, origin)
        except Refusal:
            self.secrets += 1
            self.with_keys.append(origin)
            return REDACTED
        if self.secrets > before:
            self.with_secrets.append(origin)
        return masked


def advise(
    folder: Path,
    goal: str,
    next_task: str,
    in_progress: str,
    gates: dict[str, list[str]],
    *,
    reads_notes: bool,
    explicit: bool,
) -> Advice:
    """Look at the typed text, git and the notes. `gates` has the keys of a packet's `verification`."""
    screen = _Screen()
    goal, next_task = screen(goal.strip(), "--goal"), screen(next_task.strip(), "--next")
    in_progress = screen(in_progress.strip(), "--in-progress")
    gates = {
        name: [screen(gate, flag) for gate in dict.fromkeys(map(str.strip, gates[name])) if gate]
        for name, flag in _GATES.items()
    }
    repo = read_repo(folder, screen).model_dump()
    dirty = bool(repo["changed_files"])
    unknown = not repo["git_available"] or ("note" in repo and not dirty)  # a failed status is no clean tree
    if screen.with_keys:
        repo = {"path": REDACTED, "git_available": False, "changed_files": []}
    notes = find_task_state(folder, screen) if reads_notes else NotedTasks()

    def shown(texts: list[str]) -> list[str]:  # a file's path may hold a secret too
        return [_Screen()(text, "") for text in dict.fromkeys(texts)]

    found: dict[str, bool | list[str]] = {
        "task_state_available": any(notes.items.values()),
        "auto_task_state_disabled": not reads_notes,
        "explicit_request": explicit,
        "git_state_incomplete": unknown and [repo["path"]],
        "dirty_git_state": dirty,
        "failing_gates": gates["failing_gates"],
        "not_run_gates": gates["not_run_gates"],
        "known_blockers": notes.items["known_blockers"],
        "safety_boundaries": notes.items["do_not_touch"],
        "missing_required_prepare_input": bool(goal) != bool(next_task) and ["--next" if goal else "--goal"],
        "private_key_detected": shown(screen.with_keys),
        "sensitive_value_redacted": shown(screen.with_secrets),
    }
    signals = {signal: [] if texts is True else texts for signal, texts in found.items() if texts}
    command = None
    if (
        goal
        and next_task
        and not (screen.secrets or unknown or dirty or found["failing_gates"] or found["not_run_gates"])
    ):
        typed = {"--repo": repo["path"], "--goal": goal, "--next": next_task, "--in-progress": in_progress}
        command = shlex.join(
            ["hermes-handoff", "create"]
            + [word for flag, text in typed.items() if text for word in _option(flag, text)]
            + ["--auto-task-state"] * reads_notes
            + [word for gate in gates["verified_gates"] for word in _option("--verified", gate)]
        )
    return Advice(goal, next_task, repo, gates, signals, screen.secrets, command, shown(notes.skipped))


def _option(flag: str, text: str) -> list[str]:
    return [f"{flag}={text}"] if text.startswith("-") else [flag, text]  # or the text would pass for a flag


@functools.cache
def _wording() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
