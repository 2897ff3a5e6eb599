"""Lists what the files being worked on define and call, so that a continuation need not guess at a name."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..base import quoting
from ..base.text import clip
from .steps import Step
from .work import WorkState

_DEFINITION = re.compile(
    r"(?:(?:export|default|async|pub(?:\(\w+\))?|public|private|protected|static|abstract) )*"
    r"(?:(?:def|class|function|func|fun|fn|interface|struct|enum|trait|type) (?:\([^()]*\) )?(\w+)"
    r"(?= ?[(:={<\[]| struct| extends| implements| interface)"
    r"|(?:const (?=[A-Z_]{4}|\w+ = (?:async |use\w+)?\(.*=>)|(?<=export )const )(\w+)"
    r"|(?:(?<=private )|(?<=public )|(?<=protected )|(?<=async )|(?<=static ))(\w+)\()"
)
_CALL = re.compile(r"(?<![\w.])[\w.]++(?=\()")
_SEVERAL_WORDS = re.compile(r"[a-z][A-Z]|[a-z]_[a-z]")  # a name of one word can be guessed
_MARGIN = re.compile(r"(?:\d+: )?[-+]?\s*")
_PATCHED_FILE = re.compile(r"(?m)^\*\*\* ?(?:Update|Add) File:(.*)")
_TEST = re.compile(r"(?:\b|_)(?:tests?|spec)[_./]")
_LONGEST_LINE = 120
_PER_FILE = 20
_NEARLY_FULL, _MOST_MISSES = 200, 3  # tokens left, and files that then do not fit, after which no more are read


@dataclass
class _File:
    definitions: dict[str, str] = field(default_factory=dict)  # by name
    calls: Counter[str] = field(default_factory=Counter)

    def read(self, text: str) -> None:
        """Take in lines of the file, or of a change to it."""
        for line in text.split("\n"):
            code = _MARGIN.sub("", line[:300], count=1)
            if not (found := _DEFINITION.match(code)):
                for call in filter(_SEVERAL_WORDS.search, _CALL.findall(code)) if "(" in code else ():
                    self.calls[call] += -1 if line.startswith("-") else 1
            elif line.startswith("-"):
                self.definitions.pop(found[found.lastindex or 0], None)
            elif not (name := found[found.lastindex or 0]).lower().startswith("test"):  # nothing calls a test
                self.definitions[name] = clip(code.rstrip(" {"), _LONGEST_LINE)


def write(steps: Sequence[Step], work: WorkState, task: str, room: int) -> list[str]:
    """A block for each file that fits: those that `task` names, then changed source, then the rest, latest first."""
    files: dict[str, list[str]] = {}
    for step in steps:
        for path, text in _texts(step, work):
            known = files.pop(path, [])
            files[path] = [text] if step.replaces_file else [*known, text]
    wanted = set(re.findall(r"\w{4,}", task[:2000].lower()))
    used = set(re.findall(r"\w+", " ".join(f"{step.subject} {step.written}" for step in steps)))
    blocks, misses = [], 0

    def rank(path: str) -> tuple[bool, bool]:
        return any(word in path.lower() for word in wanted), path in work.changed and not _TEST.search(path)

    for path in sorted(files, key=rank)[::-1]:
        file = _File()
        file.read("\n".join(files[path]))
        definitions = file.definitions
        chosen = sorted(definitions, key=lambda name: name not in used)[:_PER_FILE]
        lines = [line for name, line in definitions.items() if name in chosen]
        calls = [name for name, _ in (+file.calls).most_common() if name.rpartition(".")[2] not in chosen]
        lines += [f"(calls {', '.join(calls[:_PER_FILE])})"] * bool(calls)
        block = "\n".join([f"- {quoting.code(path, 300)}", *map(quoting.quote_tool, lines)])
        if lines and (cost := quoting.cost(block)) <= room:
            blocks.append(block)
            room -= cost
        elif lines and room < _NEARLY_FULL and (misses := misses + 1) == _MOST_MISSES:
            break
    return blocks


def _texts(step: Step, work: WorkState) -> Iterator[tuple[str, str]]:
    """Each file that `step` read or changed, with the text of it that the step holds."""
    if step.kind in ("read", "edit") and step.paths and not step.failed:
        parts = _PATCHED_FILE.split(step.written)[1:] or [step.paths[0], step.written or step.output]
        for path, text in zip(parts[::2], parts[1::2], strict=True):
            yield work.relative(path.strip()), text
