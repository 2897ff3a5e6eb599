"""Every chat command. To add one, write its function here and give it a row in COMMANDS.

The grammar and the help follow the table. A function returns its reply, in the caller's words.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from ..base.errors import Refusal
from ..base.messages import Catalogue, Phrase, named
from ..handoff import plan
from ..handoff.engine import export_session
from ..handoff.export import TRANSCRIPT
from ..host.work_state import LiveWork
from ..memory import decisions, search
from ..state import conversations, sessions, usage
from ..state.home import Home
from ..state.platforms import traits_for
from . import notices, policy, presenters, status

_LEADING = ("handoff", "undo", "status", "mute")  # in the help
_PASSAGES = 5


@dataclass(frozen=True)
class Command:
    """What someone has asked for, however they said it."""

    verb: str  # a key of COMMANDS, or "unknown" after a slash
    text: str = ""  # the task, the note or the numbers
    mentions: tuple[str, ...] = ()  # whom the message addressed; it is ours only if that is the bot
    is_in_doubt: bool = False  # `text` may be a note or a refusal, and no task


@dataclass(frozen=True)
class Brief:
    """A reply that is to be sent as a Markdown file."""

    text: str


@dataclass(frozen=True)
class Caller:
    """Someone who may give commands in a conversation."""

    home: Home
    key: str
    platform: str
    place: Literal["direct", "group", "terminal"]
    session_id: str | None
    name: str
    words: Catalogue
    hand_off: Callable[[str], str | None]  # given the task; a chat is answered later, so there it returns None
    undo: Callable[[], str | None]
    live_work: Callable[[], LiveWork] = LiveWork
    stay: Callable[[], None] | None = None  # only a chat can have a move that waits
    fork: Callable[[str, str], None] | None = None  # given the verb and its text
    user_id: str = ""  # with its platform
    is_admin: Callable[[], bool] = bool

    def require_session(self) -> str:
        if not self.session_id:
            raise Refusal.of("nothing_said")
        return self.session_id


@dataclass(frozen=True)
class CommandSpec:
    """How a command is written and run."""

    run: Callable[[Caller, str], str | Path | Brief | None]  # gives the reply, or a file to send
    help: str = ""  # the key of its line in the help
    takes: Literal["nothing", "text", "optional text", "numbers", "code"] = "nothing"
    is_about: Literal["session", "conversation", "nothing"] = "session"
    duration: Literal["instant", "short", "long"] = "short"  # an instant one must not block


def run(caller: Caller, command: Command) -> str | Path | Brief | None:
    """Run a command, and return what to tell the caller. An expected failure is a Refusal."""
    return spec_of(command).run(caller, command.text)


def spec_of(command: Command) -> CommandSpec:
    """The command's row. One that is not in the table is answered with the help."""
    return COMMANDS.get(command.verb, _UNKNOWN)


def _help(caller: Caller, about: str) -> str:
    """The whole list, or the lines of the verbs that `about` names."""
    lines = {verb: caller.words(spec.help).split("\n") for verb, spec in COMMANDS.items() if spec.help}
    if wanted := [lines[verb][0] for verb in about.split() if verb in lines]:
        return "\n".join([caller.words("help.write"), *wanted])
    leading = [lines[verb].pop(0) for verb in _LEADING]
    return "\n".join([*leading, "", *(line for each in lines.values() for line in each)])


def _unknown(caller: Caller, text: str) -> str:
    return f"{caller.words('help.unknown')}\n{_help(caller, text)}"


def _status(caller: Caller, _: str) -> str:
    session_id = caller.require_session()
    found = status.status_of(caller.home, session_id, caller.key, caller.platform)
    resume = status.terminal_command(caller.home, session_id) if caller.place == "direct" else ""
    return presenters.status_text(caller.words, found, in_terminal=caller.place == "terminal", resume=resume)


def _preview(caller: Caller, _: str) -> str:
    request = plan.Request(platform=caller.platform, live=caller.live_work())
    planned = plan.preview(caller.home, caller.require_session(), request)
    with caller.home.database() as database:
        tool_output = usage.contents_of(caller.home, database, planned.weight).tool_output
    return presenters.preview_text(caller.words, planned, tool_output)


def _decisions(caller: Caller, _: str) -> str:
    chain = status.synced_chain(caller.home, caller.require_session())
    return presenters.decisions_text(caller.words, decisions.current(caller.home.store, chain))


def _forget(caller: Caller, text: str) -> str:
    home, session_id, lines = caller.home, caller.require_session(), []
    standing = {each.number: each for each in decisions.current(home.store, status.synced_chain(home, session_id))}
    numbers = sorted(set(map(int, text.split())))
    for each in filter(None, map(standing.get, numbers)) if caller.place == "group" else ():
        if decisions.with_author(home.store, each).is_by_another(caller.name, caller.user_id) and not caller.is_admin():
            raise Refusal.of("not_your_decision", number=each.number, name=named(each.who))
    # A wrong number comes first, so that it is refused before anything is dropped.
    for number in sorted(numbers, key=standing.__contains__):
        wording = presenters.wording(status.forget(home, session_id, number), with_name=caller.place == "group")
        lines.append(caller.words("decisions.forgot", number=number, text=wording).removesuffix(caller.words.asked_by))
    return "\n".join([*map(str.rstrip, lines), caller.words.asked_by]).rstrip()


