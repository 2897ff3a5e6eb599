"""Every call that the answers benchmark makes into the plugin: a turn's start, its end, and a handoff."""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from typing import Any

from hermes_context_notifier.base.jobs import Jobs
from hermes_context_notifier.chat import notices
from hermes_context_notifier.chat.turn import Turn, Turns, finish
from hermes_context_notifier.handoff import engine, plan
from hermes_context_notifier.host import AUXILIARY_TASK
from hermes_context_notifier.host.agent import Agent
from hermes_context_notifier.host.requests import AgentMessages, ModelRequest
from hermes_context_notifier.host.sessions import writing
from hermes_context_notifier.memory import extraction, indexing, passages
from hermes_context_notifier.state.home import Home

EXTRACTION_TASK = AUXILIARY_TASK
_KEY, _PLATFORM = "agent:main:telegram:dm:1", "telegram"


class Plugin:
    """The plugin with its default settings, in a gateway's chat. Its background work ends before the chat goes on."""

    def __init__(self, home: Path, agent: Any) -> None:
        self._home, self._agent, self._turns = Home(home), Agent(agent), Turns()
        passages.PATIENCE = 600  # several chats share the machine, and its load must not change a prompt

    def start_turn(self, session_id: str, prompt: list[dict]) -> tuple[int, int]:
        """The tokens added to the request for `prompt`, which ends with the user's message: all, and its passages."""
        turn = self._turn(session_id, prompt)
        added = self._added(self._turns, turn, prompt)
        return len(added) // 4, len(turn.recalled.text) // 4 if turn.recalled else 0

    def end_turn(self, session_id: str, prompt: list[dict], used: int, peak: int) -> None:
        turn = self._turn(session_id, prompt)
        turn.used, turn.peak, turn.limits, turn.route = used, peak, self._agent.limits, self._agent.route
        turn.model, turn.reply, turn.messages = "benchmark", prompt[-1]["content"] or "", AgentMessages(prompt)
        turn.agent = None
        for announcement in finish(turn).announcements:  # delivered, and ignored by the user
            notices.mark_sent(self._home.store, _KEY, announcement)
        _settle()

    def hand_off(self, session_id: str) -> str:
        """The continuation's id. The parent stays as it is."""
        with writing(self._home.database_path) as writer:
            child = engine.hand_off_here(self._home, engine.Detached(writer, session_id), plan.Request()).child
        indexing.index_soon(self._home, _KEY, child)
        _settle()
        extraction.after_handoff(extraction.Target(self._home, _KEY, _PLATFORM, child, self._agent.route))
        _settle()
        return child

    def added_to_each(self, session_id: str, prompt: list[dict], questions: list[str]) -> list[str]:
        """What each question would be given if it came next. The plugin's store is put back after each."""
        added = []
        indexing.index_soon(self._home, _KEY, session_id)
        _settle()
        with closing(sqlite3.connect(self._home.store.path)) as store, closing(sqlite3.connect(":memory:")) as saved:
            store.backup(saved)
            for question in questions:
                asked = [*prompt, {"role": "user", "content": question}]
                added.append(self._added(Turns(), self._turn(session_id, asked), asked))
                saved.backup(store)
        return added

    def _added(self, turns: Turns, turn: Turn, prompt: list[dict]) -> str:
        """All that the turn's first request has beyond `prompt`. It is joined to messages in the user's role."""
        parts = [turns.begin(turn, len(prompt) == 1)]
        if sent := turns.amend(turn, ModelRequest({"messages": prompt}, "chat_completions")):
            pairs = zip(prompt, sent["messages"], strict=True)
            parts += [new["content"][len(old["content"]) :].strip() for old, new in pairs if new is not old]
        _settle()
        return "\n\n".join(filter(None, parts))

    def _turn(self, session_id: str, prompt: list[dict]) -> Turn:
        turn = Turn(self._home, _KEY, _PLATFORM, session_id, True, self._agent)
        turn.user = next((row["content"] for row in reversed(prompt) if row["role"] == "user"), "")
        return turn


def _settle() -> None:
    """Wait for the plugin's background jobs, whose threads end when there is no work."""

    def runs_jobs(thread: threading.Thread) -> bool:
        return isinstance(getattr(getattr(thread, "_target", None), "__self__", None), Jobs)

    while thread := next(filter(runs_jobs, threading.enumerate()), None):
        thread.join()
