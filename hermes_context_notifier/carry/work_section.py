"""How a step is shown, and the last steps of the work, nearly whole.

The section "Where the work stands".
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..base import quoting
from .draft import Draft
from .steps import Step, Todo
from .work import WorkState

_LAST_STEPS = 16
_SMALLEST, _LARGEST = 60, 1200  # tokens for one step's text
_TAIL = {"command": 0.75, "process": 0.75, "edit": 0.5}  # output ends with its verdict, and a change with the new text
_SILENT = ("todo", "goal")  # "Where the work stands" has all that they say


def take_last_steps(draft: Draft, room: int) -> list[str]:
    """Put the last steps into the conversation. The later one is, the more of it is shown."""
    seen = set()
    for step in [step for step in draft.steps if step.kind not in _SILENT][: -_LAST_STEPS - 1 : -1]:
        limit = min(_LARGEST, max(_SMALLEST, draft.selection.room // 4))
        if step.kind in ("read", "search", "delegation"):  # the other sections have the best of these
            limit //= 2
        repeated = (key := (step.subject, step.written, step.output)) in seen
        seen.add(key)
        texts = (
            []
            if repeated
            else [text for text in (_script(step), step.written * (step.kind == "edit"), step.output) if text.strip()]
        )
        shown = [shortened(text, limit // len(texts), _TAIL.get(step.kind, 0)) for text in texts]
        block = "\n".join([f"({describe(step, draft.work)})", *filter(None, shown)])
        if not draft.selection.take_step(step.id, block):
            break
    return []


def describe(step: Step, work: WorkState, limit: int = 200) -> str:
    """One line that gives a step's message, tool, subject and outcome."""
    subject = step.subject if step.kind == "command" else work.relative(step.subject)
    words = [f"#{step.id}" if step.id else "", "tool", _tool_name(step), subject and quoting.code(subject, limit)]
    return ": ".join(filter(None, (" ".join(filter(None, words)) + elsewhere(step, work), outcome(step))))


def elsewhere(step: Step, work: WorkState) -> str:
    """Names the folder that a command ran in, unless it is the work's or the command says it."""
    if not step.workdir.startswith(("/", "~")) or step.workdir == work.folder or step.subject.startswith("cd "):
        return ""
    return f" in {quoting.code(work.relative(step.workdir), 120)}"


def outcome(step: Step) -> str:
    """How a step ended, in a few words of ours."""
    if not step.answered:
        return "no result was recorded, so it may not have run"
    if step.tool == "skill":
        return "loaded at the user's request"
    if step.running and step.kind != "process":
        said = f"started in the background as {quoting.code(step.handle, 60)}"
    elif step.exit_code is not None:
        said = f"exit {step.exit_code}" + (", but it reports failures" if step.failed and not step.exit_code else "")
    else:
        said = "failed" if step.failed else "" if step.kind in ("read", "search") else "ok"
    return f"{said}, result not carried" if step.withheld and said else said


def shortened(text: str, limit: int, tail: float = 0.0) -> str:
    """A tool's `text`, quoted, in about `limit` tokens. `tail` is the share of them that its end gets."""
    lines = [line.rstrip() for line in text.split("\n") if line.strip()]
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


_GOAL_TOKENS = 400
_RESULT_TOKENS = 150
_MORE = "- and {} earlier"


@dataclass
class _List:
    """Items under a title. Each is its forms, the shortest first, and the first items matter most."""

    title: str
    items: list[list[str]]
    pace: int = 1  # items taken in each round, while the lists take turns
    counts_as: tuple[str, ...] = ()
    newest_first: bool = True  # and so shown the other way round
    shown: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        more = [_MORE.format(len(self.items) - len(self.shown))] * (len(self.shown) < len(self.items))
        items = (
            [*more, *self.shown[::-1]]
            if self.newest_first
            else [*self.shown, *(m.replace("earlier", "more") for m in more)]
        )
        return [self.title, *items] if self.shown else []


def write(draft: Draft, room: int) -> list[str]:
    """The state of the work. Where not all of it fits, every list gets its most important items."""
    lists = [found for found in _lists(draft.work) if found.items]
    for round_ in range(max((len(found.items) for found in lists), default=0)):
        for found in lists:
            for forms in (
                found.items[round_ * found.pace :][: found.pace] if len(found.shown) == round_ * found.pace else ()
            ):
                opening = 0 if found.shown else quoting.cost(found.title) + quoting.cost(_MORE) * (len(found.items) > 1)
                if (cost := opening + quoting.cost(forms[0])) > room:
                    break
                found.shown.append(forms[0])
                room -= cost
        if round_ == 1:  # the newest failure in full is worth more than the tail of any list
            room = _lengthen(lists, room, most=1)
    _lengthen(lists, room, most=None)
    for found in lists:
        for name in found.counts_as:
            draft.counts[name] = draft.counts.get(name, 0) + len(found.shown)
    return [line for found in lists for line in found.lines()]


def _lengthen(lists: list[_List], room: int, most: int | None) -> int:
    for found in lists:
        for at, (shown, forms) in enumerate(zip(found.shown[:most], found.items, strict=False)):
            if (extra := quoting.cost(forms[-1]) - quoting.cost(shown)) <= room:
                found.shown[at], room = forms[-1], room - extra
    return room


