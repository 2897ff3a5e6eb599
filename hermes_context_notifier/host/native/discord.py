"""Discord, through discord.py."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import discord

from .. import private
from . import Button, Messages, Sent, Tap, TapListener, outcome


class DiscordMessages(Messages):
    @property
    def client(self) -> Any:
        return self._native("client")

    @property
    def can_be_silent(self) -> bool:
        return private.find(self._adapter, "outside_history") is not None

    async def send_silently(self, source: Any, text: str, routing: Mapping[str, Any]) -> Any:
        message = await self._channel(source).send(
            self._adapter.format_message(text), silent=True, allowed_mentions=discord.AllowedMentions.none()
        )
        # Or the adapter's history backfill would stop at our message.
        if inspect.isawaitable(marking := private.find(self._adapter, "outside_history").mark_many([str(message.id)])):
            await marking
        return Sent(True, message_id=str(message.id))

    async def edit(self, source: Any, message_id: str, text: str) -> Any:
        return await self._message(source, message_id).edit(content=self._adapter.format_message(text), view=None)

    async def delete(self, source: Any, message_id: str) -> Any:
        return await self._message(source, message_id).delete()

    async def add_buttons(self, source: Any, message_id: str, text: str, buttons: Sequence[Button]) -> Any:
        view = discord.ui.View(timeout=None)
        for button in buttons:
            view.add_item(discord.ui.Button(label=button.label, custom_id=button.id))
        view.stop()  # or discord.py would keep it, and take its taps until a restart
        return await self._message(source, message_id).edit(view=view)

    async def is_closed_thread(self, source: Any) -> bool:
        return bool((await self._fetched(source.chat_id)).type == discord.ChannelType.private_thread)

    async def open_thread(self, source: Any, name: str) -> dict[str, Any] | None:
        channel = await self._fetched(source.parent_chat_id if source.thread_id else source.chat_id)
        if not isinstance(channel, discord.TextChannel):
            return None
        # The adapter's own call makes a private thread, which only the bot is in.
        thread = str((await channel.create_thread(name=name, type=discord.ChannelType.public_thread)).id)
        if (joined := private.find(self._adapter, "discord_threads")) is not None:
            joined.mark(thread)
        return {"chat_id": thread, "thread_id": thread, "chat_type": "thread", "parent_chat_id": str(channel.id)}

    async def _fetched(self, channel_id: str) -> Any:
        return self.client.get_channel(int(channel_id)) or await self.client.fetch_channel(int(channel_id))

    def listen(self, listener: TapListener) -> None:
        async def tapped(interaction: Any) -> None:
            button_id = str((interaction.data or {}).get("custom_id", ""))
            if not listener.owns(button_id):
                return
            await outcome(interaction.response.defer())  # Discord waits only three seconds

            async def tell(text: str) -> Sent:
                return await outcome(interaction.followup.send(text, ephemeral=True)) if text else Sent(True)

            admits = private.find(self._adapter, "discord_admits")
            is_admitted = bool(admits and admits(interaction)[0])
            listener.tapped(
                Tap(
                    "discord",
                    button_id,
                    str(interaction.user.id),
                    interaction.user.display_name,
                    is_admitted,
                    tell,
                    remove_buttons=lambda: outcome(interaction.message.edit(view=None)),
                    has_role=is_admitted and bool(private.find(self._adapter, "discord_roles")),
                )
            )

        self.client.add_listener(tapped, "on_interaction")

    def _channel(self, source: Any) -> Any:
        return self.client.get_partial_messageable(int(source.thread_id or source.chat_id))

    def _message(self, source: Any, message_id: str) -> Any:
        return self._channel(source).get_partial_message(int(message_id))
