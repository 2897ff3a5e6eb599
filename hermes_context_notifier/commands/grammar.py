"""Which messages are commands. A message is one only when all of it is."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

_PLAIN = ("undo", "status", "decisions", "export", "mute", "quiet", "unmute", "help", "auto on", "auto off")
_MENTION = r"(?:<@!?([\w.-]{1,64})(?:\|[^>\n]{0,80})?>|@(\+?[\w.-]{1,64}(?::[\w.-]{1,255})?))"
_LEADING_MENTION = re.compile(rf"{_MENTION}[\s:,]*")
_TRAILING_MENTION = re.compile(rf"(?<!\S){_MENTION}\W{{0,5}}$")
_QUOTED_LINES = re.compile(r"(?:\s*>[^\n]*)*+")
_SLASH = re.compile(r"[/!](carry|handoff)(?:@\w+)?(?![\w/.-])", re.IGNORECASE)
_TASK = re.compile(r"[*_`]{0,3}[ \t]*[:：]")
_REMEMBER = re.compile(r"\s+remember[ \t]*[:：]", re.IGNORECASE)
_FORGET = re.compile(r"forget [#d]?(\d{1,9})")
_LONGEST_WITHOUT_TEXT = 200


@dataclass(frozen=True)
class Command:
    verb: str  # "handoff", one of _PLAIN, "forget", "remember", or "unknown" after a slash
    text: str = ""  # the task, the note or the number
    mentions: tuple[str, ...] = ()  # whom the message addressed; it is ours only if that is the bot


def parse(message: str, words: Sequence[str] = ()) -> Command | None:
    trigger = _trigger(tuple(words))
    if not trigger.search(message):
        return None
    first, _, others = message.strip().partition("\n")
    if (
        others
        and len(message) < _LONGEST_WITHOUT_TEXT
        and {line.strip() for line in others.split("\n")} == {first.strip()}
    ):
        message = first  # adapters join messages that are sent in quick succession
    quoted = _QUOTED_LINES.match(message)
    text = _without_marks(message[quoted.end() if quoted else 0 :], keep="@</!")
    mentions = []
    while mention := _LEADING_MENTION.match(text):
        mentions.append(mention[1] or mention[2])
        text = _without_marks(text[mention.end() :], keep="@</!")
        if len(mentions) > 3:
            return None
    slash = _SLASH.match(text)
    text = text if slash else _without_marks(text, keep="/")
    word = slash or trigger.match(text)
    if not word or (not slash and word[0].lower() == "carry" and "carry" not in words):
        return None
    rest = text[word.end() :]
    for verb, pattern in (("handoff", _TASK), ("remember", _REMEMBER)):
        if (colon := pattern.match(rest)) and _without_marks(rest[colon.end() :]):
            return Command(verb, rest[colon.end() :].strip(), tuple(mentions))
    if len(rest) <= _LONGEST_WITHOUT_TEXT:
        if mention := _TRAILING_MENTION.search(rest):
            mentions.append((mention[1] or mention[2]).rstrip("."))
            rest = rest[: mention.start()]
        if command := _without_text(rest, tuple(mentions)):
            return command
    return Command("unknown", mentions=tuple(mentions)) if slash and text[0] == "/" else None


def _without_text(rest: str, mentions: tuple[str, ...]) -> Command | None:
    verb = " ".join(_without_marks(_without_marks(rest)[::-1])[::-1].lower().split())
    if not verb:
        return Command("handoff", mentions=mentions)
    if not rest[0].isspace() and rest[0] not in ",*":
        return None  # "handoffs", "handoff-status"
    if number := _FORGET.fullmatch(verb):
        return Command("forget", number[1], mentions)
    return Command(verb, mentions=mentions) if verb in _PLAIN else None


def _without_marks(text: str, keep: str = "") -> str:
    """`text` from its first letter or digit on."""
    for position, character in enumerate(text):
        if character in keep or (unicodedata.category(character)[0] in "LN"):
            return text[position:]
    return ""


@functools.lru_cache(maxsize=32)
def _trigger(words: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = sorted({"handoff", "carry", *words}, key=len, reverse=True)
    return re.compile("|".join(r"\s+".join(map(re.escape, word.split())) for word in longest_first), re.IGNORECASE)
