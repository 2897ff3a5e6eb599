"""Decodes the JSON of Hermes' tools, however it was wrapped, cut short or replaced, into masked text."""

import contextlib
import json
import re
from typing import Any

from ..masking import mask
from ..text.printable import printable_lines

_KEPT = 60_000  # characters at each end of a longer string
_MARGIN = 10_000  # masked too, so that no secret is cut in half

_WRAPPED = re.compile(r"\A<untrusted_tool_result[^\n]*\n[^\n]*\n\n|\n</untrusted_tool_result>.*", re.S)
_SPILLED = re.compile(r"\A<persisted-output>\n.*?\nPreview \(first \d+ chars\):\n|\n</persisted-output>.*", re.S)
_SAVED = re.compile(r"Full (?:output|text) saved to: ([^\s\\\"]+)|\"full_output_path\": \"([^\"]+)")
_STEER = "\n\n[OUT-OF-BAND USER MESSAGE"
_PRUNED = re.compile(
    r"\[(?:Old tool output cleared|Duplicate tool output)|\[\w+\] [^\n]*(?:chars|lines|matches)[^\n]*\Z"
)
_PRUNED_EXIT = re.compile(r"\[terminal\] ran `.*` -> exit (-?\d+)", re.S)
_FIELD = re.compile(r'(?<!\\)"(\w{1,40})"\s*:\s*(?:"((?:[^"\\]++|\\u[0-9a-fA-F]{4}|\\[^u])*+)|(-?\d{1,9}|true|false))')
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_HERMES_MARKER = re.compile(r"\[(?=/?OUT-OF-BAND)", re.IGNORECASE)  # Hermes tells its model that this is the user
_GUTTER = re.compile(r"\n *(\d+)[|\t→]")


def fields_of(text: str) -> dict[str, Any]:
    """The JSON object that `text` starts with. Of a broken one, the strings and numbers that can still be read."""
    text = text.lstrip()
    if not text.startswith("{"):
        return {}
    with contextlib.suppress(ValueError, RecursionError):
        return dict(json.JSONDecoder(strict=False).raw_decode(text)[0])
    fields: dict[str, Any] = {}
    for name, string, other in _FIELD.findall(text):
        with contextlib.suppress(ValueError):
            fields.setdefault(name, json.loads(other or f'"{string}"', strict=False))
    return fields


def result_of(text: str) -> dict[str, Any]:
    """A tool's result as fields. One that is not JSON becomes `output`; one that compaction pruned has none."""
    if text.startswith("<untrusted_tool_result"):
        text = _WRAPPED.sub("", text)
    if text.startswith("<persisted-output>"):
        text = _SPILLED.sub("", text)
    if pruned := _PRUNED_EXIT.match(text):
        return {"exit_code": int(pruned[1][:9])}
    if _PRUNED.match(text):
        return {}
    if text.startswith(("Error executing tool", "[Tool execution ")):
        return {"error": text}
    return fields_of(text) or {"output": text.partition(_STEER)[0]}


def saved_to(text: str) -> list[str]:
    """The files in which Hermes put a result that was too long."""
    return [first or second for first, second in _SAVED.findall(text)]


def clean(value: object) -> str:
    """A decoded field as text that is masked, printable and of bounded length."""
    if value is None or isinstance(value, bool):
        return ""
    if isinstance(value, list):
        return "\n".join(map(clean, value[:1000]))
    if isinstance(value, dict):
        return mask(", ".join(f"{clean(key)}: {clean(item)}" for key, item in value.items())).text
    text = str(value)
    if len(text) > 2 * (_KEPT + _MARGIN):
        head, tail = clean(text[: _KEPT + _MARGIN]), clean(text[-_KEPT - _MARGIN :])
        return f"{head[:-_MARGIN]}\n[…]\n{tail[_MARGIN:]}"
    text = printable_lines(_COLOURS.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))
    return _HERMES_MARKER.sub("(", mask(text).text)


def clean_numbered(value: object) -> str:
    """Like `clean`, for lines of a file with their numbers, which would hide from masking where a line starts."""
    if not isinstance(value, str):
        return ""
    first, *rest = _GUTTER.split(f"\n{value}")
    numbers, lines = rest[::2], rest[1::2]
    bare = "\n".join([first, *lines])[1:]
    if (cleaned := clean(bare)) != bare:
        return cleaned
    return "\n".join([first, *map(": ".join, zip(numbers, lines, strict=True))])[1:]
