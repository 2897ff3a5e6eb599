"""One conversation in the running gateway: who may act in it, and how to write to it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from . import private
from .chat_session import ChatSession
from .chat_turns import ChatTurns
from .native import Button, Sent, messages_of, outcome


class Chat:
    """A conversation as seen from one message in it. `turns` runs and waits for turns; `session` moves it."""

    def __init__(self, runner: Any, adapter: Any, source: Any, key: str, home: Path, anchor: str | None) -> None:
        self._runner, self._adapter, self.source = runner, adapter, source
        self.key, self.home = key, home
        self.anchor = anchor  # the message being answered; some threads are reached only by replying to one
        self.platform = str(source.platform.value)
        # Hermes calls Slack's group chats "dm" too. Their ids are those of a channel or a group.
        is_group = self.platform == "slack" and str(source.chat_id).startswith(("C", "G"))
        self.is_direct = source.chat_type == "dm" and not is_group
        self.in_thread = bool(source.thread_id)
        self.sender = str(source.user_name or "")
        self.turns = ChatTurns(runner, adapter, source, key, anchor)
        self.session = ChatSession(runner, source, key)

    @property
    def opens_thread(self) -> bool:
        """Whether the message is a top-level one for which Hermes starts a thread, and so a session."""
        return self.in_thread and self.source.thread_id == self.anchor

    @property
    def is_connected(self) -> bool:
        return bool(self._adapter.is_connected)

    @property
    def can_be_silent(self) -> bool:
        """Whether the adapter, as it is set up, can send a message that notifies nobody."""
        return messages_of(self._adapter).can_be_silent

    @property
    def place(self) -> str:
        """The bot and the chat within which a message's id holds."""
        return f"{messages_of(self._adapter).account}:{self.source.chat_id}"

    def address(self) -> dict[str, Any]:
        """JSON from which `Gateway.chat_at` finds the conversation again."""
        return {"source": self.source.to_dict(), "anchor": self.anchor}

    def access(self) -> Literal["allowed", "restricted", "stranger"]:
        """Whether Hermes would let the sender run `/new` here. With no way to ask, it would not."""
        authorised, denial = private.find(self._runner, "authorise"), private.find(self._runner, "slash_access")
        if not authorised or not denial or not authorised(self.source):
            return "stranger"
        return "allowed" if denial(self.source, "new") is None else "restricted"

    def names_the_bot(self, mention: str) -> bool:
        """False only where the adapter knows its own name, and `mention` is someone else."""
        adapter = self._adapter
        known = (
            getattr(private.find(adapter, "telegram_bot"), "username", None),
            getattr(getattr(private.find(adapter, "client"), "user", None), "id", None),
            private.find(adapter, "bot_id"),
            private.find(adapter, "bot_name"),
            *private.find(adapter, "bot_ids", {}).values(),
        )
        names = {str(name).casefold() for name in known if name}
        return not names or mention.casefold() in names

    async def send(self, text: str, extra: Mapping[str, Any], *, as_reply: bool) -> Sent:
        """Send straight through the adapter, so that nothing in `text` is taken for a file to upload."""
        return await outcome(self._adapter.send(self.source.chat_id, text, **self._routing(extra, as_reply)))

    async def send_silently(self, text: str, extra: Mapping[str, Any], *, as_reply: bool) -> Sent:
        """Like `send`, where `can_be_silent`."""
        return await outcome(
            messages_of(self._adapter).send_silently(self.source, text, self._routing(extra, as_reply))
        )

    async def edit(self, message_id: str, text: str) -> Sent:
        """Give a message of ours another text, and no buttons."""
        return await outcome(messages_of(self._adapter).edit(self.source, message_id, text))

    async def delete(self, message_id: str) -> Sent:
        """Delete a message of ours."""
        return await outcome(messages_of(self._adapter).delete(self.source, message_id))

    async def add_buttons(self, message_id: str, text: str, buttons: Sequence[Button]) -> Sent:
        """Put buttons under a message of ours, whose text is `text`."""
        return await outcome(messages_of(self._adapter).add_buttons(self.source, message_id, text, buttons))

    async def send_file(self, path: Path, name: str, extra: Mapping[str, Any], *, as_reply: bool) -> Sent:
        """Send `path` as an attachment called `name`."""
        routing = self._routing(extra, as_reply)
        return await outcome(self._adapter.send_document(self.source.chat_id, str(path), file_name=name, **routing))

    def _routing(self, extra: Mapping[str, Any], as_reply: bool) -> dict[str, Any]:
        thread = private.find(self._runner, "thread")
        metadata = {**((thread(self.source, self.anchor) if thread else None) or {}), **extra}
        return {"reply_to": self.anchor if as_reply else None, "metadata": metadata}
