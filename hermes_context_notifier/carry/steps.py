"""Knows Hermes' tools, and turns each call with its result into a step that is masked and safe to show.

Only the tools in `_READERS` have their results shown. Any other may have fetched a web page or mail.
"""

import contextlib
import dataclasses
import difflib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from ..base.bounded_dict import BoundedDict
from ..base.text import Message, ToolCall, clip, printable_lines
from ..host.content import report_in
from ..state.logs import reported
from ..state.masking import mask
from . import shell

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
_JSON = json.JSONDecoder(strict=False)
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_HERMES_MARKER = re.compile(r"\[(?=/?OUT-OF-BAND)", re.IGNORECASE)  # Hermes tells its model that this is the user
_GUTTER = re.compile(r"\n *(\d+)[|\t→]")

Kind = Literal["command", "process", "read", "search", "edit", "todo", "skill", "goal", "delegation", "call", "other"]
Todo = Mapping[str, str]  # id, content and status, as Hermes has them
_Fields = dict[str, Any]

OPEN = ("in_progress", "pending")
_LONGEST_DIFF = 400  # lines: comparing more is slow
_LONGEST_PATH = 300
_STATUSES = (*OPEN, "completed", "cancelled")
_FAILED = ("error", "failed", "blocked", "timeout", "not_found", "interrupted", "pending_approval", "approval_required")
_ENDED = ("exited", "already_exited", "killed", "not_found")
_TYPED = ("browser_type", "browser_vault", "browser_dialog")  # what they are given may be a password
_PATCH_HEADER = re.compile(r"^\*\*\* ?(?:Update|Add|Delete|Move) File:(.+)", re.MULTILINE)
_PAGE_OR_MAIL = re.compile(r"(?im)<!doctype html|<html[ >]|^HTTP/[\d.]+ \d{3}|^From: .*\n(?:.+\n){0,20}?Subject: ")
_FETCHED_FILE = re.compile(r"(?i)\.(?:eml|mbox)\b|[/\\](?:cache[/\\]web|maildir|var/mail)\b")
_FILE_OF_MATCH = re.compile(r"^[^\s:]+(?=:|$)", re.MULTILINE)
_OWN_ERROR = re.compile(r"^(?:curl: \(\d+\)|wget:|\S*sh: .*not found$).*", re.MULTILINE)
_PROCESS_ENDED = re.compile(
    r"\[(?:IMPORTANT: )?Background process (\S+) [^\n]*?exit code (-?\d{1,9})[^\n]*\n"
    r"(?:(?:[^\n]*\n)?Command: (.*?)\nOutput:\n)?(.*)",
    re.S,
)
_NEXT_PROCESS = re.compile(r"\n\n(?=\[IMPORTANT: Background process )")
_DELEGATION_ENDED = re.compile(r"\[ASYNC DELEGATION (?:BATCH )?(COMPLETE|TASK FAILED) — ([\w-]+)")
_DELEGATED = re.compile(r"^(?:Original goal|Task|--- . TASK \d+/\d+): (.*)", re.MULTILINE)
_DELEGATION_RESULT = re.compile(r"^(?:--- RESULT ---\n|(?=--- (?:. TASK|ERROR)|Error: ))", re.MULTILINE)
_GOAL = re.compile(r"\[Continuing toward your standing goal[^\n]*\nGoal: (.*?)\n\n", re.S)


@dataclass(frozen=True, slots=True)
class Step:
    """A tool call with its outcome, or one of Hermes' own reports of work. All its text is masked and untrusted."""

    id: int  # the message that holds the result, or else the call
    tool: str
    kind: Kind = "other"
    subject: str = ""  # the command, path, address or goal
    written: str = ""  # what the agent wrote besides: a change, a script, a message
    output: str = ""
    failed: bool = False
    exit_code: int | None = None
    answered: bool = True  # a result is recorded
    withheld: bool = False  # the output may be a web page or mail, and is left out
    paths: tuple[str, ...] = ()  # the files that it changed, or for a read the file
    replaces_file: bool = False
    handle: str = ""  # the id of a background process or delegation
    running: bool = False
    workdir: str = ""  # where this one command was told to run
    folder: str = ""  # where it left the terminal, if Hermes said
    todos: tuple[Todo, ...] | None = None  # the whole list afterwards


