"""The lines of code and output that the work keeps returning to, each under its file or command.

A name is what cannot be guessed: an identifier, a file, a long number. It weighs more the more often and the more
lately it was used, most of all by the agent itself. Lines are chosen by the weight of the names that they add to the
carry, for their size.
"""

import functools
import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..history.steps import Step
from ..text import quoting
from ..text.touched_files import is_file_name
from ..text.transcript import clip
from .draft import Draft

_LONGEST_LINE = 140
_ALIKE = 3
_SMALL = 30  # tokens
_HALF_WEIGHT_AT = 60  # steps back
_USED, _SEEN = 2.0, 1.0  # the agent wrote the name, or a tool showed it
_DEFINITION = 1.5  # a line that defines a name says most about it
_ON_TASK = 5.0
_LEAST_GAIN = 0.003  # weight for each token: less is padding
_WORD = re.compile(r"\w{3,60}")
_FILE = re.compile(r"(?<![\w-])[\w-]{1,80}+(?:\.[\w-]{1,20}+)++(?!\()")
_CODED = re.compile(r"[a-z][A-Z]|[^\W_]_[^\W_]|[A-Za-z]\d\d|^\d{4,}$")
_DEFINES = re.compile(
    r"\b(?:def|class|function|func|fn|interface|struct|enum|type|const) (?:\([^()]*\) )?(\w{3,60})"
    r"(?= ?[(:={<]| struct| extends| interface)"
)
_MATCH = re.compile(r"([^\s:]+\.\w+)(?::|-(?=\d+-))(?:(\d+)[:-])?(.*)")  # as grep prints one
_FIGURES = re.compile(r"\b\d+")
_NUMBERS = re.compile(r"(?m)^ *\d+: ")
_NUMBERED = re.compile(r"\s*(?:(\d+): )?\s*")


@dataclass(eq=False, slots=True)
class _Source:
    """A file, or a step whose output belongs to no one file."""

    label: str
    id: int = 0
    heat: float = 0.0  # how much the work has lately been about it
    lines: dict[str, tuple[int, str]] = field(default_factory=dict)  # by text: its place, and its number as shown
    chosen: list[str] = field(default_factory=list)


def write(draft: Draft, room: int) -> list[str]:
    """The lines that add most to what the carry shows already."""
    if not draft.steps:
        return []
    sources, weights = _read(draft)
    shown = "\n".join([*draft.selection.lines(), *(line for lines in draft.sections.values() for line in lines)])
    for name in _names(shown):
        weights.pop(name, None)
    on_task = _task_words(draft.notes.task, sources)
    candidates = []
    for source in sources:
        about = sum(weight for word, weight in on_task.items() if word in source.label.lower())
        for text, (_, number) in source.lines.items():
            names = [name for name in _names(text) if name in weights]
            bearing = sum(weight for word, weight in on_task.items() if word in text.lower()) if on_task else 0
            if names or (bearing and text not in shown):
                cost = quoting.cost(f"| {number}{text}")
                factor = (
                    math.sqrt(1 + source.heat) * (1 + about + bearing) * (_DEFINITION if _DEFINES.search(text) else 1)
                )
                candidates.append((source, text, names, cost, factor / cost, bearing / _ON_TASK))

    def gain(at: int) -> float:
        _, _, names, _, factor, bearing = candidates[at]
        return float(factor * (bearing + sum(weights.get(name, 0) for name in names)))

    # A line's gain only falls as others are chosen, so the best one is found without scoring all of them again.
    heap = [(-gain(at), at) for at in range(len(candidates))]
    heapq.heapify(heap)
    whole_room = room
    while heap:
        if room < _SMALL:  # each line's cost was rounded up
            room = whole_room - quoting.cost("\n".join(_written(sources)))
            if room < _SMALL:
                break
        was, at = heapq.heappop(heap)
        if (now := gain(at)) < -was:
            if now > _LEAST_GAIN:
                heapq.heappush(heap, (-now, at))
            continue
        source, text, names, cost, _, _ = candidates[at]
        cost += 0 if source.chosen else quoting.cost(_heading(source))
        if cost <= room and now > _LEAST_GAIN:
            room -= cost
            for name in names if source.chosen else (*names, *_names(source.label)):
                weights.pop(name, None)
            source.chosen.append(text)
    return _written(sources)


def _written(sources: list[_Source]) -> list[str]:
    return [line for source in sorted(sources, key=lambda source: source.id) for line in _lines(source)]


def _read(draft: Draft) -> tuple[list[_Source], dict[str, float]]:
    sources: dict[str, _Source] = {}
    weights: defaultdict[str, float] = defaultdict(float)
    for age, step in zip(range(len(draft.steps), 0, -1), draft.steps, strict=True):
        recency = _HALF_WEIGHT_AT / (_HALF_WEIGHT_AT + age)
        for text, weight in ((f"{step.subject}\n{step.written}", _USED), (_NUMBERS.sub("", step.output), _SEEN)):
            for name in _names(text):
                weights[name] += weight * recency
        for label, lines, heat in _texts(step, draft):
            source = sources.setdefault(label, _Source(label))
            source.id, source.heat = step.id, source.heat + heat * recency
            if step.replaces_file:
                source.lines.clear()
            for line in lines:
                _note(source, line, is_change=step.kind == "edit")
    for age, entry in enumerate(reversed(draft.selection.candidates.entries)):
        for name in _names(entry.text):
            weights[name] += _USED * _HALF_WEIGHT_AT / (_HALF_WEIGHT_AT + 2 * age)
    return [*sources.values(), *_pasted_code(draft)], weights


