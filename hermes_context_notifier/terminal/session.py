"""Terminal sessions: the offer, and `/carry`."""

from collections.abc import Callable

from .. import ledger
from ..commands import answers, grammar
from ..core.errors import Refusal, cause
from ..handoff import engine, plan
from ..handoff.receipt import receipt
from ..history.conversations import terminal_key
from ..home import Home
from ..host import agent
from ..host.terminal import Terminal, show
from ..logs import report, reported
from ..masking import mask
from ..text.printable import printable
from ..turns import bookkeeping
from ..turns.turn import Turn


def turn_ended(turn: Turn) -> None:
    """On the turn's own thread, since a one-shot run exits straight afterwards."""
    home, interactive = turn.home, Terminal.find() is not None
    bookkeeping.record(turn)
    if turn.used and turn.limits is None:
        with reported("Working out the limits"), home.database() as database:
            turn.limits = agent.derive_limits(home.path, home.config, database.require(turn.session_id)).limits
    way = "Type /carry" if interactive else f"Run `hermes carry continue {turn.session_id}`"
    one_shot = turn.platform == "cli" and not interactive
    due = bookkeeping.assess(turn, f"{way} to continue in a fresh session.", stays_running=not one_shot)
    if turn.platform == "cli":
        for announcement in due.announcements:
            show(announcement.text, interactive=interactive)
            announcement.once_sent()


def carry(home: Home, arguments: str, start_turn: Callable[[str], object]) -> str:
    terminal = Terminal.find()
    if terminal is None:
        return (
            "/carry is not available here. `hermes carry check` says why, and `hermes carry continue` works anywhere."
        )
    command = grammar.parse(f"/carry {arguments}") or grammar.Command("unknown")
    session_id = terminal.current() or ""
    try:
        home.refresh()
        if command.verb in ("handoff", "undo") and terminal.busy:
            raise Refusal("the agent is still working")
        if command.verb == "handoff":
            return _hand_off(home, terminal, session_id, command.text, start_turn)
        if command.verb == "undo":
            engine.undo(home, terminal)
            return "↩️ Back on the earlier session. The continuation is kept, and /resume lists it."
        if command.verb == "export":
            return f"Exported to {engine.export_session(home, session_id).folder}"
        if command.verb.startswith("auto"):
            raise Refusal("automatic handoff is for gateway chats")
        asker = answers.Asker(home, terminal_key(session_id), "cli", session_id, "", printable, word="/carry")
        return answers.answer(asker, command)
    except Exception as error:
        report(f"/carry {command.verb}", error)
        return f"⚠️ Not done: {cause(error)}."


def _hand_off(home: Home, terminal: Terminal, parent: str, task: str, start_turn: Callable[[str], object]) -> str:
    handoff = engine.hand_off_here(home, terminal, terminal_key(parent), parent, plan.Request(task=task))
    route = agent.route_of(terminal.agent) if terminal.agent else None
    ledger.after_handoff(ledger.Target(home, terminal_key(handoff.child), "cli", handoff.child, route))
    if task:
        start_turn(mask(task).text.lstrip("/!"))
    return receipt(handoff, printable, closing="/carry undo goes back.")
