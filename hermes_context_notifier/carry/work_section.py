"""Writes what a carry says of the work: the section "Where the work stands", and the last steps nearly whole."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..base import quoting
from .conversation import Selection
from .steps import Step, Todo
from .work import WorkState, ends, varied

_LAST_STEPS = 8
_SMALLEST = 60  # tokens for one step's text
_TAIL = {"command": 0.75, "process": 0.75, "edit": 0.5}  # output ends with its verdict, and a change with the new text
_SILENT = ("todo", "goal")  # "Where the work stands" has all that they say
_GOAL_TOKENS = 400
_RESULT_TOKENS = 150
# Diff headers and passed tests.
_NOISE = re.compile(
    r"diff --git |index \w+\.\.\w+|(?:---|\+\+\+) (?:[ab]/|/dev/null)|@@ |\*\*\* (?:Begin|End) Patch"
    r"|\s*(?:[✓✔√] |--- PASS|=== (?:RUN|CONT|PAUSE)|\(pass\) |PASS(?:ED)? )|\S+::.* PASSED\b|test.* \.\.\. ok$"
    r"|(?:ok|\?) +\t"
)
_MORE = "- and {} more"
_NOT_AGAIN = "(what these sent, committed, scheduled or published must not be repeated):"


class _Item(NamedTuple):
    place: int  # in its list as shown
    short: str
    long: str = ""


@dataclass
class _List:
    """Items under a title. The first ones matter most."""

    title: str
    items: list[_Item]
    pace: int = 1  # items taken in each round, while the lists take turns
    counts_as: str = ""
    shown: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        placed = sorted(zip(self.items, self.shown, strict=False), key=lambda pair: pair[0].place)
        more = [_MORE.format(len(self.items) - len(self.shown))] * (len(self.shown) < len(self.items))
        return [self.title, *(text for _, text in placed), *more] if self.shown else []


def write(work: WorkState, counts: Counter[str], room: int) -> list[str]:
    """The state of the work. Where not all of it fits, every list gets its most important items.

    How many files, commands and errors are listed is put in `counts`.
    """
    lists = _lists(work)
    for round_ in range(max(len(found.items) for found in lists)):
        for found in lists:
            start = round_ * found.pace
            for item in found.items[start : start + found.pace] if len(found.shown) == start else ():
                opening = 0 if found.shown else quoting.cost(found.title) + quoting.cost(_MORE) * (len(found.items) > 1)
                if (cost := opening + quoting.cost(item.short)) > room:
                    break
                found.shown.append(item.short)
                room -= cost
        if round_ == 1:  # the newest failure in full is worth more than the tail of any list
            room = _lengthen(lists, room, most=1)
    _lengthen(lists, room, most=None)
    for kind in ("files", "commands", "errors"):
        counts[kind] = sum(len(found.shown) for found in lists if found.counts_as == kind)
    return [line for found in lists for line in found.lines()]


def todo_tokens(work: WorkState) -> int:
    """What the open to-dos take of the section."""
    return sum(quoting.cost(_todo(todo, 400).short) for todo in work.open_todos)


def take_last_steps(steps: Sequence[Step], work: WorkState, selection: Selection) -> None:
    """Put the last steps into the conversation. The later one is, the more of it is shown."""
    seen = set()
    for step in [step for step in steps if step.kind not in _SILENT][: -_LAST_STEPS - 1 : -1]:
        limit = max(_SMALLEST, selection.room // 4)
        if step.kind in ("read", "search", "delegation"):  # the other sections have the best of these
            limit //= 2
        repeated = (key := (step.subject, step.written, step.output)) in seen
        seen.add(key)
        texts = (
            []
            if repeated
            else [text for text in (_script(step), step.written * (step.kind == "edit"), step.output) if text.strip()]
        )
        shown = [_shortened(text, limit // len(texts), _TAIL.get(step.kind, 0)) for text in texts]
        block = "\n".join([f"({describe(step, work)})", *filter(None, shown)])
        if not selection.take_step(step.id, block):
            break


def describe(step: Step, work: WorkState, limit: int = 200) -> str:
    """One line that gives a step's message, tool, subject and outcome."""
    subject = step.subject if step.kind == "command" else work.relative(step.subject)
    line = f"{_pointer(step)}tool {_tool_name(step)}"
    if subject:
        line += f" {quoting.code(ends(subject, limit), 2 * limit)}"
    if step.workdir and step.workdir != work.folder:
        line += f" in {quoting.code(work.relative(step.workdir), 120)}"
    return ": ".join(filter(None, (line, _outcome(step))))


