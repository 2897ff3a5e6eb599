"""Chooses the lines of code and output that the work keeps returning to, each under its file or command.

Names are what cannot be guessed: identifiers, files and long numbers.
A name weighs more the more often and the more lately it was used, most of all by the agent itself. Lines are chosen by
the weight of the names that they add to the carry, for their length.
"""

import functools
import heapq
import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ..base import quoting
from ..base.text import clip
from .conversation import Selection
from .shell import KNOWN_EXTENSION, is_file_name
from .steps import Step
from .work import WorkState

_WORD = re.compile(r"\w+")
_ONLY_WORDS = bytes(byte if _WORD.match(chr(byte)) else ord(" ") for byte in range(256))
# A file's name is found by its ending, which is far quicker than trying every word.
_FILE_END = re.compile(rf"\.(?<=\w\.)(?:{KNOWN_EXTENSION.pattern})(?![\w(-]|\.[\w-])")
_REVERSED_STEM = re.compile(r"[\w-]+(?:\.[\w-]+)*")
_CODED = re.compile(r"[a-z][A-Z]|[^\W_]_[^\W_]|[A-Za-z]\d\d|^\d{4,}$")
_KEYWORDS = frozenset(("def", "class", "function", "func", "fn", "interface", "struct", "enum", "type", "const"))
_DEFINES = re.compile(
    rf"\b(?:{'|'.join(sorted(_KEYWORDS))}) (?:\([^()]*\) )?(\w{{3,60}})(?= ?[(:={{<]| struct| extends| interface)"
)

_LONGEST_LINE = 140
_ALIKE = 3
_SMALL = 30  # tokens
_HALF_WEIGHT_AT = 60  # steps back
_USED, _SEEN = 2.0, 1.0  # the agent wrote the name, or a tool showed it
_DEFINITION = 1.5  # a line that defines a name says most about it
_ON_TASK = 5.0
_LEAST_GAIN = 0.003  # weight for each token: less is padding
_UNNUMBERED = 10**9  # the places of lines without a number start here
_MATCH = re.compile(r"([^\s:]+\.\w+)(?::|-(?=\d+-))(?:(\d+)[:-])?(.*)")  # as grep prints one
_FIGURES = re.compile(r"\d(?<!\w\d)\d*")
_NUMBERS = re.compile(r"\n *\d+: ")


@dataclass(eq=False, slots=True)
class _Source:
    """A file, or a step whose output belongs to no one file."""

    label: str
    id: int = 0
    heat: float = 0.0  # how much the work has lately been about it
    lines: dict[str, int] = field(default_factory=dict)  # by text: its place
    chosen: list[str] = field(default_factory=list)


def write(steps: Sequence[Step], work: WorkState, selection: Selection, task: str, shown: str, room: int) -> list[str]:
    """The lines that add most to `shown`, the rest of the carry."""
    if not steps:
        return []
    sources, weights = _read(steps, work, selection)
    weights.update(dict.fromkeys(names_in(shown), 0.0))
    # A line's gain only falls as others are chosen, so the best one is found without scoring all of them again.
    heap = list(_candidates(sources, weights, _task_words(task, sources), shown))
    heapq.heapify(heap)
    whole_room, weight_of = room, weights.__getitem__
    while heap:
        if room < _SMALL:  # each line's cost was rounded up
            room = whole_room - quoting.cost("\n".join(_written(sources)))
            if room < _SMALL:
                break
        was, order, at, text, names, factor, bearing = heapq.heappop(heap)
        if (gain := factor * (sum(map(weight_of, names)) + bearing)) < -was:
            if gain > _LEAST_GAIN:
                heapq.heappush(heap, (-gain, order, at, text, names, factor, bearing))
            continue
        source = sources[at]
        cost = quoting.cost(f"| {_shown(source, text)}") + (0 if source.chosen else quoting.cost(_heading(source)))
        if cost <= room:
            room -= cost
            weights.update(dict.fromkeys(names if source.chosen else (*names, *names_in(source.label)), 0.0))
            source.chosen.append(text)
    return _written(sources)


def _candidates(
    sources: list[_Source], weights: dict[str, float], on_task: dict[str, float], shown: str
) -> Iterator[tuple[float, int, int, str, tuple[str, ...], float, float]]:
    """For each line that adds something: minus its gain, its order, its source's index, and what gives that gain.

    They are tuples of plain values, since thousands of objects would start a collection that stalls the gateway.
    """
    order, weight_of = itertools.count(), weights.__getitem__
    for at, source in enumerate(sources):
        about = sum(weight for word, weight in on_task.items() if word in source.label.lower())
        warmth = math.sqrt(1 + source.heat)
        for text in source.lines:
            names = tuple(names_in(text))
            bearing = sum(weight for word, weight in on_task.items() if word in text.lower()) if on_task else 0
            if not (weight := sum(map(weight_of, names))) and (not bearing or text in shown):
                continue
            size = 2 + len(text) / 3  # in tokens, roughly: only the lines that are chosen are measured
            factor = warmth * (1 + about + bearing) * (_DEFINITION if defines(text) else 1) / size
            if (gain := factor * (weight + bearing / _ON_TASK)) > _LEAST_GAIN:
                yield -gain, next(order), at, text, names, factor, bearing / _ON_TASK


def _written(sources: list[_Source]) -> list[str]:
    return [line for source in sorted(sources, key=lambda source: source.id) for line in _lines(source)]


