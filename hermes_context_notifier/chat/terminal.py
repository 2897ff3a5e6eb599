"""Terminal sessions: the offer, and `/carry`."""

from collections.abc import Callable
from dataclasses import dataclass

from ..base.errors import Refusal, cause
from ..base.messages import Phrase
from ..handoff import engine
from ..handoff.plan import Request
from ..host.limits import derive_limits
from ..host.terminal import Terminal, show
from ..memory import extraction
from ..state.conversations import terminal_key
from ..state.home import Home
from ..state.logs import report, reported
from . import commands, grammar, notices
from .commands import Caller, Command
from .presenters import announcement, for_terminal, present
from .turn import Turn, finish


def turn_ended(turn: Turn, post: Callable[[str], bool] | None = None) -> None:
    """Store the turn and show any offer. It runs on the turn's thread, since a one-shot run exits straight after.

    Where the gateway runs the terminal's turns, `post` shows a text, and says whether a screen got it.
    """
    home, interactive = turn.home, Terminal.find() is not None
    if turn.used and turn.limits is None:
        with reported("Working out the limits"), home.database() as database:
            turn.limits = derive_limits(home.path, home.config, database.require(turn.session_id))[0]
    due = finish(turn, stays_running=interactive or post is not None or turn.platform != "cli")
    offer = Phrase("notice.offer_in_terminal") if interactive else _how_to_continue(turn.session_id)
    for each in due.announcements if turn.platform == "cli" else ():
        text = announcement(for_terminal(home), each, offer)
        if post is None:
            show(text, interactive=interactive)
        if post is None or post(text):
            notices.mark_sent(home.store, turn.key, each)


def carry(home: Home, arguments: str, start_turn: Callable[[str], object]) -> str:
    """Run `/carry <arguments>`, and return its reply."""
    terminal = Terminal.find()
    if terminal is None:
        return for_terminal(home)("access.not_here")
    session_id, mover = terminal.current() or "", _Mover(home, terminal, start_turn)
    caller = Caller(home, terminal_key(session_id), "cli", "terminal", session_id, "", mover, terminal.live_work)
    return _answer(caller, _parse(arguments))


def carry_in_gateway(home: Home, arguments: str, session_id: str) -> str:
    """The same for a terminal whose turns the gateway runs. No plugin can move its screen to another session."""
    command = _parse(arguments)
    if command.verb == "handoff" and session_id:
        return present(for_terminal(home), _how_to_continue(session_id), in_terminal=True)
    return _answer(Caller(home, terminal_key(session_id), "cli", "terminal", session_id, "", _Unmovable()), command)


def _how_to_continue(session_id: str) -> Phrase:
    return Phrase("notice.offer_after_one_shot", session=session_id)


def _parse(arguments: str) -> Command:
    return grammar.parse(f"/carry {arguments}") or Command("unknown")


def _answer(caller: Caller, command: Command) -> str:
    try:
        caller.home.refresh()
        result = commands.run(caller, command)
    except Exception as error:
        report(f"/carry {command.verb}", error)
        result = Phrase("common.not_done", cause=cause(error))
    return present(for_terminal(caller.home), result, in_terminal=True) if result else ""


class _Unmovable:
    def hand_off(self, task: str) -> None:
        raise Refusal.of("nothing_said")

    def undo(self) -> None:
        raise Refusal.of("cannot_move")


@dataclass(frozen=True)
class _Mover:
    home: Home
    terminal: Terminal
    start_turn: Callable[[str], object]

    def hand_off(self, task: str) -> engine.Handoff:
        self._require_idle()
        route = agent.route if (agent := self.terminal.agent) else None
        handoff = engine.hand_off_here(self.home, self.terminal, Request(task=task))
        child = handoff.child.id
        extraction.after_handoff(extraction.Target(self.home, terminal_key(child), "cli", child, route))
        if task:
            self.start_turn(f"Task: {task}" if task.startswith(("/", "!")) else task)  # or Hermes would run it
        return handoff

    def undo(self) -> engine.Undone:
        self._require_idle()
        return engine.undo(self.home, self.terminal)

    def _require_idle(self) -> None:
        if self.terminal.busy:
            raise Refusal.of("still_working")