def _lengthen(lists: list[_List], room: int, most: int | None) -> int:
    for found in lists:
        for at, (shown, item) in enumerate(zip(found.shown[:most], found.items, strict=False)):
            if item.long and (extra := quoting.cost(item.long) - quoting.cost(shown)) <= room:
                found.shown[at], room = item.long, room - extra
    return room


def _lists(work: WorkState) -> list[_List]:
    def each(form: Callable[[Step, WorkState], _Item], steps: Iterable[Step]) -> list[_Item]:
        return [form(step, work) for step in steps]

    closed = [_todo(todo, 120) for todo in work.todos if todo not in work.open_todos]
    recent = set(work.recent.values())
    earlier = varied(step for step in work.commands.values() if step not in recent)
    goal = "Standing goal, paused:" if work.goal_is_paused else "Standing goal:"
    if work.goal_at:
        goal = f"Standing goal as of #{work.goal_at}, which may have ended since:"
    return [
        _List(goal, _prompts(work.goal, *work.subgoals)),
        _List("Repeated by /loop:", _prompts(work.loop)),
        _List("Repeated by the heartbeat:", _prompts(work.heartbeat)),
        _List(f"Open to-dos{_at(work.todos_at)}:", [_todo(todo, 400) for todo in work.open_todos], 1000),
        _List("Place:", _place(work), 2),
        _List("Closed to-dos:", closed[::-1][:10]),
        _List(
            "Recent failures (a different, later step may have mended one):",
            each(_failure, reversed(work.failures.values())),
            2,
            "errors",
        ),
        _List("Files changed:", _files(work.changed), 8, "files"),
        _List("Files only read:", _files(work.read)[:25], 1, "files"),
        _List(f"Earlier commands {_NOT_AGAIN}", each(_run, earlier), 2, "commands"),
        _List(f"Recent commands {_NOT_AGAIN}", each(_run, reversed(work.recent.values())), 3, "commands"),
        _List(f"Other tools called {_NOT_AGAIN}", each(_run, varied(work.calls.values())), 4),
        _List("Running in the background:", each(_process, reversed(work.processes.values())), 2),
        _List(
            "Skills in use (load one again with skill_view before following it):",
            [_Item(step.id, f"- #{step.id} {quoting.code(step.subject)}") for step in reversed(work.skills.values())],
            3,
        ),
        _List("Delegated:", each(_delegation, reversed(work.delegations.values()))),
    ]


def _prompts(*texts: str) -> list[_Item]:
    return [
        _Item(0, *(quoting.quote(quoting.excerpt(text, size)) for size in (60, _GOAL_TOKENS)))
        for text in texts
        if text.strip()
    ]


def _place(work: WorkState) -> list[_Item]:
    lines = [f"- folder {quoting.code(work.folder, 500)}"] * bool(work.folder)
    if work.root and work.root != work.folder.rstrip("/\\"):
        lines.append(f"- paths are shortened by {quoting.code(work.root + '/', 500)}")
    if work.branch:
        lines.append(f"- git branch {quoting.code(work.branch)}{_at(work.branch_at)}")
    return [_Item(0, line) for line in lines]


def _files(files: dict[str, Step]) -> list[_Item]:
    def remark(step: Step) -> str:
        if step.kind == "command" and step.paths:
            return f" (by {quoting.code(step.subject, 30)})"
        return "" if step.answered else " (no result was recorded)"

    return [
        _Item(step.id, f"- #{step.id} {quoting.code(path, 400)}{remark(step)}")
        for path, step in reversed(files.items())
    ]


