"""The section "Where the work stands"."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..history.steps import Step, Todo
from ..text import quoting
from .draft import Draft
from .steps import describe, elsewhere, outcome, shortened
from .work import WorkState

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
