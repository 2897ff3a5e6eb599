"""Shows people's words and tools' text to a model so that they cannot pass for the text around them.

Every line of a message starts with `>`, every line of a tool's text with `|`, and no line of ours with either.
"""

import re

from .text import clip, printable, tokens

GAP = " […] "

_OUR_TAG = re.compile(r"<(?=[\s/]{0,8}handoff_record)", re.IGNORECASE)
_BACKTICKS = re.compile("`+")
_NOT_IN_A_NAME = str.maketrans("[],<>", "()   ")


def quote(text: str) -> str:
    """`text` as a block quotation, whichever of Unicode's line breaks it uses."""
    return "> " + _OUR_TAG.sub("‹", "\n> ".join(text.splitlines()))


def quote_tool(text: str) -> str:
    """A tool's `text` as a block that cannot be taken for a quoted message."""
    return "| " + _OUR_TAG.sub("‹", "\n| ".join(text.splitlines()))


def code(text: str, limit: int = 200) -> str:
    """At most `limit` characters of a tool's `text` on one line, between backticks that it cannot close."""
    text = one_line(clip(printable(" ⏎ ".join(text[: 4 * limit].strip().splitlines())), limit))
    fence = "`" * (1 + max(map(len, _BACKTICKS.findall(text)), default=0))
    return f"`{text}`" if text and fence == "`" else f"{fence} {text} {fence}"


def one_line(text: str) -> str:
    """`text` with spaces for its line breaks."""
    return _OUR_TAG.sub("‹", " ".join(text.splitlines()))


def name(text: str) -> str:
    """A speaker's or a tool's name, fit to stand in a bracketed heading."""
    return text and clip(" ".join(text[:200].translate(_NOT_IN_A_NAME).split()), 40)


def cost(block: str) -> int:
    """The tokens that `block` and a line break add to a text. Costs never sum to less than the whole."""
    return tokens(block + "\n ")


def excerpt(text: str, limit: int) -> str:
    """The start and end of `text`, in at most `limit` tokens once quoted. A paste's point is at one or the other."""
    if len(text) <= 4 * limit and cost(quote(text)) <= limit:
        return text
    keep = min(4 * limit, len(text) - 1)
    while keep > 0:
        head = keep * 2 // 3
        short = text[:head].rstrip() + GAP + text[len(text) - (keep - head) :].lstrip()
        size = cost(quote(short))
        if size <= limit:
            return short
        keep = min(keep - 4, keep * limit // size)
    return ""
