"""A gateway conversation's turns: starting one, waiting for one, and keeping them out."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator, Callable
from typing import Any

from ..core.errors import Refusal
from . import private
from .inbound import Incoming

_POLL = 0.1
_CONTEXT_FIELDS = (
    *("reply_to_message_id", "reply_to_text", "reply_to_author_id", "reply_to_author_name", "reply_to_is_own_message"),
    *("channel_prompt", "channel_context", "auto_skill"),
)


class ChatTurns:
    """The turns of one conversation. All of it runs on the gateway's event loop."""

    def __init__(self, runner: Any, adapter: Any, source: Any, key: str, anchor: str | None) -> None:
        self._runner, self._adapter, self._source, self._key, self._anchor = runner, adapter, source, key, anchor

    async def deliver(self, incoming: Incoming) -> None:
        """Give Hermes a message, and return once it has taken it up."""
        await self._adapter.handle_message(incoming.event)

    def rebuild(self, text: str, quoted_text: str) -> Incoming:
        """The message that this conversation was reached from, for when a restart has lost its event."""
        from gateway.platforms.base import MessageEvent

        event = MessageEvent(text=text, source=self._source, message_id=self._anchor)
        if quoted_text:
            event.reply_to_message_id, event.reply_to_text = self._anchor, quoted_text
        return Incoming(event)

    def task_message(self, text: str, asked_in: Incoming | None) -> Incoming:
        """A message that starts a turn on `text`, which stays text even if it starts with a slash.

        It has what came with the message `asked_in`: what that replies to, and the channel's prompt and skills.
        """
        incoming = self.rebuild(text, "")
        for name in _CONTEXT_FIELDS if asked_in else ():
            if value := getattr(asked_in and asked_in.event, name, None):
                setattr(incoming.event, name, value)
        incoming.event.internal = True
        if incoming.is_slash_command:
            incoming.event.text = f"Task: {text}"
        return incoming

    @property
    def _adapter_key(self) -> str:
        """With multiplexed profiles on 0.19, the adapter does not use the gateway's key."""
        if own := private.find(self._adapter, "adapter_key"):
            return str(own(self._source))
        from gateway.session import build_session_key

        extra = self._adapter.config.extra
        return str(
            build_session_key(
                self._source,
                group_sessions_per_user=extra.get("group_sessions_per_user", True),
                thread_sessions_per_user=extra.get("thread_sessions_per_user", False),
            )
        )

    def _own(self, need: str) -> Any:
        return (private.find(self._adapter, need) or {}).get(self._adapter_key)

    @property
    def current(self) -> asyncio.Task[Any] | None:
        """The task that runs the present turn and delivers its reply."""
        task: asyncio.Task[Any] | None = self._own("tasks")
        return task

    @property
    def busy(self) -> bool:
        task = self.current
        if self._own("guards") is not None and not (task and task.done()):
            return True
        # Where turns pass a durable queue, one can run that no adapter waits for.
        is_running = private.find(self._runner, "session_running")
        return bool(is_running and is_running(self._key))

    @property
    def is_known_idle(self) -> bool:
        return private.find(self._adapter, "guards") is not None and not self.busy

    def after_delivery(self, callback: Callable[[], None]) -> None:
        """Chain `callback` behind Hermes' own work for this turn, where that is safe."""
        generation = private.find(self._own("guards"), "guard_generation")
        if generation is None and (current := private.find(self._runner, "generation")):
            generation = current(self._key)
        # Without the turn's generation we would stop Hermes' own callback from firing. Under a key
        # that is not the gateway's there is neither.
        register = getattr(self._adapter, "register_post_delivery_callback", None)
        if register and (generation is not None or self._adapter_key != self._key):
            register(self._adapter_key, callback, generation=generation)

    async def until_idle(self) -> None:
        """Wait until no turn runs."""
        while self.busy:
            task = self.current
            await (asyncio.wait([task], timeout=1) if task and not task.done() else asyncio.sleep(_POLL))

    @contextlib.asynccontextmanager
    async def exclusive(self) -> AsyncIterator[None]:
        """Wait for the turn to end, then hold the adapter's guard so that no other can start."""
        guards, drain = private.find(self._adapter, "guards"), private.find(self._adapter, "queued")
        if guards is None or drain is None:
            raise Refusal.of("cannot_pause")
        await self.until_idle()
        key = self._adapter_key
        (private.find(self._adapter, "tasks") or {}).pop(key, None)  # a finished one would mark our guard stale
        guard = guards[key] = asyncio.Event()
        try:
            yield
        finally:
            if guards.get(key) is guard:
                await drain(key, guard)

    def awaits_answer(self) -> bool:
        """Whether the running turn has asked the user something, and waits for the reply."""
        approval, clarify = sys.modules.get("tools.approval"), sys.modules.get("tools.clarify_gateway")
        if approval and approval.has_blocking_approval(self._key):
            return True
        return bool(clarify and clarify.get_pending_for_session(self._key, include_choice_prompts=True))

    def has_delegations(self) -> bool:
        """Whether background work runs whose result Hermes would drop if this session ended now."""
        delegation = sys.modules.get("tools.async_delegation")
        records = delegation.list_async_delegations() if delegation else []
        live = ("running", "stalling", "finalizing")
        return any(record.get("session_key") == self._key and record.get("status") in live for record in records)
