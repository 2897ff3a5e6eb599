"""`--auto-task-state`: the bullets under known headings in a repository's own notes."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent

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
# Notes are seldom strict Markdown: a bold line serves as a heading, and "•" as a bullet.
_BOLD_LINE = re.compile(r"^(\*\*|__)([^*_\n]{1,80})\1:?[ \t]*$", re.MULTILINE)
_LOOSE_BULLET = re.compile(r"^([ \t]*+)[-*+•][ \t\xa0]", re.MULTILINE)
_LOOSE_HEADING = re.compile(r"^(#{1,6})[\xa0\u3000]", re.MULTILINE)  # or its bullets would join the section above
_CHECKBOX = re.compile(r"\[([ xX])\](?:\s|$)")
_NOTHING = {"", "none", "none yet", "nothing", "nothing yet", "n/a", "tbd"}


@dataclass(slots=True)
class NotedTasks:
    """What a repository's notes say, by field of a packet's `task_state`."""

    items: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in _FIELDS})
    skipped: list[str] = field(default_factory=list)  # why a file was not read


def find_task_state(repo: Path, masker: PacketMasker) -> NotedTasks:
    """Masked bullets for each field of a packet's `task_state`."""
    found = NotedTasks()
    seen: set[tuple[str, str]] = set()
    for path in _documents(repo, found.skipped)[:MAX_FILES]:
        try:
            text = read_text(path, MAX_FILE_BYTES)
        except Refusal as refusal:
            found.skipped.append(str(refusal))
            continue
        for name, item in _bullets(text):
            empty = item.lower().strip("._*()") in _NOTHING
            if not empty and (name, item) not in seen and len(found.items[name]) < MAX_ITEMS:
                seen.add((name, item))
                found.items[name].append(clip(masker(item, str(path)), MAX_ITEM_CHARACTERS))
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


def _bullets(text: str) -> Iterator[tuple[str, str]]:
    """Each bullet's field and its text on one line. A deeper heading that we don't know stays in its section."""
    from markdown_it import MarkdownIt  # slow to load, and most packets are made without notes

    # Only blocks are parsed. A quoted bullet is not the writer's own, but one indented like code is.
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).disable(["inline", "blockquote", "reference"])
    text = _LOOSE_HEADING.sub(r"\1 ", text)
    blocks = parser.parse(_LOOSE_BULLET.sub(r"\1- ", _BOLD_LINE.sub(r"###### \2", text)))
    tokens = [t for b in blocks for t in (parser.parse(dedent(b.content)) if b.type == "code_block" else [b])]
    sections = [("h0", "")]
    for token, following, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.type == "heading_open":
            sections = [section for section in sections if section[0] < token.tag]
            sections.append((token.tag, _field(following.content) or sections[-1][1]))
        elif (token.type, following.type) == ("list_item_open", "paragraph_open") and (name := sections[-1][1]):
            box = _CHECKBOX.match(after.content)
            # An open box is not completed work, and a ticked one is no longer a blocker or a task.
            if not box or name == "do_not_touch" or (box[1] != " ") == (name == "completed_work"):
                yield name, " ".join(after.content[box.end() if box else 0 :].split())


def _field(heading: str) -> str:
    words = " ".join(re.findall("[a-z]+", heading[:200].lower().partition("(")[0]))
    return next((name for name, pattern in _FIELDS.items() if re.fullmatch(pattern, words)), "")
