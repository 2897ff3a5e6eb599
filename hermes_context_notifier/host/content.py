"""Takes a stored message apart: what a person wrote, and what Hermes put around it."""

import contextlib
import itertools
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..base.text import ToolCall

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
    "[Cron delivery: ",
    "[Planning state preserved",
    "You've reached the maximum number of tool-calling iterations",
    "[Continuing toward ",
    "[Goal set] Continue with the goal",
    "[The work looks complete, but the task is still open]",
    "[/loop wakeup #",
    "[Heartbeat — recurring instruction",
    "[STILL IN PROGRESS — ",  # a request that is stored already, restated after a compaction
    "[Your active task list was preserved",
    "Continue from the compressed conversation context above.",
)
_PROCESS_BATCH = re.compile(r"\[IMPORTANT: \d+ background processes completed")
_TODO_SNAPSHOT = "\n\n[Your active task list was preserved across context compression]\n"
_SKILL_NAME = re.compile(r'\[IMPORTANT: The (?:user has invoked the )?"([^"\n]{1,200})" skill(?:, | is auto-loaded)')
_BUNDLED_SKILLS = re.compile(r"^Skills loaded: (.*)", re.MULTILINE)
# The user's messages are carried from their own rows, and the rest is advice about a session that has ended.
_SUMMARY_EXTRAS = re.compile(
    r"^## (?:User Messages \(verbatim|Context Recovery).*?(?=^## |\Z)|--- END OF CONTEXT SUMMARY.*", re.M | re.S
)
_SKILL = "[IMPORTANT: The user has invoked the "
_SKILL_INSTRUCTION, _BUNDLE_INSTRUCTION = "instruction alongside the skill invocation: ", "\nUser instruction: "
_AFTER_INSTRUCTION = re.compile(r"\n\n\[(?:Runtime note:|Loaded as part of the )")
_AUTO_SKILL = re.compile(r'\[IMPORTANT: The "[^"\n]{0,200}" skill is auto-loaded\.')
_SKILL_FOOTER = "\n[Skill directory: "
_SKILL_NOTES = re.compile(r"(?:\[Skill |\[This skill has |Load any of these with ).*?(?:\n\n|\Z)", re.S)
_IMAGE = re.compile(r"\[The user sent an image.*?image_url: [^\n]*\](?:\n\n|\Z)", re.S)
_ATTACHMENT = re.compile(r"^\[(?:image|audio|video|file|attachment|Image attached[^\n]*)\]$", re.MULTILINE)
_LINK_PREVIEW = re.compile(r"(?:\A|\n\n)📎 ")
_STEER_START, _STEER_END = "[OUT-OF-BAND USER MESSAGE", "\n[/OUT-OF-BAND USER MESSAGE]"
_NO_ANSWER = ("[", "The user did not provide a response")
_NOTES = re.compile(
    r"\[(?:System note: |Note: model was just switched|Triggering message id: ).{0,3000}?\](?:\n\n|\Z)", re.S
)
_REPLY = re.compile(
    r'\[Replying to(?: an earlier scheduled cron delivery[^"\n]{0,300}|[^:\n]{0,100}): "(.*?)"\]\n\n', re.S
)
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


def calls_of(stored: Any) -> list[ToolCall]:
    """The tool calls of a stored message."""
    try:
        calls = json.loads(stored) if isinstance(stored, str) and stored else stored
    except (ValueError, RecursionError):
        return []
    found = []
    for call in calls if isinstance(calls, list) else []:
        function = call.get("function", call) if isinstance(call, dict) else None
        if isinstance(function, dict):
            name, arguments = _behind_bridge(str(function.get("name", "")), function.get("arguments", ""))
            text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
            found.append(ToolCall(name, text_of([text]), str(call.get("id", ""))))
    return found


