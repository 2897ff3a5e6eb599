"""Slack, through Bolt."""

import re
from collections.abc import Sequence
from typing import Any

from .. import private
from . import Button, Messages, Sent, Tap, TapListener, outcome


class SlackMessages(Messages):
    @property
    def client(self) -> Any:
        return self._native("app") if private.find(self._adapter, "slack_client") else None

    async def edit(self, source: Any, message_id: str, text: str) -> Any:
        return await self._update(source, message_id, self._adapter.format_message(text), [])

    async def delete(self, source: Any, message_id: str) -> Any:
        return await self._web(source.chat_id, source.scope_id).chat_delete(channel=source.chat_id, ts=message_id)

    async def add_buttons(self, source: Any, message_id: str, text: str, buttons: Sequence[Button]) -> Any:
        text = self._adapter.format_message(text)
        row = [{"type": "button", "action_id": b.id, "text": {"type": "plain_text", "text": b.label}} for b in buttons]
        # Without `verbatim`, Slack would make mentions and links of people's words.
        section = {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}
        return await self._update(source, message_id, text, [section, {"type": "actions", "elements": row}])

    def listen(self, listener: TapListener) -> None:
        async def is_ours(action: Any) -> bool:
            return listener.owns(action["action_id"])

        async def tapped(ack: Any, body: Any, action: Any) -> None:
            await ack()
            channel, user, message = body["channel"]["id"], body["user"], body["message"]
            team = (body.get("team") or {}).get("id")
            web, name_of = self._web(channel, team), private.find(self._adapter, "slack_name")

            async def tell(text: str) -> Sent:
                place = {"channel": channel, "user": user["id"], "thread_ts": message.get("thread_ts")}
                return await outcome(web.chat_postEphemeral(text=text, **place)) if text else Sent(True)

            async def remove_buttons() -> Sent:
                rest = [block for block in message["blocks"] if block["type"] != "actions"]
                return await outcome(
                    web.chat_update(channel=channel, ts=message["ts"], text=message["text"], blocks=rest)
                )

            name = await name_of(user["id"], chat_id=channel, team_id=team) if name_of else user.get("name", "")
            listener.tapped(Tap("slack", action["action_id"], user["id"], name, True, tell, remove_buttons))

        self.client.action(re.compile(""), matchers=[is_ours])(tapped)

    async def _update(self, source: Any, message_id: str, text: str, blocks: list[Any]) -> Any:
        web = self._web(source.chat_id, source.scope_id)
        return await web.chat_update(channel=source.chat_id, ts=message_id, text=text, blocks=blocks)

    def _web(self, channel: str, team: str | None) -> Any:
        return private.find(self._adapter, "slack_client")(channel, team_id=team)
