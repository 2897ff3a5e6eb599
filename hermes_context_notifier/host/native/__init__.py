"""What an adapter can do beyond sending text. Each module here is named after its platform, and imports its SDK."""

import functools
import importlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from .. import private

_clients: dict[Any, Any] = {}  # by adapter, where Hermes hands them to plugins


def note_client(client: Any, adapter: Any) -> None:
    """Hermes calls this as an adapter connects, with its SDK's client."""
    for gone in [each for each in _clients if each.platform == adapter.platform and not each.is_connected]:
        del _clients[gone]
    _clients[adapter] = client


class Sent(NamedTuple):
    """How sending, or changing a message, went."""

    ok: bool
    error: str = ""
    retry_after: float | None = None
    message_id: str = ""


class Button(NamedTuple):
    """A button under a message. A tap brings its `id` back."""

    id: str
    label: str


@dataclass(frozen=True)
class Tap:
    """Someone has tapped a button. Hermes has not authorised them."""

    platform: str
    button_id: str
    user_id: str
    user_name: str
    is_admitted: bool  # by the adapter's own check, which a typed message passes before the gateway's
    tell: Callable[[str], Awaitable[Sent]]  # answers the tapper alone; call it once, with "" if there is nothing to say
    remove_buttons: Callable[[], Awaitable[Sent]]
    has_role: bool = False


class TapListener(Protocol):
    """Who hears taps. Both calls are made on the event loop, and must not block."""

    def owns(self, button_id: str) -> bool: ...

    def tapped(self, tap: Tap) -> None: ...


class Messages:
    """Our messages on one adapter. A call that fails may raise whatever the SDK does, so await it with `outcome`."""

    def __init__(self, adapter: Any) -> None:
        self._adapter = adapter

    @property
    def client(self) -> Any:
        """The SDK's client, which a reconnect may replace."""
        return None

    def _native(self, need: str) -> Any:
        """The client that Hermes handed over. It hands over none on 0.19, nor to a plugin that it has reloaded."""
        return _clients.get(self._adapter) or private.find(self._adapter, need)

    @property
    def can_be_silent(self) -> bool:
        return False

    @property
    def account(self) -> str:
        """Who the bot is, where another bot's message ids could name other people's messages."""
        return ""

    async def send_silently(self, source: Any, text: str, routing: Mapping[str, Any]) -> Any:
        return await self._adapter.send(source.chat_id, text, **routing)

    async def edit(self, source: Any, message_id: str, text: str) -> Any:
        """Replace the text, and remove any buttons."""
        return await self._adapter.edit_message(source.chat_id, message_id, text, finalize=True)

    async def delete(self, source: Any, message_id: str) -> Any:
        return Sent(bool(await self._adapter.delete_message(source.chat_id, message_id)))

    async def add_buttons(self, source: Any, message_id: str, text: str, buttons: Sequence[Button]) -> Any:
        return Sent(False, "this adapter has no client that makes buttons")

    async def is_closed_thread(self, source: Any) -> bool:
        """Whether this is a thread that only some of the chat's members can read."""
        return False

    async def open_thread(self, source: Any, name: str) -> dict[str, Any] | None:
        """Open a thread in the source's chat. Returns the fields in which its messages' sources differ."""
        thread = await self._adapter.create_handoff_thread(source.chat_id, name)
        return {"thread_id": str(thread)} if thread else None

    def listen(self, listener: TapListener) -> None:
        """Pass this client's taps to `listener`."""


async def outcome(call: Awaitable[Any]) -> Sent:
    """How a call to an adapter or an SDK went. An SDK reports a failure by raising."""
    try:
        result = await call
    except Exception as error:  # whatever the platform's SDK raises
        return Sent(False, f"{type(error).__name__}: {error}")
    if not hasattr(result, "success"):
        return result if isinstance(result, Sent) else Sent(True)
    pause = getattr(result, "retry_after", None)
    return Sent(bool(result.success), str(result.error or ""), pause, str(result.message_id or ""))


def messages_of(adapter: Any) -> Messages:
    """The platform's own calls where its SDK and client are there, and otherwise what any adapter can do."""
    own = _class_for(str(adapter.platform.value))(adapter)
    return own if own.client is not None else Messages(adapter)


@functools.cache
def _class_for(platform: str) -> type[Messages]:
    try:
        module = importlib.import_module(f".{platform}", __name__)
    except ImportError:
        return Messages
    found: type[Messages] = getattr(module, f"{platform.title()}Messages")
    return found
