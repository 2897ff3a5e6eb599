"""Which session a gateway conversation is on, and moving it to another."""

import contextvars
import functools
import logging
import threading
from collections.abc import Mapping
from typing import Any

from ..core.errors import Refusal
from . import database, private, work_state
from .agent import Agent
from .sessions import SessionWriter

log = logging.getLogger(__name__)


class ChatSession:
    """The session of one conversation, with the choices that Hermes keeps beside it."""

    def __init__(self, runner: Any, source: Any, key: str) -> None:
        self._runner, self._source, self._key = runner, source, key
        self.recovered_model: Mapping[str, Any] | None = None  # a /model choice that a crash may have lost

    def current(self) -> str | None:
        session_id: str | None = self._runner.session_store.peek_session_id(self._key)
        return session_id

    def writer(self) -> SessionWriter:
        """Hermes' open database. Refuses if this Hermes gives no way to move the chat."""
        session_db, source = private.find(self._runner.session_store, "database"), self._source
        in_dm_topic = source.platform.value == "telegram" and source.chat_type == "dm" and source.thread_id
        needs = ("evict", "topic") if in_dm_topic else ("evict",)
        if session_db is None or not all(private.find(self._runner, need) for need in needs):
            raise Refusal.of("cannot_move")
        return SessionWriter(session_db)

    def live_work(self) -> work_state.LiveWork:
        return work_state.read(self.current() or "", self._key, agent_of(self._runner, self._key))

    def model_override(self) -> dict[str, Any] | None:
        override: dict[str, Any] | None = self._runner.session_store.get_model_override(self._key)
        return override

    def effort_override(self) -> dict[str, Any] | None:
        found = private.find(self._runner, "effort")
        if callable(found):
            override = getattr(getattr(found(self._key), "conversation", None), "reasoning_override", None)
        else:
            override = found.get(self._key) if found is not None else None
        return dict(override) if override else None

    def switch(self, session_id: str) -> None:
        """Point the chat at a stored session, as `/resume` does, but keep its model and effort. Blocks."""
        runner, key, writer, left = self._runner, self._key, self.writer(), self.current()
        writer.require_writable()
        model, agent = self.model_override() or self.recovered_model, agent_of(runner, key)
        entry = runner.session_store.switch_session(key, session_id)
        if entry is None:
            raise Refusal.of("no_session_for_chat")
        entry.is_fresh_reset = True  # so that the chat's own skills load again
        if model:
            runner.session_store.set_model_override(key, dict(model))
        if bind_topic := private.find(runner, "topic"):
            bind_topic(self._source, entry, reason="handoff")
        private.find(runner, "evict")(key)
        if clear_approvals := private.find(runner, "approvals"):
            clear_approvals(key)
        with database.reading(writer.path) as reader:  # Hermes swallows a failed write of its routing
            if reader.routed_session(key) not in (None, session_id):
                raise Refusal.of("move_not_saved")
        if left and left != session_id and work_state.has_had_processes(key):
            writer.keep_results_coming(left)
        if agent and left and agent.session_id == left != session_id:
            end = functools.partial(contextvars.copy_context().run, _end_memory_session, agent, writer, left)
            threading.Thread(target=end, name="context-notifier-memory", daemon=True).start()


def _end_memory_session(agent: Agent, writer: SessionWriter, session_id: str) -> None:
    try:
        agent.end_memory_session(writer.transcript(session_id))
    except Exception as error:  # a provider's own, whose message may quote the chat
        log.warning("The memory provider's end-of-session step failed: %s", type(error).__name__)


def agent_of(runner: Any, key: str) -> Agent | None:
    """The conversation's own agent. On 0.19 a turn has begun before the gateway lists its agent as running."""
    agents = private.find(runner, "agent")
    found = agents(key) if callable(agents) else agents.get(key) if agents else None
    return Agent(found[0] if isinstance(found, tuple) else found) if found else None