def _behind_bridge(name: str, arguments: Any) -> tuple[str, Any]:
    """Newer hosts have the model call a plugin's tool through one of their own."""
    if name == "tool_call":
        with contextlib.suppress(ValueError, RecursionError, LookupError, TypeError, AttributeError):
            bridged = json.loads(arguments) if isinstance(arguments, str) else arguments
            (call,) = bridged.get("calls", [bridged])
            return str(call["name"]), call["arguments"]
    return name, arguments


def last_turns_calls(messages: Sequence[Mapping[str, Any]]) -> list[ToolCall]:
    """The tool calls made since the user last spoke."""
    turn = list(itertools.takewhile(lambda message: message.get("role") != "user", reversed(messages)))
    return [call for message in reversed(turn) for call in calls_of(message.get("tool_calls"))]


def split_summary(text: str) -> tuple[str, str] | None:
    """If `text` has the form of a compaction's summary: the real message merged into it, and the summary."""
    if text.startswith(_MERGED_START) and _MERGED_DIVIDER in text:
        message, _, summary = text.rpartition(_MERGED_DIVIDER)
        return without_todos(message.partition("\n")[2]).strip(), summary.strip()
    if text.startswith(_SUMMARY_STARTS):
        summary, end, message = text.rpartition(_SUMMARY_END)
        return (message.strip(), summary + end) if end else ("", text)
    return None


def is_whole_summary(text: str) -> bool:
    """Whether `text` has both the opening and the closing words that Hermes gives a summary."""
    return _SUMMARY_END in text and split_summary(text) is not None


def summary_body(summary: str) -> str:
    """What a compaction's model wrote, without Hermes' instructions around it."""
    if summary.startswith(_SUMMARY_STARTS):
        summary = summary.partition("\n" if summary.startswith(_SUMMARY_STARTS[0]) else ":")[2]
    return _SUMMARY_EXTRAS.sub("", summary).strip()


def without_todos(text: str) -> str:
    """`text` without the to-do list that a newer host's compaction appends to the user's last message."""
    return text.partition(_TODO_SNAPSHOT)[0]


class Words(NamedTuple):
    """What a person wrote. The fields are those of `Message`."""

    text: str  # empty when Hermes wrote all of it
    speaker: str = ""
    context: str = ""
    quoted: str = ""
    skills: tuple[str, ...] = ()


def words_of(text: str, *, shared: bool) -> Words:
    """A user-role message without Hermes' wrapping. `shared` sessions name the speaker."""
    if text.startswith(_STEER_START) and text.endswith(_STEER_END):
        text = _inside_steer(text)
    if text.startswith(_SKILL):
        return Words(_instruction(text), skills=_skills(text))
    context, speaker = [], ""
    text = _split_off(_NOTES, text)[1]
    if reply := _REPLY.match(text):
        context.append(reply[1])
        text = text[reply.end() :]
    images, text = _split_off(_IMAGE, _split_off(_NOTES, text)[1])
    # A report quotes a tool's output, which must not be searched for where a person's words begin.
    is_report = _is_hermes(report_in(text)) and not text.lower().startswith("[system: ")
    if text.startswith("[") and _BACKFILL_END in text and not is_report:
        backfill, _, text = text.partition(_BACKFILL_END)
        context.append(backfill)
    earlier, text = split_thread_context(text)
    if shared and not _is_hermes(text) and not text.startswith(_SKILL) and (named := _SPEAKER.match(text)):
        speaker, text = named[1], text[named.end() :]
    if text.startswith(_SKILL):  # behind a name or a note
        return Words(_instruction(text), speaker, skills=_skills(text))
    skills = _skills(text) if _AUTO_SKILL.match(text) else ()
    thread, text = split_thread_context(_without_skills(text))
    if _is_hermes(text):
        return Words("", skills=skills)
    text, *attached = _ATTACHED.split(without_todos(text), maxsplit=1)
    context += [earlier, thread, *attached]
    return Words(images + text, speaker, "\n".join(filter(None, context)), reply[1] if reply else "", skills)


def report_in(text: str) -> str:
    """What Hermes wrote in the user's role, without the notes and the name that it may put before any message."""
    text = _split_off(_NOTES, text)[1]
    named = None if _is_hermes(text) else _SPEAKER.match(text)
    return text[named.end() :] if named else text