def _stay(caller: Caller, _: str) -> str | None:
    return caller.stay() if caller.stay else caller.words("handoff.called_off")


def _fork(verb: str, caller: Caller, text: str) -> None:
    if caller.fork is None:
        raise Refusal.of("no_threads" if verb == "thread" else "only_direct")
    caller.fork(verb, text)


def _remember(caller: Caller, text: str) -> str:
    decision = status.remember(caller.home, caller.require_session(), caller.key, text, caller.name, caller.user_id)
    wording = presenters.wording(decision, with_name=caller.place == "group" and decision.who != caller.name)
    return caller.words("decisions.remembered", number=decision.number, text=wording)


def _keep(caller: Caller, _: str) -> str:
    count = status.keep(caller.home, caller.require_session())
    return caller.words("decisions.kept", decisions=Phrase("count.decisions", count=count))


def _search(caller: Caller, query: str) -> str:
    session_id = caller.require_session()
    sessions.touch(caller.home.store, session_id, caller.key)
    hits = search.find(caller.home, session_id, query, _PASSAGES, in_group=caller.place == "group")
    return presenters.passages_text(caller.words, hits)


def _require_files(caller: Caller, verb: str) -> None:
    if caller.place == "group" and not caller.home.settings(caller.platform).export_in_groups:
        raise Refusal.of("export_in_group")
    if caller.place != "terminal" and not traits_for(caller.platform).attachments:
        raise Refusal.of("no_attachments", verb=verb)


def _brief(caller: Caller, _: str) -> str | Brief:
    _require_files(caller, "brief")
    request = plan.Request(platform=caller.platform, live=caller.live_work())
    text = status.brief(caller.home, caller.require_session(), request)
    return text if caller.place == "terminal" else Brief(text)


def _export(caller: Caller, _: str) -> str | Path:
    _require_files(caller, "export")
    folder = export_session(caller.home, caller.require_session(), whole_chain=True).folder
    return caller.words("export.written", folder=folder) if caller.place == "terminal" else folder / TRANSCRIPT


def _set_mode(caller: Caller, mode: str) -> str:
    conversations.touch(caller.home.store, caller.key, platform=caller.platform)
    notices.set_mode(caller.home.store, caller.key, mode)
    choice = Phrase(f"choice.{mode}")
    is_overruled = mode != "mute" and caller.place != "terminal" and not caller.home.settings(caller.platform).notices
    return caller.words.render(Phrase("choice.overruled", choice=choice) if is_overruled else choice)


def _set_auto_at(caller: Caller, percent: str) -> str:
    if not (percent.isdigit() and 10 <= int(percent) <= 100):
        raise Refusal.of("not_a_percentage")
    return _set_auto(caller, int(percent))


def _set_auto(caller: Caller, on: int) -> str:
    if caller.place == "terminal":
        raise Refusal.of("auto_needs_gateway")
    store = caller.home.store
    conversations.touch(store, caller.key, platform=caller.platform)
    notices.set_auto(store, caller.key, on)
    if on and caller.session_id:
        sessions.touch(store, caller.session_id, caller.key)
        sessions.allow_auto(store, caller.session_id, True)
    percent = policy.auto_threshold(on, caller.home.settings(caller.platform))
    return caller.words("choice.auto_on", percent=percent, gate=usage.GATE) if on else caller.words("choice.auto_off")


COMMANDS: dict[str, CommandSpec] = {
    "handoff": CommandSpec(lambda caller, task: caller.hand_off(task), "help.handoff", "text", duration="instant"),
    "undo": CommandSpec(lambda caller, _: caller.undo(), "help.undo", duration="instant"),
    "stay": CommandSpec(_stay, "help.stay", duration="instant"),
    "status": CommandSpec(_status, "help.status"),
    "preview": CommandSpec(_preview, "help.preview", duration="long"),
    "decisions": CommandSpec(_decisions, "help.decisions"),
    "forget": CommandSpec(_forget, "help.forget", "numbers"),
    "remember": CommandSpec(_remember, "help.remember", "text", duration="long"),
    "keep": CommandSpec(_keep, "help.keep"),
    "search": CommandSpec(_search, "help.search", "text", duration="long"),
    "brief": CommandSpec(_brief, "help.brief", duration="long"),
    "export": CommandSpec(_export, "help.export", duration="long"),
    "mute": CommandSpec(lambda caller, _: _set_mode(caller, "mute"), "help.mute", is_about="conversation"),
    "quiet": CommandSpec(lambda caller, _: _set_mode(caller, "quiet"), is_about="conversation"),
    "unmute": CommandSpec(lambda caller, _: _set_mode(caller, "on"), is_about="conversation"),
    "auto on": CommandSpec(lambda caller, _: _set_auto(caller, True), "help.auto_on", is_about="conversation"),
    "auto": CommandSpec(_set_auto_at, takes="numbers", is_about="conversation"),
    "auto off": CommandSpec(lambda caller, _: _set_auto(caller, False), is_about="conversation"),
    "thread": CommandSpec(partial(_fork, "thread"), "help.thread", "optional text", duration="instant"),
    "move": CommandSpec(partial(_fork, "move"), "help.move", duration="instant"),
    "take": CommandSpec(partial(_fork, "take"), takes="code", is_about="nothing", duration="instant"),
    "help": CommandSpec(_help, "help.help", is_about="nothing"),
}
_UNKNOWN = CommandSpec(_unknown, is_about="nothing")
