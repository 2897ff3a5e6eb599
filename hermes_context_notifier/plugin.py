"""The wiring, and the place that catches whatever a hook raises.

Every `hermes` command loads this file, so it imports the rest only when first needed.
"""

import contextlib
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .host import (
    AUXILIARY_TASK,
    AUXILIARY_TIMEOUT,
    current_home,
    has_hook,
    might_be_gateway,
    takes_auxiliary_tasks,
    takes_slash_commands,
)

if TYPE_CHECKING:
    from .chat.hooks import Hooks

HOOKS = (
    "pre_gateway_dispatch",
    "pre_llm_call",
    "post_api_request",
    "post_llm_call",
    "on_session_end",
    "on_session_reset",
)

RECALL_SCHEMA = {
    "name": "recall_history",
    "description": (
        "Search this conversation's earlier messages and tool output, even from before a handoff or compaction."
        " Use it before asking the user to repeat something."
    ),
    "parameters": {
        "type": "object",
        "properties": {
            "query": {"type": "string", "description": "Words, an id or a path"},
            "message_id": {"type": "integer", "description": "Open a result whole"},
            "offset": {"type": "integer"},
        },
    },
}


class _Plugin:
    def __init__(self, ctx: Any) -> None:
        self._ctx, self._loaded_for = ctx, current_home()
        self._hooks: Hooks | None = None
        self._loading = threading.Lock()

    def _load(self) -> "Hooks":
        from .chat.hooks import Hooks

        with self._loading:
            self._hooks = self._hooks or Hooks(self._loaded_for, self._ctx)
            return self._hooks

    def unload(self) -> None:
        if self._hooks:
            self._hooks.unload()

    def guarded(self, method: str, otherwise: str | None = None) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            try:
                return getattr(self._hooks or self._load(), method)(*args, **kwargs)
            except Exception as error:
                from .state.logs import report

                report(method, error)
                return otherwise

        call.__name__ = method
        return call

    def around_request(self, request: Any, next_call: Callable[[Any], Any], **context: Any) -> Any:
        """Middleware. Only our own part is guarded: the provider's failures are Hermes' to handle."""
        return next_call(self.guarded("amend_request")(request, **context) or request)


def wire(ctx: Any) -> None:
    """Register everything with Hermes."""
    plugin, failed = _Plugin(ctx), "That failed; Hermes' log has the cause."
    for hook in (*HOOKS, *filter(has_hook, ["on_session_delete"])):
        ctx.register_hook(hook, plugin.guarded(hook))
    # Not `llm_request`, for which Hermes copies every request twice.
    ctx.register_middleware("llm_execution", plugin.around_request)
    ctx.register_tool(
        name="recall_history",
        toolset="recall",
        schema=RECALL_SCHEMA,
        handler=plugin.guarded("recall_history", failed),
        emoji="🔎",
    )
    if takes_slash_commands():  # registering one makes Hermes import its terminal library
        ctx.register_command(
            "carry", plugin.guarded("carry", failed), "Continue in a fresh session", args_hint="[status|undo|help]"
        )
    ctx.register_cli_command("carry", "Weigh, export and hand off sessions", _add_arguments, _run)
    ctx.register_skill("handoff", Path(__file__).parent / "skill" / "SKILL.md", "Move this session to a fresh one")
    if takes_auxiliary_tasks():
        ctx.register_auxiliary_task(
            AUXILIARY_TASK,
            display_name="Decision ledger",
            description="extracts a chat's decisions",
            defaults={"timeout": AUXILIARY_TIMEOUT},
        )
    with contextlib.suppress(Exception):  # 0.19 has no such call, and `plugins.isolation: host` refuses it
        for platform in ("telegram", "slack", "discord", "matrix"):
            ctx.register_platform_handler(platform, _note_client)
    if hasattr(ctx, "on_unload"):
        ctx.on_unload(plugin.unload)
    if might_be_gateway():
        threading.Thread(target=plugin.guarded("watch_for_gateway"), name="context-notifier-start", daemon=True).start()


def _note_client(client: Any, adapter: Any) -> None:
    from .host.native import note_client

    note_client(client, adapter)


def _add_arguments(parser: Any) -> None:
    """Hermes' parser passes everything through, so that both spellings of the command parse and fail alike."""
    parser.prefix_chars = "\0"
    parser.add_argument("carry_arguments", nargs="...")


def _run(args: Any) -> None:
    from .admin.cli import main

    raise SystemExit(main(args.carry_arguments, prog="hermes carry"))  # Hermes ignores a handler's return value
