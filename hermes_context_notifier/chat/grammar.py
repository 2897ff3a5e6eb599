"""Which messages are commands. A message is one only when all of it is."""

import functools
import re
import unicodedata
from collections.abc import Sequence

from ..base.messages.languages import LANGUAGES, listed
from .commands import COMMANDS, Command

_MENTION = r"(?:<@!?([\w.-]{1,64})(?:\|[^>\n]{0,80})?>|@(\+?[\w.-]{1,64}(?::[\w.-]{1,255})?))"
_LEADING_MENTION = re.compile(rf"{_MENTION}[\s:,]*")
_TRAILING_MENTION = re.compile(rf"(?<!\S){_MENTION}\W{{0,5}}$")
_QUOTED_LINES = re.compile(r"(?:\s*>[^\n]*)*+")
_SLASH = re.compile(r"[/!](carry|handoff)(?:@\w+)?(?![\w/.-])", re.IGNORECASE)
_OTHER_COLON = r"[:()|]|//|-[()]|[a-z0-9_+-]{1,40}:(?!\S)"  # that of code, a smiley, an address or an emoji's name
_WITH_TEXT = re.compile(rf"(?:[*_`]{{0,3}}|\s+(?P<verb>\w+))[ \t]*:(?!{_OTHER_COLON})(?:[*_]{{1,3}}(?=\s))?")
_ONLY_NO = re.compile(r"\W*(?:no|nope|no\W+thank(?:s| you)|(?:no\W+)?(?:not now|not yet|later))\W*", re.IGNORECASE)
_WITH_NUMBER = re.compile(r"(?P<verb>.+) [#d]?(?P<number>\d{1,9})")
_LONGEST_WITHOUT_TEXT = 200
_REFUSING = re.compile(
    r"[👎❌❎✖✗✘🚫⛔🛑🙅✋]|~~|:(?:-1|x|thumbsdown|no_entry\w*|no_good|(?:wo)?man-gesturing-no|(?:octagonal|stop)_sign"
    r"|negative_squared_cross_mark|heavy_multiplication_x|(?:raised_)?hand):"
)
# By name, as Slack writes them, or as a smiley with a letter in it.
_SPELT_EMOJI = re.compile(r"(?<!\S)(?:(?::[a-z0-9_+-]{1,40}:){1,10}|[:;]-?(?:D{1,5}|[PpOo])(?!\S))")
# Character for character, so that a place in the result is the same place in the message.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: ord(" "), 0x2019: ord("'")}
_SPACED_LETTER = r"[^\W\u2e80-\ud7ff]"  # not Chinese, Japanese or Korean, where words run together

_HISTORY_HEADING = re.compile(
    r"^\[(?:Recent channel messages|Context around the replied-to|Messages prefixed with|(?:End of t|T)hread context)"
    r"[^\n]*\]$",
    re.MULTILINE,
)
_DISCORD_AUTHOR = re.compile(r"^(?:\[unverified\] )?\[[^\]\n]{1,100}\]\]? ", re.MULTILINE)  # also [Name [bot]]
_SLACK_AUTHOR = re.compile(r"^(?:\[assistant\] |[^:\n]{1,120}: )", re.MULTILINE)