def _todo(todo: Todo, limit: int) -> _Item:
    return _Item(0, f"- {todo['status']}, id {quoting.code(todo['id'], 40)}: {quoting.code(todo['content'], limit)}")


def _run(step: Step, work: WorkState) -> _Item:
    """A command or a call with its last line of output, such as a count of tests or a pull request's address."""
    lines = (describe(step, work, limit).removesuffix(", result not carried") for limit in (140, 300))
    ending = step.output.rpartition("\n")[2]
    return _Item(step.id, *(_with_output(line.replace(" tool terminal ", " ", 1), ending) for line in lines))


def _failure(step: Step, work: WorkState) -> _Item:
    line = describe(step, work)
    if step.kind == "command" and any(change.id > step.id for change in work.changed.values()):
        line += "; files have changed since"
    return _Item(step.id, _with_output(line, "\n".join(step.output.split("\n")[-3:])), _with_output(line, step.output))


def _process(step: Step, work: WorkState) -> _Item:
    return _Item(step.id, f"- {_pointer(step)}{quoting.code(step.handle, 60)}: {quoting.code(step.subject)}")


def _delegation(step: Step, work: WorkState) -> _Item:
    line = f"- {describe(step, work)}"
    return _Item(step.id, *(f"{line}\n{_shortened(step.output, size)}".rstrip() for size in (40, _RESULT_TOKENS)))


def _with_output(line: str, output: str) -> str:
    return f"- {line}\n{quoting.quote_tool(output)}" if output else f"- {line}"


def _at(message_id: int) -> str:
    return f" (#{message_id})" if message_id else ""


def _pointer(step: Step) -> str:
    return f"#{step.id} " if step.id else ""


def _outcome(step: Step) -> str:
    """How a step ended, in a few words of ours."""
    if not step.answered:
        return "no result was recorded, so it may not have run"
    if step.tool == "skill":
        return "loaded at the user's request"
    if step.running and step.kind != "process":
        said = f"started in the background as {quoting.code(step.handle, 60)}"
    elif step.exit_code is not None:
        said = f"exit {step.exit_code}" + (", failed" if step.failed and not step.exit_code else "")
    elif step.tool == "terminal" and not step.failed:
        said = "its exit status was not recorded"
    else:
        said = "failed" if step.failed else "" if step.kind in ("read", "search") else "ok"
    return f"{said}, result not carried" if step.withheld and said else said


def _shortened(text: str, limit: int, tail: float = 0.0) -> str:
    """A tool's `text`, quoted, in about `limit` tokens. `tail` is the share of them that its end gets."""
    lines = [line.rstrip() for line in text.split("\n") if line.strip() and not _NOISE.match(line)]
    lines = [line if len(line) <= 600 else line[:400] + quoting.GAP + line[-200:] for line in lines]
    first = _fitting(lines, int(limit * (1 - tail)))
    last = _fitting(lines[len(first) :][::-1], limit - sum(map(quoting.cost, first)))[::-1] if tail else []
    if not first and not last:
        short = quoting.excerpt("\n".join(lines), limit)
        return short and quoting.quote_tool(short)
    left_out = len(lines) - len(first) - len(last)
    return quoting.quote_tool("\n".join([*first, *[f"[… {left_out} lines]"] * bool(left_out), *last]))


def _fitting(lines: list[str], room: int) -> list[str]:
    for count, line in enumerate(lines):
        if (room := room - quoting.cost(line)) < 0:
            return lines[:count]
    return lines


def _script(step: Step) -> str:
    return step.subject if step.kind == "command" and len(step.subject) > 200 else ""


def _tool_name(step: Step) -> str:
    plain = step.tool.isascii() and step.tool.replace("-", "_").isidentifier() and len(step.tool) <= 64
    return step.tool if plain else quoting.code(step.tool, 64)
