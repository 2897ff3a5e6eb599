"""Which messages are commands. A message is one only when all of it is."""

import functools
import re
import unicodedata
from collections.abc import Sequence

from .command import Command
from .table import COMMANDS

_MENTION = r"(?:<@!?([\w.-]{1,64})(?:\|[^>\n]{0,80})?>|@(\+?[\w.-]{1,64}(?::[\w.-]{1,255})?))"
_LEADING_MENTION = re.compile(rf"{_MENTION}[\s:,]*")
_TRAILING_MENTION = re.compile(rf"(?<!\S){_MENTION}\W{{0,5}}$")
_QUOTED_LINES = re.compile(r"(?:\s*>[^\n]*)*+")
_SLASH = re.compile(r"[/!](carry|handoff)(?:@\w+)?(?![\w/.-])", re.IGNORECASE)
_WITH_TEXT = re.compile(r"(?:[*_`]{0,3}|\s+(?P<verb>\w+))[ \t]*[:：]")
_WITH_NUMBER = re.compile(r"(?P<verb>.+) [#d]?(?P<number>\d{1,9})")
_LONGEST_WITHOUT_TEXT = 200


def parse(message: str, words: Sequence[str] = ()) -> Command | None:
    """The command that all of `message` is, if it is one. `words` are further words for "handoff"."""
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
    if (colon := _WITH_TEXT.match(rest)) and _without_marks(rest[colon.end() :]):
        verb = (colon["verb"] or "handoff").lower()
        if _takes(verb) == "text":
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
    if (numbered := _WITH_NUMBER.fullmatch(verb)) and _takes(numbered["verb"]) == "number":
        return Command(numbered["verb"], numbered["number"], mentions)
    return Command(verb, mentions=mentions) if _takes(verb) == "nothing" else None


def _takes(verb: str) -> str | None:
    return COMMANDS[verb].takes if verb in COMMANDS else None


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
