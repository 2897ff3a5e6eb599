"""The plugin's state in one Hermes process, with a method for each hook.

Hooks that run on a turn's own thread only note what they see. The rest happens after the turn.
"""

import asyncio
import json
import os
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import recall
from .core.bounded_dict import BoundedDict
from .core.errors import cause
from .gateway.front import Front
from .gateway.sender import UNATTENDED
from .history.conversations import terminal_key
from .home import Home
from .host import agent, config, gateway, headless
from .host.gateway import is_placeholder
from .host.terminal import Terminal
from .logs import report
from .prompt.prompting import Prompter, note_new
from .terminal import session
from .turns.turn import Turn

_START_WAIT = 600  # seconds


class Runtime:
    def __init__(self, ctx: Any, loaded_for: Path) -> None:
        self._ctx, self._loaded_for = ctx, loaded_for
        self._unloaded = False
        self._front: Front | None = None
        self._attaching = threading.Lock()
        self._homes: dict[Path, Home] = {}
        self._prompter = Prompter()
        self._turns: BoundedDict[str, Turn] = BoundedDict(2000)  # by turn id
        self._running: BoundedDict[str, Turn] = BoundedDict(2000)  # by conversation

    def watch_for_gateway(self) -> None:
        """Hermes has no start-up hook, and a chat that a crash interrupted should not have to write first."""
        deadline = time.monotonic() + _START_WAIT
        while self._front is None and not self._unloaded and time.monotonic() < deadline:
            runner = gateway.find_runner()
            if runner is not None and (loop := gateway.loop_of(runner)):
                self._attach(runner, loop)
            time.sleep(0.05)

    def unload(self) -> None:
        """Newer hosts can disable or reload a plugin while they run."""
        self._unloaded = True
        if self._front:
            self._front.service.unloaded = True

    def _attach(self, runner: Any, loop: asyncio.AbstractEventLoop) -> Front:
        with self._attaching:
            if self._front is None or self._front.gateway.runner is not runner:
                self._front = Front(runner, loop, self._loaded_for, lambda key: bool(self._running.get(key)))
            return self._front

    def _home(self) -> Home:
        path = config.current_home()
        if self._front:
            return self._front.service.home(path)
        return self._homes.get(path) or self._homes.setdefault(path, Home(path))

    def pre_gateway_dispatch(self, event: Any, gateway: Any, **_: Any) -> dict[str, str] | None:
        front = self._front
        if front is None or front.gateway.runner is not gateway:
            if is_placeholder(gateway):
                self._home().warn_once("plugins.isolation hides the gateway: notices and chat commands are off.")
                return None
            front = self._attach(gateway, asyncio.get_running_loop())
        return {"action": "skip", "reason": "handoff"} if front.take(event) else None

    def pre_llm_call(
        self,
        session_id: str,
        turn_id: str,
        platform: str,
        user_message: Any,
        conversation_history: Sequence[Mapping[str, Any]],
        is_first_turn: bool,
        sender_id: str = "",
        **_: Any,
    ) -> dict[str, str] | None:
        turn = None if platform in UNATTENDED else self._begin(session_id, turn_id, platform, sender_id)
        if turn is None:
            return None
        turn.user = user_message
        if unfinished := self._running.get(turn.key):
            unfinished.agent = None  # Hermes reports no end for some failed turns, and an agent is large
        self._turns[turn_id] = self._running[turn.key] = turn
        context = self._prompter.context(turn, conversation_history, is_first_turn)
        return {"context": context} if context else None

    def _begin(self, session_id: str, turn_id: str, platform: str, sender_id: str) -> Turn | None:
        """None unless this is a person's own turn, in a conversation that can be named."""
        if agent.works_alone() or os.environ.get(headless.READER):
            return None
        key, anchor = gateway.turn_address()
        if key and self._front:
            running = self._front.gateway.agent(key)
            ours = (
                agent.runs_turn(running, session_id, turn_id)
                if running
                else self._front.gateway.session_id(key) == session_id
            )
            return Turn(self._home(), key, platform, session_id, True, running, anchor) if ours else None
        if key or self._front or (sender_id and platform not in ("", "cli", "tui")):
            return None  # someone's chat, which must not end up in a file that a terminal shares
        interactive = Terminal.find()
        running = interactive.agent if interactive else None
        if running and not agent.runs_turn(running, session_id, turn_id):
            return None
        return Turn(self._home(), terminal_key(session_id), platform or "cli", session_id, False, running)

    def post_api_request(self, turn_id: str, model: str, usage: Mapping[str, Any] | None = None, **_: Any) -> None:
        if turn := self._turns.get(turn_id):
            used = usage.get("prompt_tokens") if usage else None
            turn.used = used if isinstance(used, int) and used > 0 else None
            turn.peak = max(turn.peak, turn.used or 0)
            turn.model, turn.limits = model, agent.limits_of(turn.agent)

    def post_llm_call(
        self, turn_id: str, assistant_response: Any, conversation_history: Sequence[Mapping[str, Any]], **_: Any
    ) -> None:
        if turn := self._turns.get(turn_id):
            turn.reply, turn.messages = assistant_response, conversation_history

    def on_session_end(self, session_id: str, turn_id: str = "", **_: Any) -> None:
        turn = self._turns.pop(turn_id)
        if turn is None:
            return
        self._running.pop(turn.key)
        turn.session_id = session_id  # a compaction may have changed it
        if turn.agent:
            turn.used = None if agent.count_is_stale(turn.agent) else turn.used
            turn.effort = agent.effort_in(getattr(turn.agent, "reasoning_config", None))
            turn.route, turn.agent = agent.route_of(turn.agent), None
        if not turn.in_gateway:
            session.turn_ended(turn)
        elif front := self._front:
            front.turn_ended(turn)

    def on_session_reset(self, session_id: str | None, old_session_id: str | None = None, **_: Any) -> None:
        if not session_id:
            return
        self._prompter.begun_with_new[session_id] = True
        home = self._home()
        if front := self._front:
            front.service.spawn(
                "Noting /new", home.path, front.service.quickly(note_new, home, session_id, old_session_id)
            )
        else:
            note_new(home, session_id, old_session_id)

    def recall_history(self, arguments: Mapping[str, Any], session_id: str | None = None, **_: Any) -> str:
        try:
            return recall.run_tool(self._home(), session_id or "", arguments)
        except Exception as error:
            report("recall_history", error)
            return json.dumps({"error": f"The search failed, so the history may still hold it: {cause(error)}."})

    def carry(self, arguments: str) -> str:
        """`/carry` in a terminal. In a gateway the desk takes it first, wherever it can."""
        return session.carry(self._home(), arguments, self._ctx.inject_message)
