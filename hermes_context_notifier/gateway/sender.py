"""The one way out to a chat. Nothing passes for a platform that is neither allowlisted nor opted in."""

import asyncio
import logging
import re
from collections.abc import Iterator
from pathlib import Path

from ..home import Home
from ..host.chat import Chat, Sent
from ..masking import mask
from ..messages import Phrase
from ..notices.tracking import Announcement
from ..presenters.notices import announcement
from ..presenters.words import for_chat
from ..settings.configuration import Settings
from ..settings.platforms import traits_for

log = logging.getLogger(__name__)

# Nobody reads along on these, whatever the settings say.
UNATTENDED = frozenset({"cron", "subagent", "curator", "webhook", "msgraph_webhook", "api_server"})

_PAUSES = (1.0, 2.0, 4.0)
_LONGEST_PAUSE = 60.0
_RATE_LIMIT = re.compile(r"\b429\b|rate.?limit|too many requests|flood", re.IGNORECASE)
_MAY_HAVE_ARRIVED = re.compile(r"time.?out|timed out|^$", re.IGNORECASE)


def serves(platform: str, settings: Settings) -> bool:
    """Whether we may write on `platform` at all."""
    return platform not in UNATTENDED and (settings.notices or traits_for(platform).allowlisted)


class Sender:
    """Writes to one conversation, in its words and by its platform's rules. Each method returns whether it arrived."""

    def __init__(self, home: Home, chat: Chat) -> None:
        self._chat, self._traits, self._settings = chat, traits_for(chat.platform), home.settings(chat.platform)
        self._as_reply = self._traits.reply == "always" or (self._traits.reply == "in_threads" and chat.in_thread)
        self.words = for_chat(home, chat.platform, "" if chat.is_direct else chat.sender)

    async def announce(self, due: Announcement) -> bool:
        """Send what nobody asked for. Only a rate limit is waited out, since the next turn tries again."""
        offer = Phrase("notice.offer_with_mention" if self._needs_mention else "notice.offer")
        return self._settings.notices and await self._send(announcement(self.words, due, offer), is_notice=True)

    async def answer(self, text: Phrase | str) -> bool:
        """Send a reply to something that the user did."""
        return await self._send(self.words.render(text), is_notice=False)

    async def attach(self, path: Path, name: str) -> bool:
        """Send a file."""
        chat, metadata = self._chat, self._traits.metadata
        return (
            serves(chat.platform, self._settings)
            and (await chat.send_file(path, name, metadata, as_reply=self._as_reply)).ok
        )

    async def _send(self, text: str, *, is_notice: bool) -> bool:
        chat, traits = self._chat, self._traits
        if not serves(chat.platform, self._settings):
            return False
        metadata = traits.metadata | (traits.silent_metadata if is_notice else {})
        # Split here, so that a retry repeats only the piece that failed.
        for piece in pieces(text, traits.max_length):
            for pause in (*_PAUSES, None):
                sent = await chat.send(piece.replace("\n", traits.line_break), metadata, as_reply=self._as_reply)
                if sent.ok:
                    break
                if pause is None or not _worth_retrying(sent, is_notice):
                    log.warning("A message to %s was not sent: %s", chat.platform, mask(sent.error).text[:200])
                    return False
                await asyncio.sleep(min(sent.retry_after or pause, _LONGEST_PAUSE))
        return True

    @property
    def _needs_mention(self) -> bool:
        """Whether, by Hermes' default, a message here reaches the bot only if it mentions it."""
        mention, chat = self._traits.mention, self._chat
        return not chat.is_direct and (mention == "in_groups" or (mention == "outside_threads" and not chat.in_thread))


def _worth_retrying(sent: Sent, is_notice: bool) -> bool:
    if sent.retry_after or _RATE_LIMIT.search(sent.error):
        return True
    return not is_notice and not _MAY_HAVE_ARRIVED.search(sent.error)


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
