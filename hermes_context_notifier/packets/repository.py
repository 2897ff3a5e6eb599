"""What a repository says of its work: git's state, and the bullets under known headings in its notes. It only reads."""

import itertools
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent

from ..base.errors import Refusal
from ..base.files import read_text
from ..base.text import clip
from .packet import ChangedFile, PacketMasker, Repo

MAX_CHANGED_FILES = 1000
TIMEOUT = 30
# All that git is given. It has no use for the agent's API keys, and inside a git hook GIT_DIR and its
# like point at the hook's repository, whatever folder was asked for.
_VARIABLES = (
    *("PATH", "LD_LIBRARY_PATH", "DEVELOPER_DIR", "SYSTEMROOT", "TMPDIR", "SUDO_UID"),
    *("HOME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "XDG_CONFIG_HOME"),
    *("GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES"),
)

MAX_FILES = 12
MAX_ITEMS = 5
MAX_ITEM_CHARACTERS = 500
MAX_FILE_BYTES = 2**20
MAX_MARKS = 60_000  # in all notes together: parsing costs by the line and the list item, not by the byte
_MARK = re.compile(r"\n|(?:[-*+•]|\d[.)])[ \t\xa0]")

_FIELDS = {
    "completed_work": "completed( work| tasks)?|work completed|done|finished",
    "in_progress": "(work )?in progress|current work|wip|ongoing",
    "known_blockers": "(known |current )?blockers?|blocked|known issues",
    "do_not_touch": "(do not|don t) (touch|modify|change|edit)|off limits|out of scope",
    "next_recommended_task": "next( recommended)?( steps?| tasks?)?|up next|to ?do|remaining( work)?",
}
# Notes are seldom strict Markdown: a bold line serves as a heading, and "•" as a bullet.
_BOLD_LINE = re.compile(r"^(\*\*|__)([^*_\n]{1,80})\1:?[ \t]*$", re.MULTILINE)
_LOOSE_BULLET = re.compile(r"^([ \t]*+)[-*+•][ \t\xa0]", re.MULTILINE)
_LOOSE_HEADING = re.compile(r"^(#{1,6})[\xa0\u3000]", re.MULTILINE)  # or its bullets would join the section above
_CHECKBOX = re.compile(r"\[([ xX])\](?:\s|$)")
_NOTHING = re.compile(
    r"(?:none|nothing|n a|tbd|todo|no(?: known| open| current)? (?:blockers|issues))?"
    r"(?: (?:yet|known|currently|so far|for now|right now|at (?:this time|present|the moment)))?"
)
_BLANK = re.compile(r"\[[^\[\]]*\](?![(\[])|<[^<>:@]*>|\{[^{}]*\}|_{3}")  # of a template; not a link
_HEADING_PARTS = re.compile(r"[/&,:(|—–]| - | (?:and|or|for|in this|this|so far|as of|since)\b")
_NOT_DONE = re.compile(r"\b(?:not|won t|deferred|postponed|planned|pending|future|later)\b")
_UNLISTED = "-"  # a section whose bullets belong to no field


@dataclass(slots=True)
class NotedTasks:
    """What a repository's notes say, by field of a packet's `task_state`."""

    items: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in _FIELDS})
    skipped: list[str] = field(default_factory=list)  # why a file was not read


def read_repo(folder: Path, masker: PacketMasker) -> Repo:
    """The state of `folder`, masked. `git_available` is false without git, or outside a work tree."""
    path = masker(str(folder), "--repo")
    if _git(folder, "rev-parse", "--is-inside-work-tree") != "true":
        return Repo.without_git(path)
    status = _git(folder, "status", "--porcelain", "-z", "--untracked-files=normal")
    changes = _changes(status or "")
    lines, files = [], []
    for code, *names in changes[:MAX_CHANGED_FILES]:
        names = [masker(name, "a changed file's name") for name in names]
        lines.append(f"{code} {' -> '.join(names)}".replace("\n", "\\n"))
        files.append(ChangedFile(path=names[-1], status=code.strip()))
    # Without a note, a short list would pass for the whole truth.
    note = {}
    if status is None:
        note["note"] = "git status failed, so the changed files are not known"
    elif len(changes) > len(files):
        note["note"] = f"only the first {len(files)} of {len(changes)} changed files are listed"
    return Repo(
        path=path,
        git_available=True,
        branch=masker(_git(folder, "symbolic-ref", "-q", "HEAD") or "", "the branch").removeprefix("refs/heads/")
        or None,
        head=_git(folder, "rev-parse", "--verify", "-q", "--short", "HEAD"),
        status_short="\n".join(lines),
        changed_files=files,
        **note,
    )