def _lists(work: WorkState) -> list[_List]:
    errors = work.errors
    standing = {step.id for step in errors}
    todos = [[_todo(todo, 400)] for todo in work.open_todos]
    closed = [[_todo(todo, 120)] for todo in work.todos if todo not in work.open_todos]
    checks = [step for step in work.checks.values() if not step.failed]
    goal = "Standing goal, paused:" if work.goal_is_paused else "Standing goal:"
    if work.goal_at:
        goal = f"Standing goal as of #{work.goal_at}, which may have ended since:"
    return [
        _List(goal, _prompts(work.goal, *work.subgoals), newest_first=False),
        _List("Repeated by /loop:", _prompts(work.loop)),
        _List("Repeated by the heartbeat:", _prompts(work.heartbeat)),
        _List("Place:", _place(work), pace=2, newest_first=False),
        _List(f"Open to-dos{_at(work.todos_at)}:", todos, 4, ("open_todos",), newest_first=False),
        _List("Closed to-dos:", closed[::-1][:10]),
        _List("Errors still standing:", [_error(step, work) for step in reversed(errors)], 2, ("errors",)),
        _List("Files changed:", _files(work.changed), 8, ("files", "changed_files")),
        _List("Files only read:", _files(work.read)[:25], 1, ("files",)),
        _List(
            "Recent commands:",
            [_command(step, work, step.id in standing) for step in reversed(work.commands.values())],
            3,
            ("commands",),
        ),
        _List("Builds and tests that last passed:", [_command(step, work, False) for step in reversed(checks)]),
        _List(
            "Running in the background:",
            [
                [f"- {_pointer(s)}{quoting.code(s.handle, 60)}: {quoting.code(s.subject)}"]
                for s in reversed(work.processes.values())
            ],
            2,
        ),
        _List(
            "Skills in use (load one again with skill_view before following it):", _subjects(work.skills.values()), 3
        ),
        _List("Delegated:", [_delegation(step, work) for step in reversed(work.delegations.values())]),
        _List(
            "Already done (do not send, schedule or publish any of it again):",
            _described(work.actions.values(), work),
            3,
        ),
        _List("Failed, but perhaps done in part (check before repeating):", _described(work.half_done.values(), work)),
        _List("Already fetched or looked up:", _described(work.lookups.values(), work)[:40], 2),
    ]


def _at(message_id: int) -> str:
    return f" (#{message_id})" if message_id else ""


def _todo(todo: Todo, limit: int) -> str:
    return f"- {todo['status']}, id {quoting.code(todo['id'], 40)}: {quoting.code(todo['content'], limit)}"


def _pointer(step: Step) -> str:
    return f"#{step.id} " if step.id else ""


def _prompts(*texts: str) -> list[list[str]]:
    return [
        [quoting.quote(quoting.excerpt(text, size)) for size in (60, _GOAL_TOKENS)] for text in texts if text.strip()
    ]


def _place(work: WorkState) -> list[list[str]]:
    lines = [f"- folder {quoting.code(work.folder, 500)}"] * bool(work.folder)
    if work.root and work.root != work.folder.rstrip("/\\"):
        lines.append(f"- paths are shortened by {quoting.code(work.root + '/', 500)}")
    if work.branch:
        lines.append(f"- git branch {quoting.code(work.branch)}{_at(work.branch_at)}")
    return [[line] for line in lines]


def _files(files: dict[str, Step]) -> list[list[str]]:
    def remark(step: Step) -> str:
        if step.kind == "command" and step.paths:
            return f" (by {quoting.code(step.subject, 30)})"
        return "" if step.answered else " (no result was recorded)"

    return [[f"- #{step.id} {quoting.code(path, 400)}{remark(step)}"] for path, step in reversed(files.items())]


def _command(step: Step, work: WorkState, is_listed_as_error: bool) -> list[str]:
    ending = f"{elsewhere(step, work)}: {outcome(step)}"
    if step.failed and step.output and not is_listed_as_error:
        ending += "\n" + quoting.quote_tool("\n".join(step.output.split("\n")[-3:]))
    return [f"- #{step.id} {quoting.code(step.subject, limit)}{ending}" for limit in (120, 200)]


def _error(step: Step, work: WorkState) -> list[str]:
    line = f"- {describe(step, work)}"
    if step.kind == "command" and any(change.id > step.id for change in work.changed.values()):
        line += "; files have changed since, and it has not been run again"
    ends = ("\n".join(step.output.split("\n")[-3:]), step.output)
    return [f"{line}\n{quoting.quote_tool(text)}" if text else line for text in ends]


def _delegation(step: Step, work: WorkState) -> list[str]:
    line = f"- {describe(step, work)}"
    return ["\n".join(filter(None, (line, shortened(step.output, size)))) for size in (40, _RESULT_TOKENS)]


def _subjects(steps: Iterable[Step]) -> list[list[str]]:
    return [[f"- #{step.id} {quoting.code(step.subject)}"] for step in steps][::-1]


def _described(steps: Iterable[Step], work: WorkState) -> list[list[str]]:
    def form(step: Step, limit: int) -> str:
        line = f"- {describe(step, work, limit).removesuffix(', result not carried')}"
        return f"{line}\n{quoting.quote_tool(step.output)}" if step.output else line

    return [[form(step, 140), form(step, 300)] for step in steps][::-1]