class StepReader:
    """Reads a chain's messages in order. A call that cannot be understood costs only its own step."""

    def __init__(self) -> None:
        self._waiting: list[tuple[int, ToolCall]] = []
        self._todos: tuple[Todo, ...] = ()
        self._started: BoundedDict[str, Step] = BoundedDict(200)
        self._downloads: BoundedDict[str, bool] = BoundedDict(2000)

    def read(self, message: Message) -> list[Step]:
        """The steps that `message` completes."""
        steps = [Step(message.id, "skill", "skill", clean(name)) for name in message.skills]
        if message.role == "assistant":
            steps += self.finish()
            self._waiting = [(message.id, call) for call in message.tool_calls]
        elif message.role == "tool":
            steps += self._step(message.id, self._call_of(message), message.text)
        elif message.role == "system":
            with reported("Reading one of Hermes' reports"):
                steps += [self._screened(step, "") for step in _reports(message)]
        return steps

    def finish(self) -> list[Step]:
        """The calls that have got no result."""
        waiting, self._waiting = self._waiting, []
        return [step for message_id, call in waiting for step in self._step(message_id, call, None)]

    def _call_of(self, result: Message) -> ToolCall:
        for at, (_, call) in enumerate(self._waiting):
            if call.id == result.call_id and (call.id or result.tool_name in ("", call.name)):
                return self._waiting.pop(at)[1]
        return ToolCall(result.tool_name, "")

    def _step(self, message_id: int, call: ToolCall, text: str | None) -> list[Step]:
        if call.name == "clarify":  # its answer is read as a message of the user's
            return []
        with reported("Reading a tool call"):
            arguments, result = _fields_of(call.arguments), _result_of(text or "")
            code = result.get("exit_code")
            failed = bool(result.get("error") or result.get("isError")) or result.get("success") is False
            step = Step(
                message_id,
                clean(call.name) or "unknown",
                failed=failed or result.get("status") in _FAILED,
                exit_code=code if isinstance(code, int) and abs(code) < 2**32 else None,
                answered=text is not None,
            )
            if call.name in ("todo", "todo_list"):
                self._todos = self._todos if step.failed else _todos_after(self._todos, arguments, result)
                return [dataclasses.replace(step, kind="todo", todos=self._todos)]
            changes = _READERS.get(call.name, _unknown)(step, arguments, result)
            return [self._screened(dataclasses.replace(step, **changes), text or "")]
        return []

    def _screened(self, step: Step, raw: str) -> Step:
        """`step` without its output, if that may be a page or mail: fetched by it, or earlier into a file."""
        if step.handle and (started := self._started.get(step.handle)):
            step = dataclasses.replace(step, subject=started.subject, withheld=started.withheld)
        runs = step.kind in ("command", "process")
        if step.withheld or self._shows_fetched(step):
            saved = [*step.paths, *shell.downloads(step.subject)] if runs else []
            for path in (*_saved_to(raw), *saved):
                self._downloads[path.rpartition("/")[2]] = True
            errors = _OWN_ERROR.findall(step.output)[-1:] if runs and step.failed else []
            step = dataclasses.replace(step, withheld=True, output=clip("".join(errors), 200))
        if step.running:
            self._started[step.handle] = dataclasses.replace(step, output="", written="")
        return step

    def _shows_fetched(self, step: Step) -> bool:
        if step.kind not in ("command", "process", "read", "search"):
            return False
        named, runs = step.subject, step.kind in ("command", "process")
        if step.kind == "search" or (runs and re.search(r"\b(?:e?grep|rg) ", step.subject)):
            named += " " + " ".join(_FILE_OF_MATCH.findall(step.output))
        if _FETCHED_FILE.search(named) or any(map(self._downloads.get, re.findall(r"[\w.-]+", named))):
            return True
        looks_fetched = runs and _PAGE_OR_MAIL.search(step.output[:3000]) and not shell.shows_own_files(step.subject)
        return bool(looks_fetched or (runs and shell.fetches(step.subject)))


