"""The one way out to a chat. Nothing passes for a platform that is neither allowlisted nor opted in."""

import asyncio
import logging
import re
from collections.abc import Iterator
from pathlib import Path

from ..host.chat import Chat, Sent
from ..masking import mask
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
    return platform not in UNATTENDED and (settings.notices or traits_for(platform).allowlisted)


async def notify(chat: Chat, settings: Settings, text: str) -> bool:
    """A message that nobody asked for. Only a rate limit is waited out, since the next turn tries again."""
    return settings.notices and await _send(chat, settings, text, is_notice=True)


async def answer(chat: Chat, settings: Settings, text: str) -> bool:
    return await _send(chat, settings, text, is_notice=False)


async def attach(chat: Chat, settings: Settings, path: Path, name: str) -> bool:
    profile = traits_for(chat.platform)
    return (
        serves(chat.platform, settings)
        and (await chat.send_file(path, name, profile.metadata, as_reply=_replies(chat))).ok
    )


async def _send(chat: Chat, settings: Settings, text: str, *, is_notice: bool) -> bool:
    if not serves(chat.platform, settings):
        return False
    profile = traits_for(chat.platform)
    metadata = profile.metadata | (profile.silent_metadata if is_notice else {})
    # Split here, so that a retry repeats only the piece that failed.
    for piece in pieces(text, profile.max_length):
        for pause in (*_PAUSES, None):
            sent = await chat.send(piece.replace("\n", profile.line_break), metadata, as_reply=_replies(chat))
            if sent.ok:
                break
            if pause is None or not _worth_retrying(sent, is_notice):
                log.warning("A message to %s was not sent: %s", chat.platform, mask(sent.error).text[:200])
                return False
            await asyncio.sleep(min(sent.retry_after or pause, _LONGEST_PAUSE))
    return True


def _replies(chat: Chat) -> bool:
    reply = traits_for(chat.platform).reply
    return reply == "always" or (reply == "in_threads" and chat.in_thread)


def needs_mention(chat: Chat) -> bool:
    """Whether, by Hermes' default, a message here reaches the bot only if it mentions it."""
    mention = traits_for(chat.platform).mention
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
