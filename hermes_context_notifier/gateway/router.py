"""Incoming gateway messages: picks out the commands, and leaves all else to Hermes."""

from dataclasses import dataclass
from typing import Literal

from .. import history
from ..commands import grammar, repeats, table
from ..commands.command import Caller, Command
from ..commands.repeats import SeenCommand
from ..core.bounded_dict import BoundedDict
from ..core.errors import Refusal, cause
from ..handoff.export import TRANSCRIPT, Export
from ..home import Home
from ..host.chat import Chat
from ..host.gateway import Gateway
from ..host.inbound import Incoming
from ..logs import report
from ..messages import Phrase
from ..presenters.results import present
from ..settings.platforms import traits_for
from .coordinator import HandoffCoordinator, NextTask
from .sender import Sender, serves
from .tasks import TaskRunner


class CommandRouter:
    """Turns a message into a Command, authorises it as Hermes would `/new`, runs it and sends the result."""

    def __init__(self, gateway: Gateway, tasks: TaskRunner, coordinator: HandoffCoordinator) -> None:
        self._gateway, self._tasks, self._coordinator = gateway, tasks, coordinator
        self._seen: BoundedDict[tuple[Home, SeenCommand], bool] = BoundedDict(repeats.KEPT)

    def load_seen(self, home: Home) -> None:
        """Read which commands ran before this start, so that a repeat is known without touching a file."""
        for seen in repeats.latest(home.store):
            self._seen[home, seen] = True

    def try_handle(self, home: Home, incoming: Incoming) -> bool:
        """Take the message if it is a command or must wait, and return whether Hermes must leave it alone."""
        settings = home.settings(incoming.platform)
        if not serves(incoming.platform, settings):
            return False
        command = None if incoming.is_internal else grammar.parse(incoming.typed_text, settings.words)
        if command is None or command.text:
            incoming.filter_quoted(lambda text: grammar.without_commands(history.without_gauges(text), settings.words))
            if incoming.in_thread and traits_for(incoming.platform).reply == "in_threads":
                incoming.name_in_source()  # or the notice could not follow the reply into its thread
        chat = self._gateway.chat(incoming) if command or self._coordinator.may_hold(incoming) else None
        if chat is None:
            return False
        if command is None or not all(map(chat.names_the_bot, command.mentions)):
            return not incoming.is_from_queue and self._coordinator.hold(home, chat, incoming)
        return self.run(home, chat, command, incoming)

    def run(self, home: Home, chat: Chat, command: Command, typed: Incoming | None = None) -> bool:
        """Start `command` for the chat's sender. False for a stranger, whom Hermes turns away in its own manner."""
        access, spec = chat.access(), table.spec_of(command)
        if access == "stranger":
            return False
        chat = self._quoted_conversation(chat) or chat
        if typed and self._is_repeat(home, chat, command):
            return True
        mover = _Mover(self._coordinator, home, chat, typed)
        place: Literal["direct", "group"] = "direct" if chat.is_direct else "group"
        caller = Caller(
            home, chat.key, chat.platform, place, chat.session.current(), chat.sender, mover, chat.session.live_work
        )
        if access == "restricted":
            work = Sender(home, chat).answer(Phrase("access.restricted"))
        elif _is_outside_any_session(chat, spec):
            written = "handoff" if command.verb == "handoff" else f"handoff {command.verb}"
            work = Sender(home, chat).answer(Phrase("access.in_a_thread", command=written))
        elif spec.duration == "instant":  # now, so that the very next message is held
            table.run(caller, command)
            return True
        else:
            work = self._answer(chat, caller, command)
        self._tasks.spawn("A chat command", home, work)
        return True

    def _is_repeat(self, home: Home, chat: Chat, command: Command) -> bool:
        if not chat.anchor:
            return False
        seen = SeenCommand(chat.key, chat.anchor, command.verb)
        if self._seen.get((home, seen)):
            return True
        self._seen[home, seen] = True
        self._tasks.spawn("Noting a command", home, self._tasks.run_short(repeats.note, home.store, seen))
        return False

    def _quoted_conversation(self, chat: Chat) -> Chat | None:
        """Where quoting a notice opens a thread, a command that begins one is for the conversation around it."""
        is_new = chat.in_thread and not chat.opens_thread and not chat.session.current()
        if not (is_new and traits_for(chat.platform).quotes_open_threads):
            return None
        around = self._gateway.chat_around(chat)
        return around if around and around.session.current() else None

    async def _answer(self, chat: Chat, caller: Caller, command: Command) -> bool:
        run = self._tasks.run_long if table.spec_of(command).duration == "long" else self._tasks.run_short
        try:
            await run(caller.home.refresh)
            result = await run(table.run, caller, command)
            if isinstance(result, Export):
                folder = result.folder
                if await Sender(caller.home, chat).attach(folder / TRANSCRIPT, f"transcript-{folder.name}.txt"):
                    return True
                raise Refusal.of("file_not_sent")
        except Exception as error:
            report(f"handoff {command.verb}", error)
            result = Phrase("common.not_done", cause=cause(error))
        sender = Sender(caller.home, chat)
        return result is None or await sender.answer(present(sender.words, result))


@dataclass(frozen=True)
class _Mover:
    coordinator: HandoffCoordinator
    home: Home
    chat: Chat
    typed: Incoming | None

    def hand_off(self, task: str) -> None:
        self.coordinator.hand_off(self.home, self.chat, self._next_task(task) if task else None)

    def _next_task(self, task: str) -> NextTask:
        quoted = history.without_gauges(grammar.quoted_lines(self.typed.typed_text)) if self.typed else ""
        text = f"{quoted.rstrip()}\n{task}" if quoted.strip("> \n") else task
        return NextTask(self.chat, self.chat.turns.task_message(text, self.typed))

    def undo(self) -> None:
        self.coordinator.undo(self.home, self.chat)


def _is_outside_any_session(chat: Chat, spec: table.CommandSpec) -> bool:
    """Where the conversations are in threads: a top-level message, a slash command, or the wrong thread."""
    if spec.is_about == "nothing" or chat.session.current():
        return False
    where = traits_for(chat.platform).threads_are_sessions
    threaded = where == "always" or (where == "in_groups" and not chat.is_direct)
    return chat.opens_thread or (threaded and (spec.is_about == "session" if chat.in_thread else not chat.anchor))