def _texts(step: Step, draft: Draft) -> Iterator[tuple[str, list[str], float]]:
    """Each source that `step` showed lines of, those lines, and how much it shows the work to be about that."""
    subject = quoting.code(step.subject if step.kind == "command" else draft.work.relative(step.subject), 120)
    if step.kind in ("read", "edit") and step.paths and not step.failed:
        parts = re.split(r"(?m)^\*\*\* ?(?:Update|Add) File:(.*)", step.written or step.output)
        files = (
            zip(parts[1::2], parts[2::2], strict=True)
            if step.kind == "edit" and parts[1:]
            else [(step.paths[0], step.written or step.output)]
        )
        for path, text in files:
            yield _file(path, draft), text.split("\n"), 1.0
    elif step.kind in ("command", "process", "search", "delegation"):
        what = {"search": "search for", "delegation": "subagent's report on"}.get(step.kind, "command")
        lines, path = step.subject.split("\n")[1:] if step.kind == "command" else [], ""
        is_search = step.kind == "search" or (
            step.kind == "command" and re.match(r"(?:e?grep|rg|git grep) ", step.subject)
        )
        for line in step.output.split("\n"):
            if is_search and (match := _MATCH.match(line)):
                path, line = match[1], f"  {match[2]}: {match[3]}" if match[2] else f"  {match[3]}"
                lines.append(draft.work.relative(path))
            if path and line.startswith("  "):
                yield _file(path, draft), [line], 0.0
            else:
                path = line if is_search and is_file_name(line) else ""
                lines.append(line if step.kind == "process" else draft.work.relative(line))
        yield f"{what} {subject}", _without_runs(lines), 0.0
        if step.written:
            yield f"what a subagent was asked, in {subject}", step.written.split("\n")[1:], 0.0


def _without_runs(lines: list[str]) -> list[str]:
    """Of the lines of a log that differ only in their figures, the last few."""
    shapes: Counter[str] = Counter()
    kept = []
    for line in reversed(lines):
        shapes[shape := _FIGURES.sub("", line)] += 1
        if shapes[shape] <= _ALIKE:
            kept.append(line)
    return kept[::-1]


def _file(path: str, draft: Draft) -> str:
    return f"file {quoting.code(draft.work.relative(path.strip()), 300)}"


def _pasted_code(draft: Draft) -> Iterator[_Source]:
    """The definitions in the user's pastes that the conversation has no room for."""
    for entry in draft.selection.candidates.entries:
        if entry.role == "user" and not draft.selection.is_whole(entry):
            source = _Source("code that the user pasted", entry.ids[-1])
            for line in filter(_DEFINES.search, entry.text.splitlines()):
                _note(source, line, is_change=False)
            yield source


def _note(source: _Source, line: str, *, is_change: bool) -> None:
    removed = is_change and line.startswith("-")
    line = line[1:] if is_change and line[:1] in "+- " else line
    start = _NUMBERED.match(line)
    assert start
    if len(text := line[start.end() :].rstrip()) < 4:
        return
    text = clip(text, _LONGEST_LINE)
    if removed:
        source.lines.pop(text, None)
    elif start[1] or text not in source.lines:
        source.lines[text] = (
            (int(start[1][:9]), f"{start[1]}: " if _DEFINES.search(text) else "")
            if start[1]
            else (10**9 + len(source.lines), "")
        )


def _names(text: str) -> set[str]:
    names = set(filter(_is_coded, _WORD.findall(text)))
    names.update(filter(is_file_name, _FILE.findall(text) if "." in text else ()), _DEFINES.findall(text))
    return names


@functools.lru_cache(maxsize=2**14)
def _is_coded(word: str) -> bool:
    return bool(_CODED.search(word))


def _task_words(task: str, sources: list[_Source]) -> dict[str, float]:
    """The task's words, each weighed by how few lines have it."""
    words = {word for word in _WORD.findall(task[:2000].lower()) if len(word) > 3}
    text = "\n".join(line for source in sources for line in (source.label, *source.lines)).lower() if words else ""
    counts = Counter({word: text.count(word) for word in words})
    return {word: _ON_TASK / math.sqrt(count) for word, count in counts.most_common()[::-1] if count}


def _heading(source: _Source) -> str:
    return f"- #{source.id} {source.label}"


def _lines(source: _Source) -> list[str]:
    chosen = sorted(source.chosen, key=source.lines.__getitem__)
    return [_heading(source), *(quoting.quote_tool(source.lines[text][1] + text) for text in chosen)] if chosen else []