def paths_touched(tool_calls: Iterable[ToolCall]) -> list[str]:
    """The paths that Hermes' file and terminal tools were given: in order, each once, each a single line."""
    paths = []
    for call in tool_calls:
        given = {name: value for name, value in _fields_of(call.arguments).items() if isinstance(value, str)}
        if call.name == "terminal":
            paths += shell.paths_named(given.get("command", ""))
        elif call.name in ("read_file", "write_file", "patch"):
            paths += [given.get("path", "").strip(), *_patched(given.get("patch", ""))]
    # The zero-width non-joiner is part of Persian spelling, but is not printable.
    return [p for p in dict.fromkeys(paths) if 0 < len(p) <= _LONGEST_PATH and p.replace("\u200c", "").isprintable()]


def _output(result: Mapping[str, Any], *names: str) -> str:
    return "\n".join(filter(None, (clean(result.get(name)) for name in (*names, "output", "error"))))


def _terminal(step: Step, arguments: _Fields, result: _Fields) -> _Fields:
    command, handle = clean(arguments.get("command")).strip(), clean(result.get("session_id"))
    # Hermes says so when an exit code is no error, as with a grep that finds nothing.
    harmless = re.search("not an error|still be valid|nothing to do", str(result.get("exit_code_meaning")))
    failed = step.failed or bool(step.exit_code and not harmless)
    return {
        "kind": "command",
        "subject": command,
        "output": "" if handle else _output(result),
        "failed": failed,
        "paths": () if failed else tuple(shell.paths_written(command)),
        "handle": handle,
        "workdir": clean(arguments.get("workdir")),
        "running": bool(handle) and not failed,
        "folder": clean(result.get("cwd")),
    }


def _execute_code(step: Step, arguments: _Fields, result: _Fields) -> _Fields:
    code = clean(arguments.get("code"))
    return {"kind": "command", "subject": code, "output": _output(result), "withheld": shell.code_fetches(code)}


def _process(step: Step, arguments: _Fields, result: _Fields) -> _Fields:
    handle, ended = clean(arguments.get("session_id")), result.get("status") in _ENDED
    if not handle:
        return {"subject": "list"}
    return {
        "kind": "command" if ended and step.exit_code is not None else "process",
        "subject": clean(result.get("command")) or handle,
        "output": _output(result, "output_preview"),
        "failed": bool(step.exit_code) and result.get("status") != "killed",
        "handle": handle,
        "running": not ended,
    }


def _read_file(step: Step, arguments: _Fields, result: _Fields) -> _Fields:
    path = clean(arguments.get("path"))
    output = _clean_numbered(result.get("content")) or _output(result)
    return {"kind": "read", "subject": path, "output": output, "paths": (path,) if path and not step.failed else ()}


def _search_files(step: Step, arguments: _Fields, result: _Fields) -> _Fields:
    found = []
    for path, matches in groupby(_objects(result.get("matches")), key=lambda match: match.get("path")):
        found += [clean(path), *(f"  {clean(match.get('line'))}: {clean(match.get('content'))}" for match in matches)]
    if isinstance(dense := result.get("matches_text"), str):
        bare = re.sub(r"(?m)^  \d+: ", "  ", dense)
        found.append(clean(dense) if (masked := clean(bare)) == bare else masked)
    subject = " in ".join(filter(None, (clean(arguments.get(name)) for name in ("pattern", "path"))))
    return {"kind": "search", "subject": subject, "output": "\n".join([*found, _output(result, "files", "counts")])}


