"""A command, and who gives it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from ..core.errors import Refusal
from ..handoff.engine import Handoff, Undone
from ..home import Home
from ..host.work_state import LiveWork


@dataclass(frozen=True)
class Command:
    """What someone has asked for, however they said it."""

    verb: str  # a key of `table.COMMANDS`, or "unknown" after a slash
    text: str = ""  # the task, the note or the number
    mentions: tuple[str, ...] = ()  # whom the message addressed; it is ours only if that is the bot


class Mover(Protocol):
    """How a front end moves its conversation. One that must wait for a turn returns None, and reports later."""

    def hand_off(self, task: str) -> Handoff | None: ...

    def undo(self) -> Undone | None: ...


@dataclass(frozen=True)
class Caller:
    """Someone who may give commands in a conversation."""

    home: Home
    key: str
    platform: str
    place: Literal["direct", "group", "terminal"]
    session_id: str | None
    name: str
    mover: Mover
    live_work: Callable[[], LiveWork] = LiveWork

    def require_session(self) -> str:
        if not self.session_id:
            raise Refusal.of("nothing_said")
        return self.session_id
