"""Terminal sessions: the offer, and `/carry`."""

from collections.abc import Callable
from typing import NoReturn

from ..base.errors import Refusal, cause_for_chat
from ..base.messages import Phrase
from ..handoff import engine
from ..handoff.plan import Request
from ..host.limits import derive_limits
from ..host.terminal import Terminal, show
from ..host.work_state import LiveWork
from ..memory import extraction
from ..state.conversations import terminal_key
from ..state.home import Home
from ..state.logs import report, reported
from . import commands, grammar, notices, readiness
from .commands import Caller, Command
from .presenters import announcement, for_terminal, receipt, undone_text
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
    if turn.platform == "cli" and due.counts_on_handoff and not _can_hand_off(home):
        due = due.without_handoff()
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

    def hand_off(task: str) -> str:
        route = agent.route if (agent := terminal.agent) else None
        handoff = engine.hand_off_here(home, _idle(terminal), Request(task=task))
        extraction.after_handoff(extraction.Target(home, terminal_key(handoff.child), "cli", handoff.child, route))
        if task:
            start_turn(f"Task: {task}" if task.startswith(("/", "!")) else task)  # or Hermes would run it
        return receipt(for_terminal(home), handoff, Phrase("receipt.in_terminal"))

    def undo() -> str:
        return undone_text(for_terminal(home), engine.undo(home, _idle(terminal)))

    return _answer(home, arguments, terminal.current() or "", hand_off, undo, terminal.live_work)


def carry_in_gateway(home: Home, arguments: str, session_id: str) -> str:
    """The same for a terminal whose turns the gateway runs. No plugin can move its screen to another session."""

    def hand_off(task: str) -> str:
        if not session_id:
            raise Refusal.of("nothing_said")
        return for_terminal(home).render(_how_to_continue(session_id))

    def undo() -> NoReturn:
        raise Refusal.of("cannot_move")

    return _answer(home, arguments, session_id, hand_off, undo, LiveWork)


def _answer(
    home: Home,
    arguments: str,
    session_id: str,
    hand_off: Callable[[str], str],
    undo: Callable[[], str],
    live_work: Callable[[], LiveWork],
) -> str:
    command = grammar.parse(f"/carry {arguments}") or Command("unknown")
    try:
        home.refresh()
        key, words = terminal_key(session_id), for_terminal(home)
        caller = Caller(home, key, "cli", "terminal", session_id, "", words, hand_off, undo, live_work)
        return str(commands.run(caller, command))
    except Exception as error:
        report(f"/carry {command.verb}", error)
        return for_terminal(home)("common.not_done", cause=cause_for_chat(error, home.path))


def _can_hand_off(home: Home) -> bool:
    with reported("Trying a handoff before offering one"):
        if terminal := Terminal.find():
            terminal.writer()
        readiness.try_storage(home)
        return True
    return False


def _how_to_continue(session_id: str) -> Phrase:
    return Phrase("notice.offer_after_one_shot", session=session_id)


def _idle(terminal: Terminal) -> Terminal:
    if terminal.busy:
        raise Refusal.of("still_working")
    return terminal
