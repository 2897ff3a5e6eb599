"""Taps on our buttons. Hermes authorises none of them, so that is done here."""

import json
from collections.abc import Callable, Iterable

from ..commands.command import Command
from ..core.errors import cause
from ..home import Home
from ..host.chat import Chat
from ..host.gateway import Gateway
from ..host.native import Tap
from ..logs import report
from ..messages import Phrase
from ..notices import buttons
from ..presenters.words import for_chat
from .router import CommandRouter
from .tasks import TaskRunner


class TapRouter:
    """Runs a tap as the command that its button stands for. `homes` gives the profiles that are served now."""

    def __init__(
        self, gateway: Gateway, tasks: TaskRunner, router: CommandRouter, homes: Callable[[], Iterable[Home]]
    ) -> None:
        self._gateway, self._tasks, self._router, self._homes = gateway, tasks, router, homes

    def owns(self, button_id: str) -> bool:
        return self._home_of(button_id) is not None

    def tapped(self, tap: Tap) -> None:
        if home := self._home_of(tap.button_id):
            self._tasks.spawn("A tap", home, self._answer(home, tap))

    def _home_of(self, button_id: str) -> Home | None:
        return next((home for home in self._homes() if button_id.startswith(buttons.prefix(home))), None)

    async def _answer(self, home: Home, tap: Tap) -> None:
        try:
            refusal = await self._run(home, tap)
        except Exception as error:
            report("A tap", error)
            refusal = Phrase("common.not_done", cause=cause(error))
        await tap.tell(for_chat(home, tap.platform).render(refusal or ""))
        if refusal is None:
            await tap.remove_buttons()

    async def _run(self, home: Home, tap: Tap) -> Phrase | None:
        """Start the button's command, or return why not."""
        run = self._tasks.run_short
        await run(home.refresh)
        button = await run(buttons.get, home.store, tap.button_id)
        if not button.verb:
            return Phrase("button.moved_on")
        chat = self._gateway.chat_of_tap(json.loads(button.address), tap)
        # In most groups each member has a conversation of their own, under a key of their own.
        if chat is None or chat.key != button.conversation or (access := chat.access()) == "stranger":
            return Phrase("button.not_yours")
        if access == "restricted":
            return Phrase("access.restricted")
        if button.is_used:
            return Phrase("button.used")
        session_id = chat.session.current()
        if button.session_id not in await run(_lineage, home, chat):
            return Phrase("button.moved_on")
        if not await run(buttons.use, home.store, button.id):
            return Phrase("button.used")
        if chat.session.current() != session_id:
            return Phrase("button.moved_on")
        self._router.run(home, chat, Command(button.verb))
        return None


def _lineage(home: Home, chat: Chat) -> list[str]:
    """The ids that the chat's session has had; a compaction may give it a new one."""
    with home.database() as database:
        return database.lineage(chat.session.current() or "")
