"""A command, and who gives it.

Every chat command. To add one, write its function here and give it a row in COMMANDS.

The grammar and the help follow the table. A function returns data, most simply a Phrase, which the front end presents.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from ..base.errors import Refusal
from ..base.messages import Phrase
from ..handoff.engine import Handoff, Undone, export_session
from ..handoff.export import Export
from ..host.work_state import LiveWork
from ..state import conversations, sessions
from ..state.home import Home
from ..state.platforms import traits_for
from ..state.usage import GATE
from . import notices, policy, status
from .status import Preview, Status, preview_of, status_of, terminal_command


@dataclass(frozen=True)
class Command:
    """What someone has asked for, however they said it."""

    verb: str  # a key of `table.COMMANDS`, or "unknown" after a slash
    text: str = ""  # the task, the note or the number
    mentions: tuple[str, ...] = ()  # whom the message addressed; it is ours only if that is the bot


class Mover(Protocol):
    """How a front end moves its conversation. One that must wait for a turn returns None, and reports later."""

    def hand_off(self, task: str) -> Handoff | None: ...

    def undo(self) -> Undone | None: ...


@dataclass(frozen=True)
class Caller:
    """Someone who may give commands in a conversation."""

    home: Home
    key: str
    platform: str
    place: Literal["direct", "group", "terminal"]
    session_id: str | None
    name: str
    mover: Mover
    live_work: Callable[[], LiveWork] = LiveWork

    def require_session(self) -> str:
        if not self.session_id:
            raise Refusal.of("nothing_said")
        return self.session_id


@dataclass(frozen=True)
class Help:
    """The list of commands."""

    lines: list[Phrase]


Result = Phrase | Help | Status | Preview | status.DecisionList | Export | Handoff | Undone


@dataclass(frozen=True)
class CommandSpec:
    """How a command is written and run."""

    run: Callable[[Caller, str], Result | None]
    help: str = ""  # the key of its line in the help
    takes: Literal["nothing", "text", "number"] = "nothing"
    is_about: Literal["session", "conversation", "nothing"] = "session"
    duration: Literal["instant", "short", "long"] = "short"  # an instant one must not block


def run(caller: Caller, command: Command) -> Result | None:
    """Run a command, and return what to tell the caller. An expected failure is a Refusal."""
    return spec_of(command).run(caller, command.text)


def spec_of(command: Command) -> CommandSpec:
    """The command's row. One that is not in the table is answered with the help."""
    return COMMANDS.get(command.verb, _UNKNOWN)


def _help(*first: Phrase) -> Help:
    return Help([*first, *(Phrase(spec.help) for spec in COMMANDS.values() if spec.help)])


def _synced_session(caller: Caller) -> str:
    return status.synced_chain(caller.home, caller.require_session()).tip


def _status(caller: Caller, _: str) -> Status:
    session_id = _synced_session(caller)
    status = status_of(caller.home, session_id, caller.key, caller.platform)
    is_private = caller.place == "direct"
    return replace(status, terminal_command=terminal_command(caller.home, session_id)) if is_private else status


def _preview(caller: Caller, _: str) -> Preview:
    return preview_of(caller.home, caller.require_session(), caller.live_work(), caller.platform)


def _forget(caller: Caller, number: str) -> Phrase:
    decision = status.forget(caller.home, caller.require_session(), int(number))
    return Phrase("decisions.forgot", number=number, text=status.shown(decision, with_name=caller.place == "group"))


def _remember(caller: Caller, text: str) -> Phrase:
    decision = status.remember(caller.home, caller.require_session(), caller.key, text, caller.name)
    wording = status.shown(decision, with_name=caller.place == "group" and decision.who != caller.name)
    return Phrase("decisions.remembered", number=decision.number, text=wording)


def _export(caller: Caller, _: str) -> Export:
    if caller.place == "group" and not caller.home.settings(caller.platform).export_in_groups:
        raise Refusal.of("export_in_group")
    if caller.place != "terminal" and not traits_for(caller.platform).attachments:
        raise Refusal.of("no_attachments")
    return export_session(caller.home, caller.require_session(), whole_chain=True)


def _set_mode(caller: Caller, mode: str) -> Phrase:
    conversations.touch(caller.home.store, caller.key, platform=caller.platform)
    notices.set_mode(caller.home.store, caller.key, mode)
    choice = Phrase(f"choice.{mode}")
    is_overruled = mode != "mute" and caller.place != "terminal" and not caller.home.settings(caller.platform).notices
    return Phrase("choice.overruled", choice=choice) if is_overruled else choice


def _set_auto(caller: Caller, on: bool) -> Phrase:
    if caller.place == "terminal":
        raise Refusal.of("auto_needs_gateway")
    store = caller.home.store
    conversations.touch(store, caller.key, platform=caller.platform)
    notices.set_auto(store, caller.key, on)
    if on and caller.session_id:
        sessions.touch(store, caller.session_id, caller.key)
        sessions.allow_auto(store, caller.session_id, True)
    percent = policy.auto_threshold(1, caller.home.settings(caller.platform))
    return Phrase("choice.auto_on", percent=percent, gate=GATE) if on else Phrase("choice.auto_off")


COMMANDS: dict[str, CommandSpec] = {
    "handoff": CommandSpec(
        lambda caller, task: caller.mover.hand_off(task), "help.handoff", "text", duration="instant"
    ),
    "undo": CommandSpec(lambda caller, _: caller.mover.undo(), "help.undo", duration="instant"),
    "status": CommandSpec(_status, "help.status"),
    "preview": CommandSpec(_preview, "help.preview", duration="long"),
    "decisions": CommandSpec(lambda caller, _: status.list_of(caller.home, _synced_session(caller)), "help.decisions"),
    "forget": CommandSpec(_forget, "help.forget", "number"),
    "remember": CommandSpec(_remember, "help.remember", "text"),
    "export": CommandSpec(_export, "help.export", duration="long"),
    "mute": CommandSpec(lambda caller, _: _set_mode(caller, "mute"), "help.mute", is_about="conversation"),
    "quiet": CommandSpec(lambda caller, _: _set_mode(caller, "quiet"), is_about="conversation"),
    "unmute": CommandSpec(lambda caller, _: _set_mode(caller, "on"), is_about="conversation"),
    "auto on": CommandSpec(lambda caller, _: _set_auto(caller, True), "help.auto_on", is_about="conversation"),
    "auto off": CommandSpec(lambda caller, _: _set_auto(caller, False), is_about="conversation"),
    "help": CommandSpec(lambda *_: _help(), "help.help", is_about="nothing"),
}
_UNKNOWN = CommandSpec(lambda *_: _help(Phrase("help.unknown")), is_about="nothing")