def _edit(step: Step, arguments: _Fields, result: _Fields) -> _Fields:
    if isinstance(patch := arguments.get("patch"), str) and arguments.get("mode") != "replace":
        written = clean(patch)
        if (masked := clean(bare := re.sub(r"(?m)^[-+ ]", "", patch))) != bare:
            written = masked  # the marks hid a secret
        paths = _patched(written)
    else:
        old = clean(arguments.get("old_string")).splitlines()
        new = clean(arguments.get("new_string", arguments.get("content"))).splitlines()
        written = _change(old, new)
        paths = [clean(result.get("resolved_path") or arguments.get("path"))]
    lint = result.get("lint")
    faults = clean(lint.get("output")) if isinstance(lint, dict) and lint.get("status") == "error" else ""
    return {
        "kind": "edit",
        "subject": ", ".join(paths),
        "written": written,
        "output": clean(result.get("error")) or faults,
        "paths": tuple(filter(None, paths)),
        "replaces_file": step.tool == "write_file",
    }


def _patched(patch: str) -> list[str]:
    return [path.strip() for header in _PATCH_HEADER.findall(patch) for path in header.split(" -> ")]


def _change(old: list[str], new: list[str]) -> str:
    """The lines of a replacement, marked as in a diff."""
    lines = [*(f"-{line}" for line in old), *(f"+{line}" for line in new)]
    if old and len(lines) <= _LONGEST_DIFF:
        lines = list(difflib.unified_diff(old, new, n=_LONGEST_DIFF))[3:]
    return "\n".join(lines)


def _skill_view(step: Step, arguments: _Fields, result: _Fields) -> _Fields:
    return {"kind": "skill", "subject": clean(arguments.get("name"))}


