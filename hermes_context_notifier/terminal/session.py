"""Terminal sessions: the offer, and `/carry`."""

from collections.abc import Callable
from dataclasses import dataclass

from .. import ledger
from ..commands import grammar, table
from ..commands.command import Caller, Command
from ..core.errors import Refusal, cause
from ..handoff import engine
from ..handoff.plan import Request
from ..history.conversations import terminal_key
from ..home import Home
from ..host.limits import derive_limits
from ..host.terminal import Terminal, show
from ..logs import report, reported
from ..messages import Phrase
from ..notices import tracking
from ..presenters.notices import announcement
from ..presenters.results import present
from ..presenters.words import for_terminal
from ..turns import after
from ..turns.turn import Turn


def turn_ended(turn: Turn) -> None:
    """Store the turn and show any offer. It runs on the turn's thread, since a one-shot run exits straight after."""
    home, interactive = turn.home, Terminal.find() is not None
    if turn.used and turn.limits is None:
        with reported("Working out the limits"), home.database() as database:
            turn.limits = derive_limits(home.path, home.config, database.require(turn.session_id)).limits
    due = after.finish(turn, stays_running=interactive or turn.platform != "cli")
    offer = Phrase(
        "notice.offer_in_terminal" if interactive else "notice.offer_after_one_shot", session=turn.session_id
    )
    for each in due.announcements if turn.platform == "cli" else ():
        show(announcement(for_terminal(home), each, offer), interactive=interactive)
        tracking.mark_sent(home.store, turn.key, each)


def carry(home: Home, arguments: str, start_turn: Callable[[str], object]) -> str:
    """Run `/carry <arguments>`, and return its reply."""
    terminal = Terminal.find()
    if terminal is None:
        return for_terminal(home)("access.not_here")
    command, session_id = grammar.parse(f"/carry {arguments}") or Command("unknown"), terminal.current() or ""
    mover = _Mover(home, terminal, start_turn)
    caller = Caller(home, terminal_key(session_id), "cli", "terminal", session_id, "", mover, terminal.live_work)
    try:
        home.refresh()
        result = table.run(caller, command)
    except Exception as error:
        report(f"/carry {command.verb}", error)
        result = Phrase("common.not_done", cause=cause(error))
    return present(for_terminal(home), result, in_terminal=True) if result else ""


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
        ledger.after_handoff(ledger.Target(self.home, terminal_key(child), "cli", child, route))
        if task:
            self.start_turn(task.lstrip("/!"))
        return handoff

    def undo(self) -> engine.Undone:
        self._require_idle()
        return engine.undo(self.home, self.terminal)

    def _require_idle(self) -> None:
        if self.terminal.busy:
            raise Refusal.of("still_working")
