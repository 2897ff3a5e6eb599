"""The work that a running Hermes holds for a session outside its transcript."""

from collections.abc import Mapping
from dataclasses import dataclass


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