def parse(message: str, words: Sequence[str] = ()) -> Command | None:
    """The command that all of `message` is, if it is one. `words` are further words for "handoff"."""
    typed, message = message, message.translate(_PLAIN)
    trigger = _trigger(tuple(words))
    if not trigger.search(message):
        return None
    courtesy_before, courtesy_after = _courtesies(tuple(words))
    first, _, others = message.strip().partition("\n")
    if (
        others
        and len(message) < _LONGEST_WITHOUT_TEXT
        and {line.strip() for line in others.split("\n")} == {first.strip()}
    ):
        message, typed = first, typed.strip()[: len(first)]  # adapters join messages that are sent in quick succession
    quoted = _QUOTED_LINES.match(message)
    unquoted = message[quoted.end() if quoted else 0 :]
    text = _without_marks(_SPELT_EMOJI.sub(lambda emoji: " " * len(emoji[0]), unquoted), keep="@</!")
    mentions = []
    is_bare = True
    for _ in range(8):
        if before := _LEADING_MENTION.match(text):
            mentions.append(before[1] or before[2])
        elif not trigger.match(text) and (before := courtesy_before.match(text)):
            is_bare = False
        else:
            break
        text = _without_marks(text[before.end() :], keep="@</!")
    slash = _SLASH.match(text)
    text = text if slash else _without_marks(text, keep="/")
    word = slash or trigger.match(text)
    if not word or (not slash and word[0].lower() == "carry" and "carry" not in words):
        return None
    rest = text[word.end() :]
    if (colon := _WITH_TEXT.match(rest)) and _without_marks(rest[colon.end() :]):
        verb = "handoff" if not colon["verb"] or courtesy_before.fullmatch(colon["verb"]) else colon["verb"].lower()
        if verb == "handoff" and not slash:  # after "handoff:", a refusal or one of our own words is no task
            if _ONLY_NO.fullmatch(rest, colon.end()):
                return None
            if command := _without_text(f" {rest[colon.end() :]}", tuple(mentions)):
                return command
        if _takes(verb) == "text":
            return Command(verb, typed[len(typed) - len(rest) + colon.end() :].strip(), tuple(mentions))
    if len(rest) <= _LONGEST_WITHOUT_TEXT and not _REFUSING.search(unquoted):
        rest = _without(courtesy_after, rest)
        if mention := _TRAILING_MENTION.search(rest):
            mentions.append((mention[1] or mention[2]).rstrip("."))
            rest = _without(courtesy_after, rest[: mention.start()])
        if command := _without_text(rest, tuple(mentions)):
            return command
    return Command("unknown", mentions=tuple(mentions)) if slash and is_bare and text[0] == "/" else None


def quoted_lines(message: str) -> str:
    """The quotation that `message` starts with, which `parse` passes over."""
    quoted = _QUOTED_LINES.match(message.translate(_PLAIN))
    return message[: quoted.end()] if quoted else ""


def without_commands(history: str, words: Sequence[str]) -> str:
    """The earlier messages that Discord or Slack put before a new one, without those that were commands to us.

    Any other text is returned as it is.
    """
    if not _HISTORY_HEADING.match(history) or not _trigger(tuple(words)).search(history.translate(_PLAIN)):
        return history
    author = _SLACK_AUTHOR if history.startswith("[Thread") else _DISCORD_AUTHOR
    starts = sorted({found.start() for each in (author, _HISTORY_HEADING) for found in each.finditer(history)})
    kept = ""
    for start, end in zip(starts, [*starts[1:], len(history)], strict=True):
        entry = history[start:end]
        name = None if _HISTORY_HEADING.match(entry) else author.match(entry)
        kept += "" if name and parse(entry[name.end() :], words) else entry
    return kept if _HISTORY_HEADING.sub("", kept).strip() else ""


def _without(ending: re.Pattern[str], text: str) -> str:
    while found := ending.search(text):
        text = text[: found.start()]
    return text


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
    return re.compile(_any_of(["handoff", "hand off", "hand-off", "carry", *words]), re.IGNORECASE)


@functools.lru_cache(maxsize=32)
def _courtesies(words: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Those at the start of a text and at its end: in English, and in each language whose own word is in `words`."""
    spoken = (each for each in LANGUAGES.values() if not each.words or set(listed(each.words)) & set(words))
    courtesy = f"(?:{_any_of([word for each in spoken for word in listed(each.courtesies)])})"
    apart = rf"(?:(?<!{_SPACED_LETTER})|(?![-./]?{_SPACED_LETTER}))"
    # At the end, what is searched follows the trigger word directly.
    opening = rf"(?:(?<=[\s,])|(?!{_SPACED_LETTER}))"
    return re.compile(courtesy + apart, re.IGNORECASE), re.compile(rf"{opening}{courtesy}[\W_]*$", re.IGNORECASE)


def _any_of(words: Sequence[str]) -> str:
    spellings = {unicodedata.normalize(form, word.translate(_PLAIN)) for word in words for form in ("NFC", "NFD")}
    return "|".join(r"\s+".join(map(re.escape, word.split())) for word in sorted(spellings, key=len, reverse=True))
