"""What was said in a session, what a text costs in tokens, and text without the characters that a screen would obey."""

import re
import string
from dataclasses import dataclass
from typing import Literal

Role = Literal["user", "assistant", "tool", "summary", "system"]

_KINDS = {string.ascii_lowercase: "a", string.ascii_uppercase: "A", string.digits: "0", string.punctuation: "."}
_SHAPE = bytes(ord(next((kind for group, kind in _KINDS.items() if chr(byte) in group), " ")) for byte in range(256))

# Controls, halves of surrogate pairs, the byte order mark, and the marks that reverse a line's direction.
UNPRINTABLE = r"\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\u202a-\u202e\u2066-\u2069"
CONTROLS = re.compile(rf"[\t\n{UNPRINTABLE}]")
_OTHER_CONTROLS = re.compile(f"[{UNPRINTABLE}]")


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call that the model made."""

    name: str
    arguments: str  # JSON as the model wrote it, so perhaps not valid
    id: str = ""


@dataclass(frozen=True, slots=True)
class Message:
    """One message, once, with its secrets masked.

    A `summary` was written by a compaction. A `system` message has the user's role in Hermes but
    is nobody's words: a finished background job, a to-do list, the record that seeded a continuation.
    """

    id: int  # its row in Hermes' database; grows with time
    session_id: str
    role: Role
    text: str
    timestamp: float = 0.0
    speaker: str = ""  # in chats that several people share
    context: str = ""  # what a user's message quoted, or the thread history that came with it
    tool_name: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    dropped: bool = False  # compaction has taken it out of its session's prompt
    steered: bool = False  # a user's, but read off the end of a tool's result
    masked: int = 0  # how many secrets it held
    call_id: str = ""  # the call that a tool's message answers
    quoted: str = ""  # the part of `context` that is the message replied to
    in_thread: bool = False  # `context` is from its thread, and need not be what this message answers
    skills: tuple[str, ...] = ()  # that were loaded with it
    overheard: bool = False  # said in a group, and not to the agent
    is_seed: bool = False  # ours: the record that began a continuation, or what answered it


def tokens(text: str) -> int:
    """Estimate what `text` costs: a token for four characters of prose, and more for wide scripts, figures and ids."""
    data = text.encode("utf-8", "replace")
    shape = data.translate(_SHAPE)
    # A tokenizer starts a new token where the kind of character changes, and after three digits.
    breaks = sum(map(shape.count, (b"0a", b"0A", b"0.", b"0 ", b".a", b".A", b"aA", b"0000")))
    quarters = max(len(text), (len(text) + 13 * breaks + 2 * shape.count(b"..") + 1) // 2)
    return (quarters + 3 + (len(data) - len(text)) * 3 // 2) // 4


def prose_tokens(text: str) -> int:
    """Like `tokens`, but quick, and too low for figures and ids."""
    extra_bytes = 0 if text.isascii() else len(text.encode("utf-8", "replace")) - len(text)
    return (len(text) + 3 + extra_bytes * 3 // 2) // 4


def most_tokens(text: str) -> int:
    """Estimate what `text` costs with a wasteful tokenizer, which spends a token on each digit and wide byte."""
    data = text.encode("utf-8", "replace")
    return tokens(text) * 5 // 4 + (data.translate(_SHAPE).count(b"0") + len(data) - len(text)) * 2 // 3


def clip(text: str, limit: int) -> str:
    """`text` in at most `limit` characters, ending in an ellipsis where it was cut."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def printable(text: str) -> str:
    """`text` on one line, with a space in place of each run of controls and white space."""
    return " ".join(CONTROLS.sub(" ", text).split())


def printable_lines(text: str) -> str:
    """`text` without controls, but with its line feeds and tabs."""
    return _OTHER_CONTROLS.sub("", text)
