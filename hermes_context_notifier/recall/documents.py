"""What the index holds of a message: one readable text for each source that has a part in it."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..text.transcript import Message

TOOL_NAME = "recall_history"

# A source is a message's role, or one of these.
CALL, OVERHEARD, QUOTATION = "call", "overheard", "quotation"

_JSON_START = re.compile(r'^[{\[](?=\s*["{])', re.MULTILINE)
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4})+|\\[nrt\\"/]')
_DECODER = json.JSONDecoder(object_pairs_hook=tuple, parse_float=str, parse_int=str, strict=False)  # loses nothing
_LONGEST_WRAPPER = 1000  # newer hosts put a warning before a page's text


class Document(NamedTuple):
    session_id: str
    message_id: int
    source: str
    name: str  # the speaker's or the tool's
    timestamp: float
    text: str
    dropped: bool  # compaction has taken it out of the prompt


def documents_of(message: Message) -> list[Document]:
    """The searchable parts of `message`."""
    # Recall's own questions and answers would come back as the best match for the next search.
    if message.role == "summary" or message.is_seed or message.tool_name == TOOL_NAME:
        return []
    calls = [call for call in message.tool_calls if call.name != TOOL_NAME]
    if message.role == "tool":
        parts = [("tool", message.tool_name, _readable(message.text).strip("\n") or "(no output)")]
    else:
        source = OVERHEARD if message.overheard else message.role
        parts = [(QUOTATION, "", message.context), (source, message.speaker, message.text)]
    if calls:
        text = "\n\n".join(f"(called {call.name}) {_readable(call.arguments)}" for call in calls)
        parts.append((CALL, " ".join(dict.fromkeys(call.name for call in calls)), text))
    session_id, timestamp = message.session_id, message.timestamp or 0.0
    return [
        Document(session_id, message.id, source, _storable(name), timestamp, _storable(text), message.dropped)
        for source, name, text in parts
        if text and not text.isspace()
    ]


def _readable(text: str) -> str:
    """`text` with the JSON that it is, or wraps, as lines of `name: value`."""
    start = _JSON_START.search(text, 0, _LONGEST_WRAPPER)
    if not start or (start.start() and not text.startswith("<")):
        return text
    try:
        value, end = _DECODER.raw_decode(text, start.start())
        return text[: start.start()] + "\n".join(_lines(value, "")) + text[end:]
    except (ValueError, RecursionError):  # cut short, by Hermes or by the model
        return _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text)


def _lines(value: object, label: str) -> Iterator[str]:
    if value and isinstance(value, tuple | list):
        if label:
            yield label
        indent = " " * (len(label) - len(label.lstrip()) + 2) if label else ""
        named = [(f"{name}:", item) for name, item in value] if isinstance(value, tuple) else [("-", v) for v in value]
        for name, item in named:
            yield from _lines(item, indent + name)
    else:
        text = value if isinstance(value, str) else "{}" if value == () else json.dumps(value)
        yield label + ("\n" if "\n" in text else " ") + text


def _storable(text: str) -> str:
    return text if text.isascii() else text.encode("utf-8", "replace").decode()  # SQLite refuses half a surrogate pair