def is_bare(opening: str) -> bool:
    """Whether a message that opens so is someone's words alone. Hermes' notes and ours open with a bracket."""
    return bool(opening.strip()) and not opening.startswith(("[", "<", *_WRITTEN_BY_HERMES))


def _is_hermes(text: str) -> bool:
    return text.startswith(_WRITTEN_BY_HERMES) or bool(_PROCESS_BATCH.match(text))


def _skills(text: str) -> tuple[str, ...]:
    if " skill bundle," in text.partition("\n")[0] and (bundled := _BUNDLED_SKILLS.search(text)):
        return tuple(bundled[1].split(", "))
    return tuple(dict.fromkeys(_SKILL_NAME.findall(text)))


def typed_part(words: str) -> str:
    """`words` without what came with them and is worth carrying: an image's description, a link's preview."""
    return _LINK_PREVIEW.split(_split_off(_IMAGE, words)[1], maxsplit=1)[0]


def own_words(content: str) -> str:
    """What a person typed in the message that starts a turn, without their name or any attachment."""
    return _ATTACHMENT.sub("", typed_part(words_of(content, shared=True).text)).strip()


def answers_in(tool_name: str, result: str) -> Words:
    """What the user answered when the agent asked. Hermes keeps that only as the tool's result."""
    try:
        value = json.JSONDecoder().raw_decode(result)[0] if tool_name == "clarify" else None
    except (ValueError, RecursionError):
        return Words("")
    responses = value.get("responses", [value]) if isinstance(value, dict) else None
    answered = [
        (text_of([response.get("question", "")]), answer)
        for response in (responses if isinstance(responses, list) else [])
        if isinstance(response, dict) and (given := response.get("user_response"))
        if not (answer := text_of(given if isinstance(given, list) else [given])).startswith(_NO_ANSWER)
    ]
    asked = " ".join(question for question, _ in answered)
    return Words("\n".join(answer for _, answer in answered), context=asked, quoted=asked)


def steering_in(result: str) -> str:
    """What the user wrote while a tool ran, which 0.19 appends to its result."""
    if not result.endswith(_STEER_END):
        return ""
    output, *steers = result.split(f"\n\n{_STEER_START}")
    # Inside a tool's JSON or Hermes' wrapper, a page cannot put the marker last.
    if not output.endswith(("}", "</untrusted_tool_result>")) or not all(s.endswith(_STEER_END) for s in steers):
        return ""
    return "\n".join(map(_inside_steer, steers))


def _inside_steer(block: str) -> str:
    return block.removesuffix(_STEER_END).partition("\n")[2]


def _split_off(pattern: re.Pattern[str], text: str) -> tuple[str, str]:
    """The run of matches that `text` starts with, and the rest."""
    end = 0
    while found := pattern.match(text, end):
        end = found.end()
    return text[:end], text[end:]


def _instruction(invocation: str) -> str:
    if " skill bundle," in invocation.partition("\n")[0]:
        _, found, instruction = invocation.partition(_BUNDLE_INSTRUCTION)
    else:
        _, found, instruction = invocation.rpartition(_SKILL_INSTRUCTION)
    return _AFTER_INSTRUCTION.split(instruction, maxsplit=1)[0].strip() if found else ""


def _without_skills(text: str) -> str:
    """A chat's own skills stand before the first message of each of its sessions."""
    if not _AUTO_SKILL.match(text) or _SKILL_FOOTER not in text:
        return text
    return _split_off(_SKILL_NOTES, text.rpartition(_SKILL_FOOTER)[2].partition("\n\n")[2])[1]


def split_thread_context(text: str) -> tuple[str, str]:
    """The thread history that Slack's adapter puts before a message, and the message."""
    if text.startswith(_THREAD_START) and _THREAD_END in text:
        history, _, message = text.rpartition(_THREAD_END)
        return history, message.lstrip("\n")
    return "", text
