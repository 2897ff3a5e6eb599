"""Every private name that we use on Hermes' gateway, and what is lost without it.

Features are detected, never versions. Where a name has moved, the newest spelling stands first.
"""

import logging
from typing import Any, Literal, NamedTuple

log = logging.getLogger(__name__)


class Need(NamedTuple):
    owner: Literal["module", "gateway", "store", "adapter"]
    names: tuple[str, ...]
    without: str


NEEDS = {
    "runner": Need("module", ("_gateway_runner_ref",), "crash recovery waits for the first message"),
    "profile_scope": Need("module", ("_profile_runtime_scope",), "multiplexed profiles are not served"),
    "profile_home": Need("gateway", ("_resolve_profile_home_for_source",), "multiplexed profiles are not served"),
    "adapter": Need("gateway", ("_delivery_adapter_for", "_adapter_for_source"), "notices and chat commands are off"),
    "thread": Need("gateway", ("_thread_metadata_for_source",), "notices and chat commands are off in threads"),
    "source": Need("gateway", ("_get_cached_session_source",), "notices are off"),
    "agent": Need("gateway", ("_resident_agent_for", "_agent_cache"), "notices are off"),
    "key": Need("gateway", ("_session_key_for_source",), "chat commands are off"),
    "authorise": Need("gateway", ("_is_user_authorized_for_source", "_is_user_authorized"), "chat commands are off"),
    "slash_access": Need("gateway", ("_check_slash_access",), "chat commands are off"),
    "evict": Need("gateway", ("_evict_cached_agent",), "handoffs are off"),
    "approvals": Need("gateway", ("_clear_session_boundary_security_state",), "approvals outlive a handoff"),
    "topic": Need("gateway", ("_sync_telegram_topic_binding",), "handoffs are off in Telegram's DM topics"),
    "effort": Need("gateway", ("_peek_session_state", "_session_reasoning_overrides"), "a restart resets /reasoning"),
    "set_effort": Need("gateway", ("_set_session_reasoning_override",), "a restart resets /reasoning"),
    "database": Need("store", ("_db",), "handoffs are off"),
    "guards": Need("adapter", ("_active_sessions",), "handoffs are off"),
    "tasks": Need("adapter", ("_session_tasks",), "a notice may come before Hermes' own follow-up"),
    "queued": Need("adapter", ("_drain_pending_after_session_command",), "handoffs are off"),
    "busy": Need("adapter", ("_busy_session_handler",), "chat commands are not heard while the agent works"),
}

_ABSENT = object()
_reported: set[str] = set()


def _attribute(owner: object, name: str) -> Any:
    return getattr(owner, name, _ABSENT)


def spelling(owner: object, need: str) -> str | None:
    """The name under which this Hermes has `need`. Its absence is logged once."""
    for name in NEEDS[need].names:
        if _attribute(owner, name) is not _ABSENT:
            return name
    if need not in _reported:
        _reported.add(need)
        log.warning("%s", describe(need))
    return None


def find(owner: object, need: str) -> Any:
    """What `owner` has for `need`, or None."""
    name = spelling(owner, need)
    return getattr(owner, name) if name else None


def describe(need: str) -> str:
    return f"This Hermes has no {' or '.join(NEEDS[need].names)}: {NEEDS[need].without}."


def missing(**owners: object) -> list[str]:
    """The needs that the given owners do not meet."""
    return [need for need, (owner, *_) in NEEDS.items() if owner in owners and not spelling(owners[owner], need)]
