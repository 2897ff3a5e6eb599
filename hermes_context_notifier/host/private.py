"""Every private name of Hermes' that we use, and what is lost without it.

Features are detected, never versions. Where a name has moved, the newest spelling stands first.
A name that yields None, or another kind of thing than we use, counts as missing.
"""

import inspect
import logging
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from . import loaded, located

log = logging.getLogger(__name__)


class Need(NamedTuple):
    """Something that we reach by a private name."""

    owner: Literal["module", "gateway", "store", "adapter", "agent", "terminal", "other"]
    names: tuple[str, ...]
    without: str = ""  # empty where only some hosts or adapters have it, and nothing is lost on the others
    fits: Callable[[Any], bool] = callable


def _offers(*names: str) -> Callable[[Any], bool]:
    return lambda found: all(getattr(found, name, None) is not None for name in names)


def _is_table(found: object) -> bool:
    return isinstance(found, Mapping)


def _is_lookup(found: object) -> bool:
    return callable(found) or _is_table(found)


def _is_state(found: object) -> bool:
    """For a value that is None until Hermes has something to put there."""
    return not inspect.isroutine(found)


_is_database = _offers("db_path", "create_session", "append_message", "update_system_prompt", "delete_session")

# Modules that we read only once Hermes has imported them, since until then they hold nothing.
MODULES = {
    "gateway.session_context": "notices and recall are off in chats",
    "tools.approval": "a handoff that is waiting holds back the answer to an approval",
    "tools.clarify_gateway": "a handoff that is waiting holds back the answer to a question",
    "tools.async_delegation": "a handoff does not wait for delegated work",
    "tools.process_registry": "a handoff does not name running processes",
    "tools.terminal_tool": "a handoff does not name the terminal's folder",
}


NEEDS = {
    "runner": Need("module", ("_gateway_runner_ref",), "crash recovery waits for the first message"),
    "profile_scope": Need("module", ("_profile_runtime_scope",), "multiplexed profiles are not served"),
    "profile_home": Need("gateway", ("_resolve_profile_home_for_source",), "multiplexed profiles are not served"),
    "adapter": Need("gateway", ("_delivery_adapter_for", "_adapter_for_source"), "notices and chat commands are off"),
    "thread": Need("gateway", ("_thread_metadata_for_source",), "notices and chat commands are off in threads"),
    "source": Need("gateway", ("_get_cached_session_source",), "notices are off"),
    "agent": Need("gateway", ("_resident_agent_for", "_agent_cache"), "notices are off", _is_lookup),
    "key": Need("gateway", ("_session_key_for_source",), "chat commands are off"),
    "authorise": Need("gateway", ("_is_user_authorized_for_source", "_is_user_authorized"), "chat commands are off"),
    "slash_access": Need("gateway", ("_check_slash_access",), "chat commands are off"),
    "evict": Need("gateway", ("_evict_cached_agent",), "handoffs are off"),
    "approvals": Need("gateway", ("_clear_session_boundary_security_state",), "approvals outlive a handoff"),
    "topic": Need("gateway", ("_sync_telegram_topic_binding",), "handoffs are off in Telegram's DM topics"),
    "effort": Need(
        "gateway", ("_peek_session_state", "_session_reasoning_overrides"), "a restart resets /reasoning", _is_lookup
    ),
    "set_effort": Need("gateway", ("_set_session_reasoning_override",), "a restart resets /reasoning"),
    "database": Need("store", ("_db",), "handoffs are off", _is_database),
    "storage": Need("other", ("state.db behind persistence_assembly",), "handoffs are off"),
    "switch": Need("store", ("switch_session",), "handoffs are off"),
    "queue_running": Need("other", ("_is_session_running",), "handoffs are off"),
    "post": Need("other", ("post_message",), "terminals that the gateway runs get no notices"),
    "guards": Need("adapter", ("_active_sessions",), "handoffs are off", _is_table),
    "tasks": Need("adapter", ("_session_tasks",), "a notice may come before Hermes' own follow-up", _is_table),
    "queued": Need("adapter", ("_drain_pending_after_session_command",), "handoffs are off"),
    "busy": Need("adapter", ("_busy_session_handler",), "chat commands are not heard while the agent works"),
    "loop": Need("gateway", ("_gateway_loop",), "crash recovery waits for the first message", _offers("create_task")),
    "todos": Need(
        "agent",
        ("_todo_store",),
        "a continuation reads its to-do list, but the tool starts empty",
        _offers("read", "write"),
    ),
    "turn_id": Need("agent", ("_current_turn_id",), "a background task's usage may be taken for the chat's", bool),
    "task_route": Need("other", ("_resolve_task_provider_model",), "decisions are not extracted"),
    "task_config": Need("other", ("_get_auxiliary_task_config",), "decisions are not extracted"),
    "task_timeout": Need("other", ("_get_task_timeout",), "decisions are not extracted"),
    "task_body": Need("other", ("_get_task_extra_body",), "decisions are not extracted"),
    "call_arguments": Need("other", ("_build_call_kwargs",), "decisions are not extracted"),
    "provider_name": Need("other", ("_normalize_aux_provider",), "decisions are not extracted"),
    "custom_endpoint": Need("other", ("_current_custom_base_url",), "decisions are not extracted"),
    "terminal": Need("other", ("_cli_ref",), "/carry is off in a terminal", _is_state),
    "terminal_busy": Need("terminal", ("_agent_running",), "/carry does not notice a running turn", _is_state),
    "terminal_database": Need("terminal", ("_session_db",), "/carry cannot hand off in a terminal", _is_database),
    "terminal_screen": Need("terminal", ("_app",), fits=_is_state),
    "terminal_print": Need("other", ("_cprint",)),
    "started": Need("gateway", ("_running",), fits=_is_state),
    "restoring": Need("gateway", ("_startup_restore_in_progress",), fits=_is_state),
    "session_running": Need("gateway", ("_is_session_running",)),
    "generation": Need("gateway", ("_current_session_run_generation",)),
    "guard_generation": Need("other", ("_hermes_run_generation",), fits=_is_state),
    "adapter_key": Need("adapter", ("_source_session_key",)),
    "telegram_bot": Need("adapter", ("_bot",), fits=_is_state),
    "client": Need("adapter", ("_client",), fits=_is_state),
    "bot_id": Need("adapter", ("_bot_user_id",), fits=_is_state),
    "bot_name": Need("adapter", ("_bot_username",), fits=_is_state),
    "bot_ids": Need("adapter", ("_team_bot_user_ids",), fits=_is_table),
    "profile_adapters": Need(
        "gateway", ("_profile_adapters",), "buttons are not heard on other profiles' bots", _is_table
    ),
    "app": Need("adapter", ("_app",), fits=_is_state),
    "notification_mode": Need("adapter", ("_notifications_mode",), fits=_is_state),
    "telegram_admits": Need("other", ("_is_user_authorized_from_message",), "Telegram's buttons refuse everyone"),
    "discord_admits": Need("other", ("_evaluate_slash_authorization",), "Discord's buttons refuse everyone"),
    "discord_threads": Need("other", ("_threads",), "a side thread on Discord needs a first mention", _offers("mark")),
    "discord_roles": Need(
        "other", ("_allowed_role_ids",), "Discord's buttons refuse people allowed only by a role", _is_state
    ),
    "outside_history": Need(
        "other", ("_nonconversational_messages",), "notices on Discord are not silent", _offers("mark_many")
    ),
    "slack_client": Need("other", ("_get_client",), "Slack has no buttons"),
    "slack_name": Need("other", ("_resolve_user_name",)),
    "matrix_content": Need("other", ("_build_text_message_content",), "notices on Matrix are not silent"),
    "matrix_relate": Need("other", ("_apply_relation_metadata",), "notices on Matrix are not silent"),
    "plugins_by_profile": Need("other", ("_plugin_managers_by_home",), fits=_is_table),
    "shipped_price": Need("other", ("_lookup_official_docs_pricing",)),
    "listed_price": Need("other", ("_pricing_entry_from_metadata",)),
    "openrouter_prices": Need("other", ("_load_model_metadata_disk_cache",)),
    "server_prices": Need("other", ("_endpoint_model_metadata_cache",), fits=_is_table),
    "model_threshold": Need("other", ("_compression_threshold_for_model",)),
    "approved": Need("other", ("_session_approved",), fits=_is_table),
    **{name: Need("other", (name,), without) for name, without in MODULES.items()},
}

