"""One conversation in the running gateway: who may act in it, how to write to it, and how to move it."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..core.errors import Refusal
from . import database, private
from .sessions import Sessions

_POLL = 0.1


class Sent(NamedTuple):
    ok: bool
    error: str = ""
    retry_after: float | None = None


@dataclass
class Chat:
    runner: Any
    adapter: Any
    source: Any
    key: str
    home: Path
    anchor: str | None  # the message being answered; some threads are reached only by replying to one

    @property
    def platform(self) -> str:
        return str(self.source.platform.value)

    @property
    def is_direct(self) -> bool:
        return bool(self.source.chat_type == "dm")

    @property
    def in_thread(self) -> bool:
        return bool(self.source.thread_id)

    @property
    def opens_thread(self) -> bool:
        """Whether the message is a top-level one for which Hermes starts a thread, and so a session."""
        return self.in_thread and self.source.thread_id == self.anchor

    @property
    def sender(self) -> str:
        return str(self.source.user_name or "")

    def address(self) -> dict[str, Any]:
        return {"source": self.source.to_dict(), "anchor": self.anchor}

    def access(self) -> Literal["allowed", "restricted", "stranger"]:
        """Whether Hermes would let the sender run `/new` here. With no way to ask, it would not."""
        authorised, denial = private.find(self.runner, "authorise"), private.find(self.runner, "slash_access")
        if not authorised or not denial or not authorised(self.source):
            return "stranger"
        return "allowed" if denial(self.source, "new") is None else "restricted"

    def names_the_bot(self, mention: str) -> bool:
        """False only where the adapter knows its own name, and `mention` is someone else."""
        known = (
            getattr(getattr(self.adapter, "_bot", None), "username", None),
            getattr(getattr(getattr(self.adapter, "_client", None), "user", None), "id", None),
            *(getattr(self.adapter, name, None) for name in ("_bot_user_id", "_bot_username")),
            *getattr(self.adapter, "_team_bot_user_ids", {}).values(),
        )
        names = {str(name).casefold() for name in known if name}
        return not names or mention.casefold() in names

    # Writing

    def _metadata(self, extra: Mapping[str, Any]) -> dict[str, Any]:
        thread = private.find(self.runner, "thread")
        return {**((thread(self.source, self.anchor) if thread else None) or {}), **extra}

    async def send(self, text: str, extra: Mapping[str, Any], *, as_reply: bool) -> Sent:
        """Straight to the adapter, so that nothing in `text` is taken for a file to upload."""
        reply_to = self.anchor if as_reply else None
        return await _sent(
            self.adapter.send(self.source.chat_id, text, reply_to=reply_to, metadata=self._metadata(extra))
        )

    async def send_file(self, path: Path, name: str, extra: Mapping[str, Any], *, as_reply: bool) -> Sent:
        routing = {"reply_to": self.anchor if as_reply else None, "metadata": self._metadata(extra)}
        return await _sent(self.adapter.send_document(self.source.chat_id, str(path), file_name=name, **routing))

    async def deliver(self, event: Any) -> None:
        """Give Hermes a message that we held back."""
        await self.adapter.handle_message(event)

    async def start_turn(self, text: str) -> None:
        from gateway.platforms.base import MessageEvent

        event = MessageEvent(text=text, source=self.source, message_id=self.anchor, internal=True)
        if event.is_command():  # a task is text, even if it starts with a slash
            event.text = f"Task: {text}"
        await self.deliver(event)

    # Turns

    @property
    def _adapter_key(self) -> str:
        """With multiplexed profiles on 0.19, the adapter does not use the gateway's key."""
        if own := getattr(self.adapter, "_source_session_key", None):
            return str(own(self.source))
        from gateway.session import build_session_key

        extra = self.adapter.config.extra
        return str(
            build_session_key(
                self.source,
                group_sessions_per_user=extra.get("group_sessions_per_user", True),
                thread_sessions_per_user=extra.get("thread_sessions_per_user", False),
            )
        )

    def _entry(self, need: str) -> Any:
        return (private.find(self.adapter, need) or {}).get(self._adapter_key)

    @property
    def busy(self) -> bool:
        task = self._entry("tasks")
        if self._entry("guards") is not None and not (task and task.done()):
            return True
        # Where turns pass a durable queue, one can run that no adapter waits for.
        is_running = getattr(self.runner, "_is_session_running", None)
        return bool(is_running and is_running(self.key))

    @property
    def is_known_idle(self) -> bool:
        return private.find(self.adapter, "guards") is not None and not self.busy

    def after_delivery(self, callback: Callable[[], None]) -> asyncio.Task[Any] | None:
        """Chain `callback` behind Hermes' own work for this turn. Returns the task that delivers the reply."""
        generation = getattr(self._entry("guards"), "_hermes_run_generation", None)
        if generation is None and hasattr(self.runner, "_current_session_run_generation"):
            generation = self.runner._current_session_run_generation(self.key)
        # Without the turn's generation we would stop Hermes' own callback from firing. Under a key
        # that is not the gateway's there is neither.
        register = getattr(self.adapter, "register_post_delivery_callback", None)
        if register and (generation is not None or self._adapter_key != self.key):
            register(self._adapter_key, callback, generation=generation)
        task: asyncio.Task[Any] | None = self._entry("tasks")
        return task

    async def until_idle(self) -> None:
        while self.busy:
            task = self._entry("tasks")
            await (asyncio.wait([task], timeout=1) if task and not task.done() else asyncio.sleep(_POLL))

    @contextlib.asynccontextmanager
    async def to_ourselves(self) -> AsyncIterator[None]:
        """Wait for the turn to end, then hold the adapter's guard so that no other can start."""
        guards, drain = private.find(self.adapter, "guards"), private.find(self.adapter, "queued")
        if guards is None or drain is None:
            raise Refusal("this Hermes gives no way to pause the chat")
        await self.until_idle()
        key = self._adapter_key
        (private.find(self.adapter, "tasks") or {}).pop(key, None)  # a finished one would mark our guard stale
        guard = guards[key] = asyncio.Event()
        try:
            yield
        finally:
            if guards.get(key) is guard:
                await drain(key, guard)

    def awaits_answer(self) -> bool:
        """Whether the running turn has asked the user something, and waits for the reply."""
        approval, clarify = sys.modules.get("tools.approval"), sys.modules.get("tools.clarify_gateway")
        if approval and approval.has_blocking_approval(self.key):
            return True
        return bool(clarify and clarify.get_pending_for_session(self.key, include_choice_prompts=True))

    def background_tasks(self) -> int:
        """Delegations whose results Hermes would drop if this session ended now."""
        delegation = sys.modules.get("tools.async_delegation")
        records = delegation.list_async_delegations() if delegation else []
        live = ("running", "stalling", "finalizing")
        return sum(record.get("session_key") == self.key and record.get("status") in live for record in records)

    def has_background_processes(self) -> bool:
        module = sys.modules.get("tools.process_registry")
        return bool(module and module.process_registry.has_active_for_session(self.key))

    # The session

    def current(self) -> str | None:
        session_id: str | None = self.runner.session_store.peek_session_id(self.key)
        return session_id

    def sessions(self) -> Sessions:
        session_db = private.find(self.runner.session_store, "database")
        in_dm_topic = self.platform == "telegram" and self.is_direct and self.source.thread_id
        needs = ("evict", "topic") if in_dm_topic else ("evict",)
        if session_db is None or not all(private.find(self.runner, need) for need in needs):
            raise Refusal("this Hermes gives no way to move the chat")
        return Sessions(session_db)

    def model_override(self) -> dict[str, Any] | None:
        override: dict[str, Any] | None = self.runner.session_store.get_model_override(self.key)
        return override

    def effort_override(self) -> dict[str, Any] | None:
        found = private.find(self.runner, "effort")
        if callable(found):
            override = getattr(getattr(found(self.key), "conversation", None), "reasoning_override", None)
        else:
            override = found.get(self.key) if found is not None else None
        return dict(override) if override else None

    def switch(self, session_id: str, model_override: Mapping[str, Any] | None) -> None:
        """Point the chat at a stored session, as `/resume` does, but keep its model and effort. Blocks."""
        store, sessions = self.runner.session_store, self.sessions()
        sessions.require_writable()
        entry = store.switch_session(self.key, session_id)
        if entry is None:
            raise Refusal("Hermes no longer has a session for this chat")
        entry.is_fresh_reset = True  # so that the chat's own skills load again
        if model_override:
            store.set_model_override(self.key, dict(model_override))
        if bind_topic := private.find(self.runner, "topic"):
            bind_topic(self.source, entry, reason="handoff")
        private.find(self.runner, "evict")(self.key)
        if clear_approvals := private.find(self.runner, "approvals"):
            clear_approvals(self.key)
        with database.reading(sessions.path) as reader:  # Hermes swallows a failed write of its routing
            if reader.routed_session(self.key) not in (None, session_id):
                raise Refusal("Hermes could not save the move")


async def _sent(sending: Awaitable[Any]) -> Sent:
    try:
        result = await sending
    except Exception as error:  # whatever the platform's SDK raises
        return Sent(False, f"{type(error).__name__}: {error}")
    return Sent(bool(result.success), str(result.error or ""), getattr(result, "retry_after", None))
