"""Incoming gateway messages: picks out the commands, and leaves all else to Hermes."""

from typing import Any

from .. import history
from ..commands import answers, grammar
from ..core.errors import Refusal, cause
from ..handoff import engine, export
from ..home import Home
from ..host import inbound
from ..host.chat import Chat
from ..logs import report, reported
from ..settings.platforms import traits_for
from . import sender
from .moves import Moves
from .service import Service

_IN_A_THREAD = 'Each thread here is a session of its own. Write "{}" inside the thread that you mean.'
_PREFERENCES = ("mute", "quiet", "unmute", "auto on", "auto off")  # these can be set before a thread has a session


class Desk:
    def __init__(self, service: Service, moves: Moves) -> None:
        self._service, self._moves = service, moves

    def take(self, event: Any, source: Any) -> bool:
        """Whether the message is ours, so that Hermes must not act on it. Runs on the loop, before authorisation."""
        gateway, platform = self._service.gateway, source.platform.value
        home = gateway.home_of(source)
        settings = self._service.home(home).settings(platform) if home else None
        if settings is None or not sender.serves(platform, settings):
            return False
        command = None if event.internal else grammar.parse(inbound.typed_text(event), settings.words)
        if command is None:
            inbound.filter_quoted(event, history.without_gauges)
            if source.thread_id and traits_for(platform).reply == "in_threads":
                inbound.name_message(event)  # or the notice could not follow the reply into its thread
        chat = gateway.chat(source, event.message_id) if command or self._moves else None
        if chat is None:
            return False
        if command is None or not all(map(chat.names_the_bot, command.mentions)):
            return not inbound.comes_from_queue() and self._moves.hold(chat, event)
        access = chat.access()
        if access == "stranger":
            return False  # Hermes turns them away in its own manner
        chat = self._quoted_conversation(chat) or chat
        if access == "restricted":
            self._service.say_soon(chat, "Only people who may run /new here can use that.")
        elif _is_outside_any_session(chat, command.verb):
            self._service.say_soon(
                chat, _IN_A_THREAD.format("handoff" if command.verb == "handoff" else f"handoff {command.verb}")
            )
        elif command.verb == "handoff":
            self._moves.hand_off(chat, command.text)
        elif command.verb == "undo":
            self._moves.undo(chat)
        else:
            self._service.spawn("A chat command", chat.home, self._answer(chat, command))
        return True

    def _quoted_conversation(self, chat: Chat) -> Chat | None:
        """Where quoting a notice opens a thread, a command that begins one is for the conversation around it."""
        is_new = chat.in_thread and not chat.opens_thread and not chat.current()
        if not (is_new and traits_for(chat.platform).quotes_open_threads):
            return None
        around = self._service.gateway.outside_thread(chat)
        return around if around and around.current() else None

    async def take_while_busy(self, event: Any, source: Any) -> bool:
        with reported("Reading a message"):
            if home := self._service.gateway.home_of(source):
                with self._service.gateway.scope(home):
                    return self.take(event, source)
        return False

    async def _answer(self, chat: Chat, command: grammar.Command) -> None:
        service, home = self._service, self._service.home(chat.home)
        try:
            await service.quickly(home.refresh)
            if command.verb == "export":
                return await self._export(home, chat)
            asker = answers.Asker(
                home, chat.key, chat.platform, chat.current(), chat.sender, traits_for(chat.platform).quote
            )
            text = await service.quickly(answers.answer, asker, command)
        except Exception as error:
            report(f"handoff {command.verb}", error)
            text = f"⚠️ Not done: {cause(error)}."
        await service.say(chat, text)

    async def _export(self, home: Home, chat: Chat) -> None:
        settings = home.settings(chat.platform)
        if not chat.is_direct and not settings.export_in_groups:
            raise Refusal("exports are off in groups (the setting is export_in_groups)")
        if not traits_for(chat.platform).attachments:
            raise Refusal("this platform takes no files; the operator can run: hermes carry export")
        folder = (await self._service.at_length(engine.export_session, home, chat.current() or "")).folder
        if not await sender.attach(chat, settings, folder / export.TRANSCRIPT, f"transcript-{folder.name}.txt"):
            raise Refusal("the file could not be sent; the operator has it under handoffs in Hermes' home")


def _is_outside_any_session(chat: Chat, verb: str) -> bool:
    """Where the conversations are in threads: a top-level message, a slash command, or the wrong thread."""
    if verb in ("help", "unknown") or chat.current():
        return False
    where = traits_for(chat.platform).threads_are_sessions
    threaded = where == "always" or (where == "in_groups" and not chat.is_direct)
    return chat.opens_thread or (threaded and (verb not in _PREFERENCES if chat.in_thread else not chat.anchor))
