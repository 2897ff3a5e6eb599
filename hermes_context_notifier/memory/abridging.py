"""Shortens a stretch for the extracting model. What users wrote themselves stays whole; replies share the rest."""

import re
from collections.abc import Sequence
from itertools import groupby

from ..base.quoting import GAP, excerpt
from ..base.text import Message, tokens
from .sentences import is_prose

LONGEST_MESSAGE = 16_000  # tokens; a longer one is a paste, and would not fit a small model
_PASTE, _LEAST_REPLY, _FRAME = 80, 50, 16  # tokens; the frame is the JSON around a message
_LOG_LINES = 12

_FENCED = re.compile(r"^[ \t]*(`{3,}+|~{3,}+)[^`\n]*\n.*?^[ \t]*\1", re.MULTILINE | re.DOTALL)
_ITEM = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)]) \S")
_TELLING = re.compile(r"\A(?:#|\d+[.)] )|\d")  # a title, a numbered step, or a line with a figure


def abridged(stretch: Sequence[Message], room: int) -> list[str]:
    """The text of each message, in about `room` tokens together unless the users' own words need more."""
    room -= _FRAME * len(stretch)
    if sum(tokens(message.text) for message in stretch) <= min(room, LONGEST_MESSAGE):
        return [message.text for message in stretch]
    texts = [_typed(m.text) if m.role == "user" else _FENCED.sub("[code]", m.text) for m in stretch]
    replies = sorted((tokens(texts[at]), at) for at, message in enumerate(stretch) if message.role != "user")
    room -= sum(map(tokens, texts)) - sum(size for size, _ in replies)
    for done, (size, at) in enumerate(replies):  # what a short reply leaves goes to the longer ones
        if size > (limit := max(_LEAST_REPLY, room // (len(replies) - done))):
            texts[at] = _outline(texts[at], limit)
        room -= tokens(texts[at])
    return texts


def _typed(text: str) -> str:
    """A user's message with its code and logs clipped, fenced or not."""
    kept = []
    for is_typed, group in groupby(_FENCED.sub(lambda block: excerpt(block[0], _PASTE), text).splitlines(), _is_typed):
        lines = list(group)
        kept += lines if is_typed or sum(map(bool, lines)) < _LOG_LINES else [excerpt("\n".join(lines), 2 * _PASTE)]
    return excerpt("\n".join(kept), LONGEST_MESSAGE)


def _is_typed(line: str) -> bool:
    return is_prose(line) or bool(_ITEM.match(line))


def _outline(reply: str, limit: int) -> str:
    """The reply's first and last lines, which answer and propose, then its telling lines, then any that fit."""
    lines = [line.strip() for line in reply.replace("**", "").splitlines() if line.strip()]
    if len(lines) < 4:
        return excerpt("\n".join(lines), limit)
    kept: dict[int, str] = {}
    room = limit
    for at in sorted(range(len(lines)), key=lambda at: (0 < at < len(lines) - 1, not _TELLING.search(lines[at]))):
        line = excerpt(lines[at], max(limit // (3 if at else 2), _LEAST_REPLY // 2))
        if (size := tokens(line) + 2) <= room:
            kept[at], room = line, room - size
    return "\n".join(kept[at] + ("" if at + 1 in (*kept, len(lines)) else GAP.rstrip()) for at in sorted(kept))
