"""Reads through the escapes in tool text, and leads back from what is found there to the original.

Escapes are decoded where they stand, at any depth, without parsing. So JSON may be nested in a string, cut short or
wrapped in other text. A span never splits an escape.
"""

import bisect
import functools
import itertools
import re

Span = tuple[int, int]

_COLOUR = r"\[[0-9;]{0,20}[mK]"
_INVISIBLE = "\x1b\u200b\u2060\ufeff"
_ESCAPE = re.compile(
    rf"""(\\\\*+(?:(?:u001[bB]|x1b){_COLOUR}|u[0-9a-fA-F]{{4}}|[nrtbf"'/])?|\x1b{_COLOUR}|\u200b|\u2060|\ufeff)"""
)
_CHARACTERS = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "'": "'", "/": "/"}


def decode(text: str) -> str:
    """Return `text` with its escapes decoded, and without terminal colours and zero-width characters."""
    if "\\" not in text and not any(map(text.__contains__, _INVISIBLE)):
        return text
    parts = _ESCAPE.split(text)
    parts[1::2] = map(_character, parts[1::2])
    return "".join(parts)


def original_spans(text: str, spans: list[Span]) -> list[Span]:
    """Return where the `spans` of `decode(text)` are in `text`."""
    parts = _ESCAPE.split(text)
    original = [0, *itertools.accumulate(map(len, parts))]
    parts[1::2] = map(_character, parts[1::2])
    decoded = [0, *itertools.accumulate(map(len, parts))]

    def locate(position: int) -> Span:
        part = bisect.bisect_right(decoded, position) - 1
        start = original[part] + position - decoded[part]
        return start, original[part + 1] if part % 2 else start + 1

    return [(locate(start)[0], locate(end - 1)[1]) for start, end in spans]


@functools.lru_cache(4096)
def _character(escape: str) -> str:
    code = escape.lstrip("\\")
    if code == escape or "[" in code:
        return ""
    if code.startswith("u"):
        return chr(int(code[1:], 16)).strip(_INVISIBLE)
    return _CHARACTERS.get(code, "\\")