def _delegate_task(step: Step, arguments: _Fields, result: _Fields) -> _Fields:
    goals = [clean(task.get("goal")) for task in _objects(arguments.get("tasks")) or [arguments]]
    if not any(goals):
        return _unknown(step, arguments, result)
    results = _objects(result.get("results"))
    return {
        "kind": "delegation",
        "subject": "; ".join(clip(goal, 300 // len(goals) + 60) for goal in goals),
        "written": "\n".join(goals),
        "output": "\n".join(_output(item, "summary") for item in results or [result]),
        "failed": step.failed or any(item.get("status") in _FAILED for item in results),
        "handle": clean(result.get("delegation_id")),
        "running": result.get("status") == "dispatched",
    }


def _unknown(step: Step, arguments: _Fields, result: _Fields) -> _Fields:
    """Any tool that is known only by its name: what it was given, and whether it worked."""
    is_in_page = step.tool.startswith("browser_") and step.tool != "browser_navigate"  # means nothing without the page
    given = {} if step.tool in _TYPED else arguments
    if step.tool.startswith("cronjob"):
        given = given | {key: result[key] for key in ("job_id",) if key in result}
    # The short values first: they say to whom, where and when.
    parts = sorted((clean({key: value}) for key, value in given.items() if value), key=lambda part: len(part) > 80)
    is_hermes_own = step.tool.startswith(("cronjob", "send_message", "memory", "skill_manage"))
    return {
        "kind": "other" if is_in_page else "call",
        "subject": ", ".join(clip(part, 300) for part in parts[:20]),
        "output": clean(result.get("error")) if is_hermes_own else "",
        "withheld": step.answered and not is_hermes_own,
    }


_READERS: dict[str, Callable[[Step, _Fields, _Fields], _Fields]] = {
    "terminal": _terminal,
    "execute_code": _execute_code,
    "process": _process,
    "process_manage": _process,
    "read_file": _read_file,
    "search_files": _search_files,
    "patch": _edit,
    "write_file": _edit,
    "skill_view": _skill_view,
    "delegate_task": _delegate_task,
}


def clean_todos(items: object) -> tuple[Todo, ...]:
    """A to-do list in Hermes' shape, masked, without the items that are not in it."""
    todos = (
        {key: clean(item[key]) for key in ("id", "content", "status", "parent") if item.get(key)}
        for item in _objects(items)
    )
    return tuple(
        {
            "id": str(number),
            **todo,
            "status": status if (status := todo.get("status", "").lower()) in _STATUSES else "pending",
        }
        for number, todo in enumerate(todos, 1)
        if todo.get("content")
    )


def _todos_after(todos: tuple[Todo, ...], arguments: _Fields, result: _Fields) -> tuple[Todo, ...]:
    if isinstance(result.get("todos"), list):
        return clean_todos(result["todos"])
    if not isinstance(arguments.get("todos"), list):
        return todos
    merged = {todo["id"]: dict(todo) for todo in todos} if arguments.get("merge") else {}
    for number, item in enumerate(_objects(arguments["todos"]), 1):
        merged.setdefault(str(item.get("id", number)), {}).update(item)
    return clean_todos(list(merged.values()))


def _objects(value: object) -> list[Mapping[str, Any]]:
    return [item for item in value[:500] if isinstance(item, Mapping)] if isinstance(value, list | tuple) else []


def _reports(message: Message) -> Iterator[Step]:
    """What Hermes says, in the user's role, about work in the background."""
    text = report_in(message.text)
    if goal := _GOAL.match(text):
        yield Step(message.id, "goal", "goal", clean(goal[1]))
    elif delegation := _DELEGATION_ENDED.match(text):
        result = clean("".join(_DELEGATION_RESULT.split(text, maxsplit=1)[1:]))
        failed = bool(re.search(r"(?m)^Status: (?!completed|success)|^--- (?:✗|ERROR)", text))
        goals, running = clean("; ".join(_DELEGATED.findall(text))), delegation[1] != "COMPLETE"
        handle = delegation[2]
        yield Step(message.id, "delegate_task", "delegation", goals, "", result, failed, handle=handle, running=running)
    else:
        pieces = _NEXT_PROCESS.split(text)[1:] if re.match(r"\[IMPORTANT: \d+ background", text) else [text]
        fetched = False  # a page could forge the next piece's heading
        for ended in filter(None, map(_PROCESS_ENDED.match, pieces)):
            handle, code, command = clean(ended[1]), int(ended[2]), clean(ended[3])
            fetched = fetched or shell.fetches(command)
            output = clean(ended[4].removesuffix("]"))
            step = Step(message.id, "process", "command", command or handle, output=output, handle=handle)
            yield dataclasses.replace(step, failed=bool(code), exit_code=code, withheld=fetched)


def _fields_of(text: str) -> dict[str, Any]:
    """The JSON object that `text` starts with. Of a broken one, the strings and numbers that can still be read."""
    text = text.lstrip()
    if not text.startswith("{"):
        return {}
    with contextlib.suppress(ValueError, RecursionError):
        return dict(_JSON.raw_decode(text)[0])
    fields: dict[str, Any] = {}
    for name, string, other in _FIELD.findall(text):
        with contextlib.suppress(ValueError):
            fields.setdefault(name, json.loads(other or f'"{string}"', strict=False))
    return fields


def _result_of(text: str) -> dict[str, Any]:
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
    return _fields_of(text) or {"output": text.partition(_STEER)[0]}


def _saved_to(text: str) -> list[str]:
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


def _clean_numbered(value: object) -> str:
    """Like `clean`, for lines of a file with their numbers, which would hide from masking where a line starts."""
    if not isinstance(value, str):
        return ""
    first, *rest = _GUTTER.split(f"\n{value}")
    numbers, lines = rest[::2], rest[1::2]
    bare = "\n".join([first, *lines])[1:]
    if (cleaned := clean(bare)) != bare:
        return cleaned
    return "\n".join([first, *map(": ".join, zip(numbers, lines, strict=True))])[1:]