def _read(steps: Sequence[Step], work: WorkState, selection: Selection) -> tuple[list[_Source], dict[str, float]]:
    sources: dict[str, _Source] = {}
    weights: defaultdict[str, float] = defaultdict(float)
    for age, step in zip(range(len(steps), 0, -1), steps, strict=True):
        recency = _HALF_WEIGHT_AT / (_HALF_WEIGHT_AT + age)
        output = _NUMBERS.sub("\n", f"\n{step.output}")
        for text, weight in ((f"{step.subject}\n{step.written}", _USED), (output, _SEEN)):
            for name in names_in(text):
                weights[name] += weight * recency
        for label, lines, heat in _texts(step, work):
            source = sources.setdefault(label, _Source(label))
            source.id, source.heat = step.id, source.heat + heat * recency
            if step.replaces_file:
                source.lines.clear()
            _note(source, lines, is_change=step.kind == "edit")
    for age, entry in enumerate(reversed(selection.entries)):
        for name in names_in(entry.text):
            weights[name] += _USED * _HALF_WEIGHT_AT / (_HALF_WEIGHT_AT + 2 * age)
    return [*sources.values(), *_pasted_code(selection)], weights


def _texts(step: Step, work: WorkState) -> Iterator[tuple[str, list[str], float]]:
    """Each source that `step` showed lines of, those lines, and how much it shows the work to be about that."""
    subject = quoting.code(step.subject if step.kind == "command" else work.relative(step.subject), 120)
    if step.kind in ("read", "edit") and step.paths and not step.failed:
        parts = re.split(r"(?m)^\*\*\* ?(?:Update|Add) File:(.*)", step.written or step.output)
        files = (
            zip(parts[1::2], parts[2::2], strict=True)
            if step.kind == "edit" and parts[1:]
            else [(step.paths[0], step.written or step.output)]
        )
        for path, text in files:
            yield _file(path, work), text.split("\n"), 1.0
    elif step.kind in ("command", "process", "search", "delegation"):
        what = {"search": "search for", "delegation": "subagent's report on"}.get(step.kind, "command")
        lines, path = step.subject.split("\n")[1:] if step.kind == "command" else [], ""
        is_search = step.kind == "search" or (
            step.kind == "command" and re.match(r"(?:e?grep|rg|git grep) ", step.subject)
        )
        for line in step.output.split("\n"):
            if is_search and (match := _MATCH.match(line)):
                path, line = match[1], f"  {match[2]}: {match[3]}" if match[2] else f"  {match[3]}"
                lines.append(work.relative(path))
            if path and line.startswith("  "):
                yield _file(path, work), [line], 0.0
            else:
                path = line if is_search and is_file_name(line) else ""
                lines.append(line if step.kind == "process" else work.relative(line))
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


def _file(path: str, work: WorkState) -> str:
    return f"file {quoting.code(work.relative(path.strip()), 300)}"


def _pasted_code(selection: Selection) -> Iterator[_Source]:
    """The definitions in the user's pastes that the conversation has no room for."""
    for entry in selection.entries:
        if entry.role == "user" and not selection.is_whole(entry):
            source = _Source("code that the user pasted", entry.ids[-1])
            _note(source, filter(defines, entry.text.splitlines()), is_change=False)
            yield source


def _note(source: _Source, lines: Iterable[str], *, is_change: bool) -> None:
    known = source.lines
    for line in lines:
        removed = is_change and line.startswith("-")
        text = (line[1:] if is_change and line[:1] in "+- " else line).lstrip()
        number, colon, rest = text.partition(": ")
        is_numbered = colon and number.isdecimal()
        if len(text := (rest if is_numbered else text).strip()) < 4:
            continue
        text = clip(text, _LONGEST_LINE)
        if removed:
            known.pop(text, None)
        elif is_numbered:
            known[text] = int(number[:9])
        else:
            known.setdefault(text, _UNNUMBERED + len(known))


def _task_words(task: str, sources: list[_Source]) -> dict[str, float]:
    """The task's words, each weighed by how few lines have it."""
    words = {word for word in _words_in(task[:2000].lower()) if len(word) > 3}
    text = "\n".join(line for source in sources for line in (source.label, *source.lines)).lower() if words else ""
    counts = Counter({word: text.count(word) for word in words})
    return {word: _ON_TASK / math.sqrt(count) for word, count in counts.most_common()[::-1] if count}


def _heading(source: _Source) -> str:
    return f"- #{source.id} {source.label}"


def _shown(source: _Source, text: str) -> str:
    """A line, with its number if it is a definition."""
    return f"{source.lines[text]}: {text}" if source.lines[text] < _UNNUMBERED and defines(text) else text


def _lines(source: _Source) -> list[str]:
    chosen = (_shown(source, text) for text in sorted(source.chosen, key=source.lines.__getitem__))
    return [_heading(source), quoting.quote_tool("\n".join(chosen))] if source.chosen else []


def _words_in(text: str) -> list[str]:
    """The runs of letters, digits and underscores in `text`."""
    return text.encode().translate(_ONLY_WORDS).decode().split() if text.isascii() else _WORD.findall(text)


def names_in(text: str) -> set[str]:
    """The names that `text` has."""
    words = set(_words_in(text))
    names = set(filter(_is_coded, words))
    if "." in text:
        names.update(map(_file_name, _FILE_END.finditer(text)))
    if not _KEYWORDS.isdisjoint(words):
        names.update(_DEFINES.findall(text))
    return names


def defines(line: str) -> bool:
    """Whether `line` defines a function, a type or a constant."""
    return not _KEYWORDS.isdisjoint(_words_in(line)) and _DEFINES.search(line) is not None


def _file_name(end: re.Match[str]) -> str:
    stem = _REVERSED_STEM.match(end.string[max(0, end.start() - 100) : end.start()][::-1])
    assert stem
    return stem[0][::-1] + end[0]


@functools.lru_cache(maxsize=2**15)
def _is_coded(word: str) -> bool:
    return len(word) <= 64 and _CODED.search(word) is not None
