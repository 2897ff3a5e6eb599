"""A user's turn, as Hermes' hooks report it piece by piece."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .. import continuity
from ..home import Home
from ..host.agent import Limits
from ..usage.readings import Reading


@dataclass(slots=True)
class Turn:
    home: Home
    key: str
    platform: str
    session_id: str
    in_gateway: bool
    agent: Any = None
    anchor: str = ""
    used: int | None = None
    peak: int = 0
    limits: Limits | None = None
    model: str = ""
    effort: str = ""
    route: dict[str, Any] | None = None
    user: Any = None
    reply: Any = None
    messages: Sequence[Mapping[str, Any]] = ()
    carried_over: int = 0  # decisions given to it after an automatic reset

    @property
    def reading(self) -> Reading | None:
        if not self.used or not self.limits or self.used > self.limits.window:
            return None
        return Reading(self.session_id, self.used, self.limits, self.model, self.effort)

    @property
    def place(self) -> continuity.Place:
        platform = continuity.resolve_platform(self.platform, self.home.environ)
        shared = self.home.settings(platform).continuity_scope == "platform"
        return continuity.Place(platform, self.key if self.in_gateway else None, shared)
