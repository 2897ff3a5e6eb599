"""Matrix, through mautrix."""

import asyncio
from collections.abc import Mapping
from typing import Any

from mautrix.types import EventType  # type: ignore[import-not-found, unused-ignore]

from .. import private
from . import Messages, Sent

_PATIENCE = 45  # seconds, as the adapter's own


class MatrixMessages(Messages):
    @property
    def client(self) -> Any:
        return self._native("client")

    @property
    def can_be_silent(self) -> bool:
        return all(private.find(self._adapter, need) for need in ("matrix_content", "matrix_relate"))

    async def send_silently(self, source: Any, text: str, routing: Mapping[str, Any]) -> Any:
        """As an `m.notice`, for which Matrix's default push rules notify nobody."""
        content = private.find(self._adapter, "matrix_content")(self._adapter.format_message(text), msgtype="m.notice")
        private.find(self._adapter, "matrix_relate")(content, **routing)
        sending = self.client.send_message_event(source.chat_id, EventType.ROOM_MESSAGE, content)
        return Sent(True, message_id=str(await asyncio.wait_for(sending, _PATIENCE)))

    async def delete(self, source: Any, message_id: str) -> Any:
        return await self.client.redact(source.chat_id, message_id)
