"""Telegram, through python-telegram-bot."""

from collections.abc import Sequence
from typing import Any

from telegram import InlineKeyboardButton, InlineKeyboardMarkup, Message
from telegram.ext import ApplicationHandlerStop, CallbackQueryHandler

from .. import private
from . import Button, Messages, Tap, TapListener, outcome

_BEFORE_HERMES = -40  # a handler group; in Hermes' own, its catch-all would take the tap


class TelegramMessages(Messages):
    @property
    def client(self) -> Any:
        return self._native("app")

    @property
    def account(self) -> str:
        return str(self.client.bot.token).partition(":")[0]  # the bot's public id

    @property
    def can_be_silent(self) -> bool:
        return bool(private.find(self._adapter, "notification_mode", "important") == "important")

    async def delete(self, source: Any, message_id: str) -> Any:
        return await self.client.bot.delete_message(source.chat_id, int(message_id))  # the adapter hides why it fails

    async def add_buttons(self, source: Any, message_id: str, text: str, buttons: Sequence[Button]) -> Any:
        row = InlineKeyboardMarkup.from_row([InlineKeyboardButton(b.label, callback_data=b.id) for b in buttons])
        return await self.client.bot.edit_message_reply_markup(source.chat_id, int(message_id), reply_markup=row)

    def listen(self, listener: TapListener) -> None:
        async def tapped(update: Any, _: Any) -> None:
            query = update.callback_query
            listener.tapped(
                Tap(
                    "telegram",
                    query.data,
                    str(query.from_user.id),
                    query.from_user.full_name,
                    self._admits(query),
                    tell=lambda text: outcome(query.answer(text[:200] or None)),
                    remove_buttons=lambda: outcome(query.edit_message_reply_markup(None)),
                )
            )
            raise ApplicationHandlerStop

        handler = CallbackQueryHandler(tapped, pattern=lambda data: listener.owns(str(data)))
        self.client.add_handler(handler, _BEFORE_HERMES)

    def _admits(self, query: Any) -> bool:
        admits, under = private.find(self._adapter, "telegram_admits"), query.message
        if not admits or not under:
            return False
        topic = {name: getattr(under, name, None) for name in ("message_thread_id", "is_topic_message")}
        return bool(admits(Message(under.message_id, under.date, under.chat, query.from_user, **topic)))
