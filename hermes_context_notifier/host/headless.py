"""Runs one turn of a stored session in a Hermes process of its own."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import Refusal
from . import local

# Set for a turn that only reads an export: it is nobody's terminal session, and our hooks stay out.
READER = "HERMES_CARRY_READER"
_READING_SECONDS = 900
# Whose session this is, and what was approved in it, is not the child's.
_NOT_INHERITED = (
    *("HERMES_SESSION_", "_HERMES_GATEWAY", "HERMES_GATEWAY_SESSION", "HERMES_CRON_SESSION"),
    *("HERMES_EXEC_ASK", "HERMES_YOLO_MODE", "HERMES_ACCEPT_HOOKS"),
)

# `hermes chat` has no flag for the endpoint or the effort, and would show the prompt in the process list.
_PROGRAM = """
import json, os, sys
job = json.load(sys.stdin)
sys.path[:] = job["path"]
import cli
cli.CLI_CONFIG["approvals"] = {**(cli.CLI_CONFIG.get("approvals") or {}), "timeout": 1}  # nobody is there to ask
if job["effort"]:
    cli.CLI_CONFIG["agent"]["reasoning_effort"] = job["effort"]
if job["only_reads"]:
    from hermes_cli.plugins import set_thread_tool_whitelist
    set_thread_tool_whitelist({"read_file"})
if job["workdir"] and os.environ.get("TERMINAL_ENV", "local") == "local":
    from tools.terminal_tool import register_task_env_overrides
    register_task_env_overrides(job["arguments"]["resume"], {"cwd": job["workdir"]})
cli.main(**job["arguments"])
"""


class TurnFailed(Exception):
    """Hermes exited with an error. The argument is its last line, not yet masked."""


@dataclass(frozen=True)
class RunSettings:
    """What a continuation keeps of its parent. Empty values mean Hermes' configuration."""

    model: str = ""
    provider: str = ""
    base_url: str = ""
    effort: str = ""
    max_turns: int | None = None
    skills: str = ""
    workdir: str = ""


def run_turn(home: Path, session_id: str, prompt: str, runtime: RunSettings, *, only_reads: bool = False) -> str:
    """The model's final reply."""
    if local.runs_terminals():
        if only_reads:
            raise TurnFailed("this Hermes cannot limit a turn to reading; set read to seeded")
        # Its gateway takes the model, the effort and the folder from the session's row, and refuses any override.
        runtime = RunSettings()
    arguments = {
        "query": prompt,
        "resume": session_id,
        "quiet": True,
        "model": runtime.model,
        "provider": runtime.provider,
        # A known provider finds its own endpoint, and an explicit one would bypass its sign-in.
        "base_url": runtime.base_url if runtime.provider in ("", "custom", "auto") else "",
        "max_turns": runtime.max_turns,
        "skills": runtime.skills,
        "toolsets": "file" if only_reads else "",
    }
    workdir = runtime.workdir if os.path.isdir(runtime.workdir) else None
    job = {
        "path": [os.path.abspath(entry) for entry in sys.path if entry],
        "effort": runtime.effort,
        "only_reads": only_reads,
        "workdir": workdir,  # newer hosts put terminal.cwd before the process's own folder
        "arguments": {name: value for name, value in arguments.items() if value},
    }
    variables = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
    variables |= {"HERMES_HOME": str(home), "PYTHONIOENCODING": "utf-8", READER: "1" if only_reads else ""}
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _PROGRAM],
            input=json.dumps(job),
            env=variables,
            cwd=workdir,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_READING_SECONDS if only_reads else None,
        )
    except subprocess.TimeoutExpired:
        raise Refusal.of("still_reading", minutes=_READING_SECONDS // 60) from None
    if done.returncode != 0:
        lines = [
            line for line in (done.stdout + done.stderr).splitlines() if line.strip() and "session_id:" not in line
        ]
        raise TurnFailed(lines[-1] if lines else "no output")
    return done.stdout.strip()
