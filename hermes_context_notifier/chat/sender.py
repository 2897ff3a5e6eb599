"""The one way out to a chat. Nothing passes for a platform that is neither allowlisted nor opted in."""

import asyncio
import dataclasses
import functools
import logging
import re
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from ..base.messages import Phrase
from ..host.chat import Chat
from ..host.native import Button, Sent
from ..state.home import Home
from ..state.masking import mask
from ..state.platforms import traits_for
from ..state.settings import Settings
from .notices import Announcement
from .policy import Notice
from .presenters import announcement, for_chat

log = logging.getLogger(__name__)

# Nobody reads along on these, whatever the settings say.
UNATTENDED = frozenset({"cron", "subagent", "curator", "webhook", "msgraph_webhook", "api_server"})

_PAUSES = (1.0, 2.0, 4.0)
_LONGEST_PAUSE = 60.0
_RATE_LIMIT = re.compile(r"\b429\b|rate.?limit|too many requests|flood", re.IGNORECASE)
_URL_QUERY = re.compile(r"\?\w+=\S*")  # some adapters send their password in it
_MAY_HAVE_ARRIVED = re.compile(r"time.?out|timed out|^$", re.IGNORECASE)


def serves(platform: str, settings: Settings) -> bool:
    """Whether we may write on `platform` at all."""
    return platform not in UNATTENDED and (settings.notices or traits_for(platform).allowlisted)


class Sender:
    """Writes to one conversation, in its words and by its platform's rules. Each call says whether it arrived."""

    def __init__(self, home: Home, chat: Chat) -> None:
        self._chat, self._traits, self._settings = chat, traits_for(chat.platform), home.settings(chat.platform)
        self._as_reply = self._traits.reply == "always" or (self._traits.reply == "in_threads" and chat.in_thread)
        self.words = for_chat(home, chat.platform, "" if chat.is_direct else chat.sender)
        self.can_delete = self._traits.deletes
        self.has_buttons = self._settings.tidy and self._traits.buttons

    @property
    def replaces_by(self) -> Literal["deleting", "editing"] | None:
        """How a notice takes the place of the one before, if it does."""
        if self._settings.tidy and self.can_delete and self._chat.can_be_silent:
            return "deleting"
        return "editing" if self._settings.tidy and self._traits.edits else None

    def can_edit(self, sent_at: float) -> bool:
        """Whether a message that was sent then can still be edited."""
        minutes = self._traits.edit_minutes
        return self._traits.edits and (minutes is None or time.time() - sent_at < 60 * minutes)

    def shows_offer(self, notice: Notice) -> bool:
        """An offer stays on a notice that replaces the one that made it."""
        return notice.offer or (notice.was_offered and self.replaces_by is not None)

    def text_of(self, due: Announcement) -> str:
        """What this chat is told of `due`."""
        offer = Phrase("notice.offer_with_mention" if self._needs_mention else "notice.offer")
        if isinstance(due, Notice) and self.shows_offer(due):
            due = dataclasses.replace(due, offer=True, explains=True)
        return announcement(self.words, due, offer, says_how_to_mute=self._settings.tidy)

    async def announce(self, text: str, is_muted: Callable[[], Awaitable[bool]]) -> Sent:
        """Send what nobody asked for. Only a rate limit is waited out, since the next turn tries again."""
        is_silent = self._settings.tidy and self._chat.can_be_silent
        send = self._chat.send_silently if is_silent else self._chat.send

        async def unless_muted(*args: Any, **kwargs: Any) -> Sent:
            return Sent(False, "the chat was muted meanwhile") if await is_muted() else await send(*args, **kwargs)

        return await self._send(unless_muted, text, self._traits.silent_metadata, insists=False)

    async def answer(self, text: Phrase | str) -> bool:
        """Send a reply to something that the user did."""
        return (await self.reply(self.words.render(text))).ok

    async def reply(self, text: str) -> Sent:
        """Like `answer`, with the message's id unless it had to be split."""
        return await self._send(self._chat.send, text, {}, insists=True)

    async def edit(self, message_id: str, text: str) -> Sent:
        """Give a message of ours another text."""
        return await self._try("edited", lambda: self._chat.edit(message_id, self._on_the_wire(text)))

    async def delete(self, message_id: str) -> bool:
        """Delete a message of ours."""
        return (await self._try("deleted", lambda: self._chat.delete(message_id))).ok

    async def add_buttons(self, message_id: str, text: str, buttons: Sequence[Button]) -> None:
        """Put buttons under our message `text`. If that fails, the words in it still say what to write."""
        await self._try("given buttons", lambda: self._chat.add_buttons(message_id, self._on_the_wire(text), buttons))

    async def attach(self, path: Path, name: str) -> bool:
        """Send a file."""
        chat, metadata = self._chat, self._traits.metadata
        return (
            serves(chat.platform, self._settings)
            and (await chat.send_file(path, name, metadata, as_reply=self._as_reply)).ok
        )

    async def _send(
        self, send: Callable[..., Awaitable[Sent]], text: str, extra: Mapping[str, bool], *, insists: bool
    ) -> Sent:
        metadata, sent = {**self._traits.metadata, **extra}, Sent(True)
        parts = list(pieces(text, self._traits.max_length))  # split here, so that a retry repeats only one piece
        for part in parts:
            call = functools.partial(send, self._on_the_wire(part), metadata, as_reply=self._as_reply)
            if not (sent := await self._try("sent", call, insists=insists)).ok:
                break
        return sent if len(parts) == 1 else sent._replace(message_id="")

    async def _try(self, done: str, call: Callable[[], Awaitable[Sent]], *, insists: bool = False) -> Sent:
        """Wait a rate limit out. With `insists`, also repeat what has certainly failed."""
        if not serves(self._chat.platform, self._settings):
            return Sent(False, "the platform is not served")
        pauses = iter(_PAUSES)
        while not (sent := await call()).ok:
            pause = next(pauses, None)
            if pause is None or not (_is_rate_limit(sent) or (insists and not is_temporary(sent))):
                error = mask(_URL_QUERY.sub("", sent.error)).text[:200]
                log.warning("A message to %s was not %s: %s", self._chat.platform, done, error)
                break
            await asyncio.sleep(min(sent.retry_after or pause, _LONGEST_PAUSE))
        return sent

    def _on_the_wire(self, text: str) -> str:
        return text.replace("\n", self._traits.line_break)

    @property
    def _needs_mention(self) -> bool:
        """Whether, by Hermes' default, a message here reaches the bot only if it mentions it."""
        mention, chat = self._traits.mention, self._chat
        return not chat.is_direct and (mention == "in_groups" or (mention == "outside_threads" and not chat.in_thread))


def is_temporary(failure: Sent) -> bool:
    """Whether a failure is no refusal: a rate limit, or a timeout after which the call may have arrived."""
    return _is_rate_limit(failure) or bool(_MAY_HAVE_ARRIVED.search(failure.error))


def _is_rate_limit(failure: Sent) -> bool:
    return bool(failure.retry_after or _RATE_LIMIT.search(failure.error))


def pieces(text: str, limit: int) -> Iterator[str]:
    """Whole lines, since quoting spans one, and never a blank message."""
    piece = ""
    for line in text.split("\n"):
        if piece and len(f"{piece}\n{line}".encode("utf-16-le", "replace")) // 2 > limit:
            if piece.strip():
                yield piece
            piece = ""
        piece = f"{piece}\n{line}" if piece else line
    if piece.strip():
        yield piece