_ABSENT = object()
_absent: dict[str, bool] = {}  # what has been missed, and whether it still is


def _attribute(owner: object, name: str) -> Any:
    return getattr(owner, name, _ABSENT)


def find(owner: object, need: str, default: Any = None) -> Any:
    """What `owner` has for `need`, or `default`. An absence that costs something is logged once."""
    for name in NEEDS[need].names:
        if (found := _attribute(owner, name)) is not _ABSENT and NEEDS[need].fits(found):
            if need in _absent:
                _absent[need] = False
            return found
    miss(need)
    return default


def module(name: str) -> Any:
    """One of MODULES, or None while Hermes has not imported it. If it has no such module, that is logged once."""
    found = loaded(name)
    if found is None and name not in _absent and not located(name):
        miss(name)
    return found


def miss(need: str) -> None:
    """Record that this Hermes does not meet `need`."""
    if NEEDS[need].without:
        if need not in _absent:
            log.warning("%s", describe(need))
        _absent[need] = True


def has(owner: object, need: str) -> bool:
    """Whether `owner` has `need` yet. Nothing is logged, since it may still be under construction."""
    return any(_attribute(owner, name) not in (_ABSENT, None) for name in NEEDS[need].names)


def describe(need: str) -> str:
    """One sentence on what the absence of `need` costs."""
    return f"This Hermes has no {' or '.join(NEEDS[need].names)}: {NEEDS[need].without}."


def missing(*needless: str, **owners: object) -> list[str]:
    """The needs that these owners do not meet, and those that this process has missed elsewhere."""
    return [
        need
        for need, (owner, *_) in NEEDS.items()
        if need not in needless
        and (find(owners[owner], need, _ABSENT) is _ABSENT if owner in owners else _absent.get(need))
    ]


def missed_so_far() -> frozenset[str]:
    """The needs whose absence has cost this process something."""
    return frozenset(need for need, is_absent in [*_absent.items()] if is_absent)
