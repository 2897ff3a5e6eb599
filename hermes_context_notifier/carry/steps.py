"""How a step is shown, and the last steps of the work, nearly whole."""

from ..history.steps import Step
from ..text import quoting
from .draft import Draft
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
