"""What was said in a session, as the features see it."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["user", "assistant", "tool", "summary", "system"]


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: str  # JSON as the model wrote it, so perhaps not valid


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


def tokens(text: str) -> int:
    """An estimate: four characters a token, but CJK and other wide scripts cost about a token each."""
    extra_bytes = 0 if text.isascii() else len(text.encode("utf-8", "replace")) - len(text)
    return (len(text) + 3 + extra_bytes * 3 // 2) // 4


def clip(text: str, limit: int) -> str:
    """`text` in at most `limit` characters, ending in an ellipsis where it was cut."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
