"""Incoming gateway messages: picks out the commands, and leaves all else to Hermes."""

from typing import Any

from .. import history
from ..errors import Refusal, cause, report, reported
from ..handoff import engine, export
from ..home import Home
from ..host import inbound
from ..host.chat import Chat
from ..notices import sender
from ..profiles import profile_for
from . import answers, grammar
from .moves import Moves
from .service import Service

_IN_A_THREAD = 'Each thread here is a session of its own. Write "{}" inside the thread that you mean.'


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
        chat = gateway.chat(source, event.message_id) if command or self._moves else None
        if chat is None:
            return False
        if command is None or not all(map(chat.names_the_bot, command.mentions)):
            return self._moves.hold(chat, event)
        access = chat.access()
        if access == "stranger":
            return False  # Hermes turns them away in its own manner
        if (
            profile_for(platform).quotes_open_threads
            and chat.in_thread
            and not chat.opens_thread
            and not chat.current()
        ):
            # Quoting a notice opened this thread, and the command is for the conversation that was quoted.
            chat = gateway.outside_thread(chat) or chat
        if access == "restricted":
            self._service.say_soon(chat, "Only people who may run /new here can use that.")
        elif command.verb not in ("help", "unknown") and _is_outside_any_session(chat):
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
                home, chat.key, chat.platform, chat.current(), chat.sender, profile_for(chat.platform).quote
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
        if not profile_for(chat.platform).attachments:
            raise Refusal("this platform takes no files; the operator can run: hermes carry export")
        folder = (await self._service.at_length(engine.export_session, home, chat.current() or "")).folder
        if not await sender.attach(chat, settings, folder / export.TRANSCRIPT, f"transcript-{folder.name}.txt"):
            raise Refusal("the file could not be sent; the operator has it under handoffs in Hermes' home")


def _is_outside_any_session(chat: Chat) -> bool:
    """A top-level message or a slash command, where the conversations are in threads."""
    is_slash = not chat.anchor and not chat.in_thread and profile_for(chat.platform).threads_are_sessions
    return (chat.opens_thread or is_slash) and not chat.current()
