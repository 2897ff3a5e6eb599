"""Takes a stored message apart: what a person wrote, and what Hermes put around it."""

import itertools
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..transcript import ToolCall

_JSON = "\x00json:"
_SUMMARY_STARTS = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]")
_MERGED_START = "[PRIOR CONTEXT"
_MERGED_DIVIDER = "[END OF PRIOR CONTEXT — COMPACTION SUMMARY BELOW]"
_SUMMARY_END = "not the summary above ---"

_WRITTEN_BY_HERMES = (
    "[System: ",
    "[SYSTEM: ",
    "[IMPORTANT: Background process",
    "[IMPORTANT: MCP servers",
    "[IMPORTANT: Watch patterns",
    "[Background process ",
    "[ASYNC DELEGATION",
    "[Continuing toward ",
    "[Your active task list was preserved",
    "Continue from the compressed conversation context above.",
)
_SKILL = "[IMPORTANT: The user has invoked the "
_SKILL_INSTRUCTION = re.compile(r"(?:instruction alongside the skill invocation|\nUser instruction): ([^\n]*)")
_NOTES = re.compile(
    r"\[(?:System note: |Note: model was just switched|Triggering message id: ).{0,3000}?\](?:\n\n|\Z)", re.S
)
_REPLY = re.compile(r'\[Replying to[^:\n]{0,100}: "(.{0,3000}?)"\]\n\n', re.S)
_BACKFILL_END = "\n\n[New message]\n"
_THREAD_START, _THREAD_END = "[Thread context", "[End of thread context]"
_SPEAKER = re.compile(r"\[([^\]\n|]{1,100})(?:\|[^\]\n]{0,100})?\][ \n]")
_ATTACHED = re.compile(r"\n\n--- (?:Attached Context|Context Warnings) ---\n")


def text_of(content: Any) -> str:
    """A message's text, with a placeholder for each part that is not text."""
    if isinstance(content, bytes):
        content = content.decode("utf-8", "replace")
    if isinstance(content, str):
        if not content.startswith(_JSON):
            return content
        try:
            content = json.loads(content[len(_JSON) :])
        except (ValueError, RecursionError):
            return "[unreadable content]"
    if content is None:
        return ""
    text = "\n".join(_part(part) for part in content) if isinstance(content, list) else _part(content)
    return text.encode("utf-8", "replace").decode()  # JSON may hold lone surrogates


def _part(part: Any) -> str:
    if not isinstance(part, dict):
        return str(part)
    for key in ("text", "text_summary"):
        if isinstance(part.get(key), str):
            return str(part[key])
    kind = str(part.get("type", ""))
    return next((f"[{name}]" for name in ("image", "audio", "video", "file") if name in kind), "[attachment]")


def calls_of(stored: Any) -> list[tuple[str, ToolCall]]:
    """Each tool call with its id."""
    try:
        calls = json.loads(stored) if isinstance(stored, str) and stored else stored
    except (ValueError, RecursionError):
        return []
    found = []
    for call in calls if isinstance(calls, list) else []:
        function = call.get("function", call) if isinstance(call, dict) else None
        if isinstance(function, dict):
            arguments = function.get("arguments", "")
            text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
            found.append((str(call.get("id", "")), ToolCall(str(function.get("name", "")), text_of([text]))))
    return found


def last_turns_calls(messages: Sequence[Mapping[str, Any]]) -> list[ToolCall]:
    turn = list(itertools.takewhile(lambda message: message.get("role") != "user", reversed(messages)))
    return [call for message in reversed(turn) for _, call in calls_of(message.get("tool_calls"))]


def split_summary(text: str) -> tuple[str, str] | None:
    """If `text` has the form of a compaction's summary: the real message merged into it, and the summary."""
    if text.startswith(_MERGED_START) and _MERGED_DIVIDER in text:
        message, _, summary = text.rpartition(_MERGED_DIVIDER)
        return message.partition("\n")[2].strip(), summary.strip()
    if text.startswith(_SUMMARY_STARTS):
        summary, end, message = text.rpartition(_SUMMARY_END)
        return (message.strip(), summary + end) if end else ("", text)
    return None


class Words(NamedTuple):
    text: str  # empty when Hermes wrote all of it
    speaker: str = ""
    context: str = ""


def words_of(text: str, *, shared: bool) -> Words:
    """A user-role message without Hermes' wrapping. `shared` sessions name the speaker."""
    if text.startswith(_SKILL):
        instructions = _SKILL_INSTRUCTION.findall(text)
        return Words(instructions[-1] if instructions else "")
    context, speaker = [], ""
    while note := _NOTES.match(text):
        text = text[note.end() :]
    if reply := _REPLY.match(text):
        context.append(reply[1])
        text = text[reply.end() :]
    if note := _NOTES.match(text):
        text = text[note.end() :]
    if text.startswith("[") and _BACKFILL_END in text:
        backfill, _, text = text.partition(_BACKFILL_END)
        context.append(backfill)
    if shared and not text.startswith(_WRITTEN_BY_HERMES) and (named := _SPEAKER.match(text)):
        speaker, text = named[1], text[named.end() :]
    thread, text = split_thread_context(text)
    if text.startswith(_WRITTEN_BY_HERMES):
        return Words("")
    text, *attached = _ATTACHED.split(text, maxsplit=1)
    return Words(text, speaker, "\n".join(filter(None, [*context, thread, *attached])))


def split_thread_context(text: str) -> tuple[str, str]:
    """The thread history that Slack's adapter puts before a message, and the message."""
    if text.startswith(_THREAD_START) and _THREAD_END in text:
        history, _, message = text.rpartition(_THREAD_END)
        return history, message.lstrip("\n")
    return "", text
