"""The work that a running Hermes holds for a session outside its transcript."""

import contextlib
import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..base.text import Message
from . import imported, private
from .agent import Agent, Todos

# The instructions that Hermes keeps by session id and acts on by itself, and the module that stores each.
STANDING = {"goal": "hermes_cli.goals", "loop": "hermes_cli.loops", "heartbeat": "hermes_cli.heartbeat"}

_TODO_TOOLS = ("todo", "todo_list")


@dataclass(frozen=True)
class Process:
    """A background process that is still running."""

    id: str  # what Hermes' process tool calls it
    command: str


@dataclass(frozen=True)
class LiveWork:
    """What the host holds at the moment of a handoff. Nothing in it is masked. None means that it is not known."""

    todos: tuple[Mapping[str, str], ...] | None = None  # each with id, content and status
    goal: str = ""
    goal_is_paused: bool = False
    subgoals: tuple[str, ...] = ()
    loop: str = ""  # the prompt that /loop repeats
    heartbeat: str = ""
    folder: str = ""  # where the terminal is
    processes: tuple[Process, ...] | None = None
    has_approvals: bool = False  # commands approved for the session
    has_yolo: bool = False


def read(session_id: str, key: str, agent: Agent | None) -> LiveWork:
    """The live work of a session whose conversation Hermes knows as `key`."""
    goal, loop, heartbeat = (_standing(kind, session_id) for kind in STANDING)
    terminal, approval = private.module("tools.terminal_tool"), private.module("tools.approval")
    running = (each for each in _processes(key) if each.get("status") == "running")
    todos = agent.todos() if agent and agent.session_id == session_id else None
    return LiveWork(
        todos=None if todos is None else tuple(todos),
        goal=goal.goal if goal else "",
        goal_is_paused=bool(goal and goal.status == "paused"),
        subgoals=tuple(getattr(goal, "subgoals", ())),
        loop=loop.prompt if loop else "",
        heartbeat=heartbeat.prompt if heartbeat else "",
        folder=getattr(terminal, "get_session_cwd", lambda _: "")(key) or "",
        processes=tuple(Process(each["session_id"], each["command"]) for each in running),
        has_approvals=bool(private.find(approval, "approved", {}).get(key)),
        has_yolo=bool(approval and approval.is_session_yolo_enabled(key)),
    )


def has_had_processes(key: str) -> bool:
    """Whether the conversation has a background process that runs, or that ended lately."""
    return bool(_processes(key))


def goal_is_active(session_id: str) -> bool:
    """Whether Hermes would go on with the session's /goal."""
    goal = _standing("goal", session_id)
    return bool(goal and goal.status == "active")


def copy_standing(kind: str, old: str, new: str) -> bool:
    """Give session `new` the goal, loop or heartbeat of `old`, and return whether there was one and it has it now."""
    if state := _standing(kind, old):
        _save(kind, new, state)
    return bool(state and _standing(kind, new))  # Hermes passes over a failed write


def clear_standing(session_id: str, kinds: Collection[str]) -> None:
    """End these instructions of the session, as `/goal clear` would."""
    for kind in kinds:
        if state := _standing(kind, session_id):
            state.status = "cleared"
            _save(kind, session_id, state)


def last_todos(messages: Iterable[Message]) -> Todos | None:
    """The list that the to-do tool last returned in `messages`, or None if it returned none."""
    todos = None
    for message in messages:
        if message.role == "tool" and message.tool_name in _TODO_TOOLS:
            with contextlib.suppress(ValueError, LookupError, TypeError):
                todos = list(json.JSONDecoder().raw_decode(message.text)[0]["todos"])
    return todos


def _standing(kind: str, session_id: str) -> Any:
    try:
        state = getattr(imported(STANDING[kind]), f"load_{kind}")(session_id)
    except (ImportError, AttributeError):  # this host has no such feature
        return None
    return state if state and state.status in ("active", "paused") else None


def _save(kind: str, session_id: str, state: Any) -> None:
    getattr(imported(STANDING[kind]), f"save_{kind}")(session_id, state)


def _processes(key: str) -> list[dict[str, Any]]:
    module = private.module("tools.process_registry")
    return list(module.process_registry.list_sessions(session_key=key)) if module and key else []
