"""One method for each of Hermes' hooks. Here its arguments become our own types; `turn.py` does the rest."""

import functools
import json
import os
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..base.bounded_dict import BoundedDict
from ..base.errors import cause_for_chat
from ..handoff import sweeping
from ..host import current_home, is_local_key, sessions
from ..host.agent import works_alone
from ..host.chat import Incoming
from ..host.content import text_of
from ..host.gateway import Gateway, turn_address
from ..host.requests import AgentMessages, ModelRequest
from ..host.terminal import Terminal, is_on_screen, post_to_screen
from ..memory import search
from ..state.conversations import terminal_key
from ..state.home import Home
from ..state.logs import report
from . import grammar, terminal
from .gateway import GatewayApp
from .sender import UNATTENDED
from .turn import Turn, Turns, note_new

_START_WAIT = 600  # seconds


class Hooks:
    """The plugin's state in one Hermes process. `ctx` is what Hermes gave to `register`."""

    def __init__(self, loaded_for: Path, ctx: Any) -> None:
        self._loaded_for, self._ctx = loaded_for, ctx
        self._unloaded = False
        self._app: GatewayApp | None = None
        self._attaching = threading.Lock()
        self._homes: dict[Path, Home] = {}
        self._turns = Turns()
        self._by_id: BoundedDict[str, Turn] = BoundedDict(2000)

    def watch_for_gateway(self) -> None:
        """Hermes has no start-up hook, and a chat that a crash interrupted should not have to write first."""
        deadline = time.monotonic() + _START_WAIT
        while self._app is None and not self._unloaded and time.monotonic() < deadline:
            if gateway := Gateway.find(self._loaded_for):
                self._attach(gateway)
            time.sleep(0.05)

    def unload(self) -> None:
        """Newer hosts can disable or reload a plugin while they run."""
        self._unloaded = True
        if self._app:
            self._app.unloaded = True

    def _attach(self, gateway: Gateway) -> GatewayApp:
        with self._attaching:
            if self._app is None or self._app.gateway.run_id != gateway.run_id:
                self._app = GatewayApp(gateway, self._turns.is_running)
            return self._app

    def _home(self) -> Home:
        path = current_home()
        if self._app:
            return self._app.home(path)
        return self._homes.get(path) or self._homes.setdefault(path, Home(path))

    def pre_gateway_dispatch(self, event: Any, gateway: Any, **_: Any) -> dict[str, str] | None:
        app = self._app
        if app is None or not app.gateway.wraps(gateway):
            if (found := Gateway.from_hook(gateway, self._loaded_for)) is None:
                self._home().warn_once("plugins.isolation hides the gateway: notices and chat commands are off.")
                return None
            app = self._attach(found)
        incoming, skip = Incoming(event), {"action": "skip", "reason": "handoff"}
        if app.gateway.has_queue and (parts := incoming.unjoined()):  # it joins what is sent in a burst during a turn
            first, rest = parts
            command = grammar.parse(first.typed_text, self._home().settings(first.platform).words)
            is_in_text = first.typed_text != incoming.typed_text  # not on Slack, where the rest would be lost
            if command and not (command.text and is_in_text) and app.dispatch(first):
                return skip if app.dispatch(rest) else {"action": "rewrite", "text": rest.text}
        return skip if app.dispatch(incoming) else None

    def pre_llm_call(
        self,
        session_id: str,
        turn_id: str,
        platform: str,
        user_message: Any,
        is_first_turn: bool,
        sender_id: str = "",
        **_: Any,
    ) -> dict[str, str] | None:
        turn = None if platform in UNATTENDED else self._turn_of(session_id, turn_id, platform, sender_id)
        if turn is None:
            return None
        turn.user, self._by_id[turn_id] = text_of(user_message), turn
        context = self._turns.begin(turn, is_first_turn, is_text=isinstance(user_message, str))
        return {"context": context} if context else None

    def _turn_of(self, session_id: str, turn_id: str, platform: str, sender_id: str) -> Turn | None:
        """None unless this is a person's own turn, in a conversation that can be named."""
        if works_alone() or os.environ.get(sessions.READER):
            return None
        key, anchor = turn_address()
        gateway = self._app.gateway if self._app else None  # a screen's turn may run in a worker process, without one
        if key and (gateway or is_local_key(key)):
            agent = gateway.agent(key) if gateway else None
            routed = gateway.session_id(key) if gateway and not agent else session_id
            ours = agent.runs_turn(session_id, turn_id) if agent else routed == session_id
            if ours and is_local_key(key) and is_on_screen(self._ctx, platform):
                return Turn(self._home(), terminal_key(session_id), "cli", session_id, False, agent)
            is_chat = ours and not is_local_key(key)
            return Turn(self._home(), key, platform, session_id, True, agent, anchor) if is_chat else None
        if key or self._app or (sender_id and platform not in ("", "cli", "tui")):
            return None  # someone's chat, which must not end up in a file that a terminal shares
        interactive = Terminal.find()
        agent = interactive.agent if interactive else None
        if agent and not agent.runs_turn(session_id, turn_id):
            return None
        return Turn(self._home(), terminal_key(session_id), platform or "cli", session_id, False, agent)

    def amend_request(
        self, request: Mapping[str, Any], turn_id: str = "", session_id: str = "", api_mode: str = "", **_: Any
    ) -> dict[str, Any] | None:
        """The arguments to send to the provider in place of `request`, if they differ."""
        turn = self._by_id.get(turn_id)
        if turn is None:
            return None
        turn.session_id = session_id or turn.session_id  # a compaction may have changed it
        return self._turns.amend(turn, ModelRequest(request, api_mode))

    def post_api_request(
        self,
        turn_id: str,
        model: str,
        usage: Mapping[str, Any] | None = None,
        assistant_tool_call_count: int = 0,
        **_: Any,
    ) -> None:
        if turn := self._by_id.get(turn_id):
            used = usage.get("prompt_tokens") if usage else None
            used = used if isinstance(used, int) and used > 0 else None
            self._turns.count(turn, model, used, goes_on=bool(assistant_tool_call_count))

    def post_llm_call(
        self, turn_id: str, assistant_response: Any, conversation_history: Sequence[Mapping[str, Any]], **_: Any
    ) -> None:
        if turn := self._by_id.get(turn_id):
            turn.reply, turn.messages = text_of(assistant_response), AgentMessages(conversation_history)

    def on_session_end(self, session_id: str, turn_id: str = "", **_: Any) -> None:
        turn = self._by_id.pop(turn_id)
        if turn is None:
            return
        turn.session_id = session_id
        self._turns.end(turn)
        if not turn.in_gateway:
            is_remote = self._app or is_local_key(turn_address()[0])
            terminal.turn_ended(turn, functools.partial(post_to_screen, self._ctx) if is_remote else None)
        elif self._app:
            self._app.turn_ended(turn)

    def on_session_reset(self, session_id: str | None, old_session_id: str | None = None, **_: Any) -> None:
        if not session_id:
            return
        self._turns.begun_with_new[session_id] = True
        home = self._home()
        if app := self._app:
            app.began_with_new(home, session_id, old_session_id)
        else:
            note_new(home, session_id, old_session_id)

    def on_session_delete(self, **_: Any) -> None:
        home = self._home()
        if home.store.path.exists():
            sweeping.sweep_soon(home) if self._app else sweeping.sweep(home)  # a command exits straight after

    def recall_history(self, arguments: Mapping[str, Any], session_id: str | None = None, **_: Any) -> str:
        try:
            return search.run_tool(self._home(), session_id or "", arguments)
        except Exception as error:
            report("recall_history", error)
            why = cause_for_chat(error, current_home())
            return json.dumps({"error": f"The search failed, so the history may still hold it: {why}."})

    def carry(self, arguments: str, session_key: str | None = None, session_id: str | None = None, **_: Any) -> str:
        """`/carry` in a terminal. In a gateway the router takes it first, wherever it can."""
        key = session_key or turn_address()[0]
        if is_local_key(key):
            current = self._app.gateway.session_id(key) if self._app else session_id
            return terminal.carry_in_gateway(self._home(), arguments, current or "")
        return terminal.carry(self._home(), arguments, self._ctx.inject_message)
