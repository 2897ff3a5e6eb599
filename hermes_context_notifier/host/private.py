"""Every private name of Hermes' that we use, and what is lost without it.

Features are detected, never versions. Where a name has moved, the newest spelling stands first.
"""

import logging
from typing import Any, Literal, NamedTuple

log = logging.getLogger(__name__)


class Need(NamedTuple):
    """Something that we reach by a private name."""

    owner: Literal["module", "gateway", "store", "adapter", "agent", "terminal", "other"]
    names: tuple[str, ...]
    without: str = ""  # empty where only some hosts or adapters have it, and nothing is lost on the others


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
    "loop": Need("gateway", ("_gateway_loop",), "crash recovery waits for the first message"),
    "todos": Need("agent", ("_todo_store",), "a continuation reads its to-do list, but the tool starts empty"),
    "turn_id": Need("agent", ("_current_turn_id",), "a background task's usage may be taken for the chat's"),
    "task_route": Need("other", ("_resolve_task_provider_model",), "decisions are not extracted"),
    "task_config": Need("other", ("_get_auxiliary_task_config",), "decisions are not extracted"),
    "task_timeout": Need("other", ("_get_task_timeout",), "decisions are not extracted"),
    "task_body": Need("other", ("_get_task_extra_body",), "decisions are not extracted"),
    "call_arguments": Need("other", ("_build_call_kwargs",), "decisions are not extracted"),
    "provider_name": Need("other", ("_normalize_aux_provider",), "decisions are not extracted"),
    "custom_endpoint": Need("other", ("_current_custom_base_url",), "decisions are not extracted"),
    "terminal": Need("other", ("_cli_ref",), "/carry is off in a terminal"),
    "terminal_busy": Need("terminal", ("_agent_running",), "/carry does not notice a running turn"),
    "terminal_database": Need("terminal", ("_session_db",), "/carry cannot hand off in a terminal"),
    "terminal_screen": Need("terminal", ("_app",)),
    "terminal_print": Need("other", ("_cprint",)),
    "started": Need("gateway", ("_running",)),
    "restoring": Need("gateway", ("_startup_restore_in_progress",)),
    "session_running": Need("gateway", ("_is_session_running",)),
    "generation": Need("gateway", ("_current_session_run_generation",)),
    "guard_generation": Need("other", ("_hermes_run_generation",)),
    "adapter_key": Need("adapter", ("_source_session_key",)),
    "telegram_bot": Need("adapter", ("_bot",)),
    "client": Need("adapter", ("_client",)),
    "bot_id": Need("adapter", ("_bot_user_id",)),
    "bot_name": Need("adapter", ("_bot_username",)),
    "bot_ids": Need("adapter", ("_team_bot_user_ids",)),
    "profile_adapters": Need("gateway", ("_profile_adapters",), "buttons are not heard on other profiles' bots"),
    "app": Need("adapter", ("_app",)),
    "notification_mode": Need("adapter", ("_notifications_mode",)),
    "telegram_admits": Need("other", ("_is_user_authorized_from_message",), "Telegram's buttons refuse everyone"),
    "discord_admits": Need("other", ("_evaluate_slash_authorization",), "Discord's buttons refuse everyone"),
    "discord_roles": Need("other", ("_allowed_role_ids",), "Discord's buttons refuse people allowed only by a role"),
    "outside_history": Need("other", ("_nonconversational_messages",), "notices on Discord are not silent"),
    "slack_client": Need("other", ("_get_client",), "Slack has no buttons"),
    "slack_name": Need("other", ("_resolve_user_name",)),
    "matrix_content": Need("other", ("_build_text_message_content",), "notices on Matrix are not silent"),
    "matrix_relate": Need("other", ("_apply_relation_metadata",), "notices on Matrix are not silent"),
    "plugins_by_profile": Need("other", ("_plugin_managers_by_home",)),
    "model_threshold": Need("other", ("_compression_threshold_for_model",)),
    "approved": Need("other", ("_session_approved",)),
}

_ABSENT = object()
_absent: set[str] = set()


def _attribute(owner: object, name: str) -> Any:
    return getattr(owner, name, _ABSENT)


def find(owner: object, need: str, default: Any = None) -> Any:
    """What `owner` has for `need`, or `default`. An absence that costs something is logged once."""
    for name in NEEDS[need].names:
        if (found := _attribute(owner, name)) is not _ABSENT:
            return found
    if NEEDS[need].without and need not in _absent:
        _absent.add(need)
        log.warning("%s", describe(need))
    return default


def has(owner: object, need: str) -> bool:
    """Whether `owner` has `need` yet. Nothing is logged, since it may still be under construction."""
    return any(_attribute(owner, name) is not _ABSENT for name in NEEDS[need].names)


def describe(need: str) -> str:
    """One sentence on what the absence of `need` costs."""
    return f"This Hermes has no {' or '.join(NEEDS[need].names)}: {NEEDS[need].without}."


def missing(**owners: object) -> list[str]:
    """The needs that these owners do not meet, and those that this process has missed elsewhere."""
    return [
        need
        for need, (owner, *_) in NEEDS.items()
        if (find(owners[owner], need, _ABSENT) is _ABSENT if owner in owners else need in _absent)
    ]


def missed_so_far() -> frozenset[str]:
    """The needs whose absence has cost this process something."""
    return frozenset(_absent)
