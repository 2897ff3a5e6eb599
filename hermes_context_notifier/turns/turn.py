"""A user's turn, as Hermes' hooks report it piece by piece."""

from dataclasses import dataclass, field
from typing import Any

from .. import continuity, ledger
from ..home import Home
from ..host.agent import Agent
from ..host.limits import Limits, in_gateway
from ..host.requests import AgentMessages
from ..usage.readings import Reading


@dataclass(slots=True)
class Turn:
    """What is known of a turn so far. Nothing in it is masked."""

    home: Home
    key: str
    platform: str
    session_id: str
    in_gateway: bool
    agent: Agent | None = None  # only while it runs, since an agent is large
    anchor: str = ""
    used: int | None = None
    peak: int = 0
    limits: Limits | None = None
    model: str = ""
    effort: str = ""
    route: dict[str, Any] | None = None
    user: str = ""
    reply: str | None = None
    messages: AgentMessages = field(default_factory=AgentMessages)
    carried_over: int = 0  # decisions given to it after an automatic reset
    compactions_before: int | None = None  # its agent's, when it began

    @property
    def reading(self) -> Reading | None:
        if not self.used or not self.limits or self.used > self.limits.window:
            return None
        limits = in_gateway(self.limits, self.home.config) if self.in_gateway else self.limits
        return Reading(self.session_id, self.used, limits, self.model, self.effort, len(self.messages))

    @property
    def place(self) -> continuity.Place:
        platform = continuity.resolve_platform(self.platform, self.home.environ)
        shared = self.home.settings(platform).continuity_scope == "platform"
        return continuity.Place(platform, self.key if self.in_gateway else None, shared)

    @property
    def retention(self) -> continuity.Retention:
        settings = self.home.settings(self.place.platform)
        return continuity.Retention(
            settings.continuity_min_characters, settings.continuity_exchanges, settings.continuity_message_characters
        )

    @property
    def ledger_target(self) -> ledger.Target:
        route = self.agent.route if self.agent else self.route
        return ledger.Target(self.home, self.key, self.platform, self.session_id, route)