def find_task_state(repo: Path, masker: PacketMasker) -> NotedTasks:
    """Masked bullets for each field of a packet's `task_state`."""
    found = NotedTasks()
    seen: set[tuple[str, str]] = set()
    room = MAX_MARKS
    for path in _documents(repo, found.skipped)[:MAX_FILES]:
        try:
            text = read_text(path, MAX_FILE_BYTES)
        except Refusal as refusal:
            found.skipped.append(str(refusal))
            continue
        marks = [mark.start() for mark in itertools.islice(_MARK.finditer(text), room + 1)]
        if len(marks) > room:
            text = text[: text.rfind("\n", 0, marks[room] + 1) + 1]
            found.skipped.append(f"the end of {path}, past the limit of {MAX_MARKS:,} lines and bullets in all notes")
        room = max(0, room - len(marks))
        for name, item in _bullets(text):
            if not _is_empty(item) and (name, item) not in seen and len(found.items[name]) < MAX_ITEMS:
                seen.add((name, item))
                found.items[name].append(clip(masker(item, str(path)), MAX_ITEM_CHARACTERS))
    return found


def _changes(status: str) -> list[tuple[str, ...]]:
    """Each change as its two-letter code, a former name if it has one, and its name."""
    fields = iter(filter(None, status.split("\0")))
    changes: list[tuple[str, ...]] = []
    for entry in fields:
        code, name = entry[:2], entry[3:]
        changes.append((code, next(fields, ""), name) if {"R", "C"} & set(code) else (code, name))
    return changes


def _git(folder: Path, *arguments: str) -> str | None:
    try:
        result = subprocess.run(
            # No index refresh and no file monitor: a status must neither write nor start a daemon.
            ["git", "--no-optional-locks", "-c", "core.fsmonitor=", "-C", str(folder), *arguments],
            env={name: value for name in _VARIABLES if (value := os.getenv(name))},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return result.stdout.decode("utf-8", "replace").rstrip("\r\n")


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
    labels: dict[int, str] = {}  # by depth, the field that a line such as "Out of scope:" gives the bullets under it
    for token, following, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.type == "heading_open":
            sections, labels = [section for section in sections if section[0] < token.tag], {}
            sections.append((token.tag, _field(following.content) or sections[-1][1]))
        elif token.type == "paragraph_open" and not token.level:
            line = following.content.rpartition("\n")[2]
            labels = {0: _field(line)} if line.rstrip("*_").endswith(":") or len(line.split()) < 4 else labels
        elif (token.type, following.type) == ("list_item_open", "paragraph_open"):
            box = _CHECKBOX.match(after.content)
            # A label on the line after a bullet is parsed as that bullet's continuation.
            item, _, last = after.content[box.end() if box else 0 :].rpartition("\n")
            next_label = _field(last) if item and last.rstrip("*_").endswith(":") else ""
            item = " ".join((item if next_label else f"{item} {last}").split())
            label, _, rest = item.partition(":")
            own = _field(label, whole=True)
            labels = {depth: name for depth, name in labels.items() if depth < token.level} | {token.level: own}
            name = next(filter(None, [*reversed(labels.values()), sections[-1][1]]), _UNLISTED)
            labels = {0: next_label} if next_label else labels
            # An open box is not completed work, and a ticked one is no longer a blocker or a task.
            is_current = not box or name == "do_not_touch" or (box[1] != " ") == (name == "completed_work")
            if is_current and name != _UNLISTED and (sections[-1][1] or labels.get(0)):
                yield name, rest.lstrip("*_ ") if own else item


def _field(heading: str, *, whole: bool = False) -> str:
    """The field that a heading or one of its parts names. `_UNLISTED` if it names two, or what is not done."""
    heading = heading[:200].lower()
    parts = [" ".join(re.findall("[a-z]+", part)) for part in ([heading] if whole else _HEADING_PARTS.split(heading))]
    named = [name for part in parts for name, pattern in _FIELDS.items() if re.fullmatch(pattern, part)]
    if not named:
        return _UNLISTED if _NOT_DONE.match(parts[0]) and not (whole and len(parts[0].split()) > 3) else ""
    return _UNLISTED if "completed_work" in named and len(set(named)) > 1 else named[0]


def _is_empty(item: str) -> bool:
    """Whether a bullet says that there is nothing, or is a template's line with its blanks unfilled."""
    if _BLANK.search(item):
        item = re.sub(r"^[^:]{0,30}:(?!/)", "", _BLANK.sub("", item))
    return bool(_NOTHING.fullmatch(" ".join(re.findall(r"[^\W_]+", item.lower()))))
