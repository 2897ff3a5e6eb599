"""`--auto-task-state`: the bullets under known headings in a repository's own notes."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import Refusal
from ..core.files import read_text
from ..text.transcript import clip
from .packet import PacketMasker

MAX_FILES = 12
MAX_ITEMS = 5
MAX_ITEM_CHARACTERS = 500
MAX_FILE_BYTES = 2**20

_FIELDS = {
    "completed_work": "completed( work| tasks)?|work completed|done|finished",
    "in_progress": "(work )?in progress|current work|wip|ongoing",
    "known_blockers": "(known |current )?blockers?|blocked|known issues",
    "do_not_touch": "(do not|don t) (touch|modify|change|edit)|off limits|out of scope",
    "next_recommended_task": "next( recommended)?( steps?| tasks?)?|up next",
}
_FENCE = re.compile(r"\s*+(?:(?:[-*+]|\d{1,3}[.)])\s++)?(`{3,}+(?!.*`)|~{3,}+)")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s(.*))?$")
_UNDERLINE = re.compile(r" {0,3}(=+|-+)\s*$")
_BOLD_LINE = re.compile(r"(\*\*|__)([^*_]{1,80})\1:?\s*$")
_RULE = re.compile(r"[-*_\s]+$")
_BULLET = re.compile(r"\s*+(?:[-*+•]|\d{1,3}[.)])\s++(?:\[([ xX])\](?:\s++|$))?(.*)")
_NOTHING = {"", "none", "none yet", "nothing", "nothing yet", "n/a", "tbd"}


@dataclass(slots=True)
class Found:
    items: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in _FIELDS})
    skipped: list[str] = field(default_factory=list)  # why a file was not read


def find_task_state(repo: Path, screen: PacketMasker) -> Found:
    """Masked bullets for each field of a packet's `task_state`."""
    found = Found()
    seen: set[tuple[str, str]] = set()
    for path in _documents(repo, found.skipped)[:MAX_FILES]:
        try:
            text = read_text(path, MAX_FILE_BYTES)
        except Refusal as refusal:
            found.skipped.append(str(refusal))
            continue
        for name, lines in _bullets(text):
            item = " ".join(" ".join(lines).split())
            empty = item.lower().strip("._*()") in _NOTHING
            if not empty and (name, item) not in seen and len(found.items[name]) < MAX_ITEMS:
                seen.add((name, item))
                found.items[name].append(clip(screen(item, str(path)), MAX_ITEM_CHARACTERS))
    return found


def _documents(repo: Path, skipped: list[str]) -> list[Path]:
    def inside(path: Path) -> bool:
        if Path(os.path.realpath(path)).is_relative_to(os.path.realpath(repo)):
            return True
        skipped.append(f"{path} is a link that leads out of the repository")
        return False

    top = _listing(repo)
    paths = [path for name in ("progress.md", "readme.md") for path in top if path.name.lower() == name]
    for folder in top:
        if folder.name.lower() == "docs" and inside(folder):
            paths += [path for path in _listing(folder) if path.suffix.lower() == ".md" and path.name[0] != "."]
    return [path for path in paths if inside(path)]


def _listing(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def _bullets(text: str) -> list[tuple[str, list[str]]]:
    """Each bullet's field and lines. A deeper heading that we don't know stays in its section."""
    bullets: list[tuple[str, list[str]]] = []
    sections: list[tuple[int, str]] = []
    item: list[str] | None = None
    previous = ""
    for line in _prose(text):
        if heading := _heading(line, previous if item is None else ""):
            level, name = heading[0], _field(heading[1])
            sections = [section for section in sections if section[0] < level]
            sections.append((level, name or (sections[-1][1] if sections else "")))
            item, line = None, ""
        elif not line.strip() or _RULE.match(line):
            item, line = None, ""
        elif bullet := _BULLET.match(line):
            item, name = [bullet[2]], sections[-1][1] if sections else ""
            # An open box is not completed work, and a ticked one is no longer a blocker or a task.
            if name and (not bullet[1] or name == "do_not_touch" or (bullet[1] != " ") == (name == "completed_work")):
                bullets.append((name, item))
        elif item is not None:
            item.append(line)
        previous = line
    return bullets


def _heading(line: str, previous: str) -> tuple[int, str] | None:
    if match := _HEADING.match(line):
        return len(match[1]), match[2] or ""
    if previous and (match := _UNDERLINE.match(line)):
        return (1 if "=" in match[1] else 2), previous
    if match := _BOLD_LINE.match(line):
        return 7, match[2]
    return None


def _field(heading: str) -> str:
    words = " ".join(re.findall("[a-z]+", heading[:200].lower().partition("(")[0]))
    return next((name for name, pattern in _FIELDS.items() if re.fullmatch(pattern, words)), "")


def _prose(text: str) -> Iterator[str]:
    """The lines, blank where they are code or a comment."""
    fence, in_comment = "", False
    for line in text.split("\n"):
        if fence:
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                fence = ""
        elif in_comment or line.lstrip().startswith("<!--"):
            in_comment = "-->" not in line
        elif opening := _FENCE.match(line):
            fence = opening[1]
        else:
            yield line
            continue
        yield ""
