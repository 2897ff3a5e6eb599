"""What a continuity file holds, and how it is written and read.

Any text can stand in one and come back unchanged. The reader also takes the dialogue-handoff plugin's files, in
either layout, and those that a person has edited.
"""

import os
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from ..base.errors import Refusal
from ..base.files import read_text
from ..base.text import UNPRINTABLE, clip, printable
from ..state.masking import mask

GAP = r"[^\S\n]++"  # between the words of a heading; pasting can turn a space into a no-break one

# A line that could pass for structure gains a backslash, as does one that already looks escaped.
_STRUCTURE = rf"\\*+(?: {{0,3}}(?:##{GAP}|###{GAP}Exchange{GAP}@)|(?:USER|HERMES|ASSISTANT):)"
_TO_GUARD = re.compile(rf"\n(?={_STRUCTURE})", re.IGNORECASE)
_GUARDED = re.compile(rf"\n\\(?={_STRUCTURE})", re.IGNORECASE)
# Characters that an editor, or reading the file, would change become numeric references as in Markdown.
_FRAGILE = re.compile(rf"[{UNPRINTABLE}\u2028\u2029&](?:(?<!&)|(?=#[0-9]{{1,5}};))")
_REFERENCE = re.compile(r"&#([0-9]{1,5});")


MAX_BYTES = 4 * 2**20
MAX_PATHS = 8
TITLE = "# DIALOGUE-HANDOFF"
# The older plugin escapes nothing, so only a file with this comment is unescaped.
SIGNATURE = "<!-- hermes-context-notifier:"
_COMMENT = SIGNATURE + " newest first; edit freely, but keep this line, which says that text is escaped. hint={} -->"

_COMMAND = re.compile(r"\s*+/([A-Za-z][\w:-]*+)(?:@\w++)?(?:\s|$)")
_TOP_FOLDERS = re.compile(
    "app|bin|boot|data|dev|etc|home|lib|media|mnt|opt|proc|root|sbin|srv|sys|tmp|usr|var|workspace"
    "|Applications|Library|Users|Volumes"
)
_MARGIN = 20_000  # longer than any secret


_TITLE = re.compile(rf"^ {{0,3}}#{GAP}DIALOGUE-HANDOFF\b.*", re.MULTILINE | re.IGNORECASE)
_SECTION = re.compile(rf"^ {{0,3}}##{GAP}(.*)", re.MULTILINE)
_EXCHANGE = re.compile(
    rf"^ {{0,3}}###{GAP}Exchange{GAP}@{GAP}(\d[^(\n]{{5,40}})"
    rf"\((.{{0,200}}?),{GAP}session(?:{GAP})?(.{{0,200}})\)(?:{GAP})?$",
    re.MULTILINE,
)
_BULLET = re.compile(r"^[-*+](?:\s+|$)")
_UNFILLED = "(empty)"  # a field of the older plugin's template
_NO_VALUE = ("", "none", _UNFILLED)
_KNOWN = (
    "last turn",
    "session path",
    "last user message",
    "last assistant response",
    "last working set",
    "resume hint",
    "recent exchanges",
)


@dataclass(frozen=True, slots=True)
class Retention:
    """From what size a turn is recorded, how many exchanges are kept, and how much of each message."""

    min_characters: int = 300
    exchanges: int = 4
    message_characters: int = 2000


@dataclass(frozen=True, slots=True)
class Exchange:
    time: str
    platform: str
    session_id: str
    user: str
    assistant: str

    @property
    def ended_at(self) -> float | None:
        """The latest that it can have ended, since `time` has whole seconds."""
        seconds = _seconds(self.time)
        return seconds and seconds + 1


@dataclass(frozen=True, slots=True)
class Tail:
    """The content of one continuity file."""

    platform: str = ""
    session_id: str = ""
    time: str = ""
    model: str = ""
    folder: str = ""  # a digest of the working folder of the terminals that write it
    session_path: str = ""
    paths: tuple[str, ...] = ()
    hint: str = ""  # empty when it was ours, since that one follows from the newest exchange
    notes: str = ""  # whatever else someone wrote in the file
    exchanges: tuple[Exchange, ...] = ()  # newest first
    ours: bool = True  # false when the older plugin wrote it
    older_layout: bool = False  # then the one exchange is only the headlines
    template: bool = False  # the older plugin's blank form, in which no turn was ever recorded

    def keeping(self, wanted: Callable[[Exchange], bool]) -> "Tail":
        """This without the exchanges that are not `wanted`, and without the paths of the newest if that is one."""
        kept = tuple(filter(wanted, self.exchanges))
        return replace(self, exchanges=kept, paths=self.paths if kept[:1] == self.exchanges[:1] else ())

    def resume_hint(self) -> str:
        if self.hint or not self.exchanges:
            return self.hint
        return clip(re.split(r"(?<=[.!?؟])\s|(?<=[。！？])", _headline(self.exchanges[0].assistant))[0], 200)

    def written_at(self) -> float | None:
        """When the last substantive turn was. The older plugin moved `time` on for trivial turns too."""
        newest = max(filter(None, (_seconds(exchange.time) for exchange in self.exchanges)), default=None)
        return min(filter(None, (newest, _seconds(self.time))), default=None)


def _seconds(time: str) -> float | None:
    try:
        return datetime.fromisoformat(time).timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def is_command(text: str) -> bool:
    """True of `/help x`, but not of `/etc/hosts is empty` or `/tmp is full`."""
    command = _COMMAND.match(text)
    return command is not None and not _TOP_FOLDERS.fullmatch(command[1])


def excerpt(text: str, limit: int) -> str:
    """Masked, then clipped. Of a huge text only the start is masked, if its cut end stays far out of sight."""
    masked = mask(text[: limit + 2 * _MARGIN]).text
    if len(text) > limit + 2 * _MARGIN and len(masked) < limit + _MARGIN:
        masked = mask(text).text
    return clip(masked, limit) if limit > 0 else ""


def one_line(text: str, limit: int = 200) -> str:
    return clip(printable(excerpt(text, limit * 4)), limit)


def checksum(hint: str) -> str:
    """Tells a hint that we wrote from one that a person did."""
    return f"{zlib.crc32(' '.join(hint.split()).encode('utf-8', 'replace')):08x}"


def render(tail: Tail) -> str:
    """The file for `tail`, whose text is masked already."""
    newest, hint = next(iter(tail.exchanges), Exchange("", "", "", "", "")), tail.resume_hint()
    last_turn = {"platform": tail.platform, "session_id": tail.session_id, "timestamp": tail.time, "model": tail.model}
    parts = [
        TITLE,
        _section(
            "Last Turn",
            *(f"{key}: {value or 'none'}" for key, value in last_turn.items()),
            tail.folder and f"folder: {tail.folder}",
            "substantive: true",
        ),
        _section("Session Path", tail.session_path),
        _section("Last User Message (headline)", _headline(newest.user)),
        _section("Last Assistant Response (headline)", _headline(newest.assistant)),
        _section("Last Working Set", *tail.paths),
        _section("Resume Hint", *hint.split("\n")),
        tail.notes,
        "## Recent Exchanges\n" + _COMMENT.format("by-hand" if tail.hint else checksum(hint)),
        *(
            f"### Exchange @ {exchange.time} ({exchange.platform}, session {exchange.session_id})\n"
            f"USER: {escape(exchange.user)}\nHERMES: {escape(exchange.assistant)}"
            for exchange in tail.exchanges
        ),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _section(heading: str, *items: str) -> str:
    return "\n".join([f"## {heading}", *(f"- {item}" for item in list(filter(None, items)) or ["none"])])


def _headline(text: str) -> str:
    return one_line(text.lstrip().partition("\n")[0], 300)


def escape(text: str) -> str:
    text = _FRAGILE.sub(lambda match: _reference(match[0]), text)
    text = _reference(text[0]) + text[1:] if text[:1].isspace() else text
    return guard_lines(text[:-1] + _reference(text[-1]) if text[-1:].isspace() else text)


def _reference(character: str) -> str:
    return f"&#{ord(character)};"


def unescape(text: str) -> str:
    return _REFERENCE.sub(lambda match: chr(int(match[1])), _GUARDED.sub("\n", text))


def guard_lines(text: str) -> str:
    """For text that follows a label, so that its first line needs no guard."""
    return _TO_GUARD.sub(r"\n\\", text)


def read_tail(path: Path) -> Tail | None:
    """None for a file that is missing or blank; a Refusal for one that cannot be understood."""
    if not os.path.exists(path):
        return None
    text = read_text(path, MAX_BYTES)
    if not text.strip():
        return None
    if (tail := parse(text)) is None:
        raise Refusal(f"{path} is not a continuity file: it has neither a Last Turn section nor an exchange")
    return tail


def parse(text: str) -> Tail | None:
    # Only the whole pattern splits: in the older plugin's files, any other heading is part of a message.
    head, *pieces = _EXCHANGE.split(text)
    signature = next((line for line in head.split("\n") if line.split(None, 2)[:2] == SIGNATURE.split()), "")
    sections: dict[str, list[str]] = {}
    notes = _sort_sections(_TITLE.sub("", head.replace(signature, "") if signature else head, count=1), sections)
    if not pieces and "last turn" not in sections and not (sections and _TITLE.search(head)):
        return None

    exchanges = []
    for time, platform, session_id, body in zip(*[iter(pieces)] * 4, strict=True):
        if signature and (added := _SECTION.search(body)):  # we escape these, so a person wrote it
            notes += _sort_sections(body[added.start() :], sections)
            body = body[: added.start()]
        user, assistant = (unescape(message) if signature else message for message in _messages(body))
        if user or assistant:
            exchanges.append(Exchange(time.strip(), platform.strip(), session_id.strip(), user, assistant))

    def items(name: str) -> list[str]:
        return [_BULLET.sub("", line.strip()) for line in sections.get(name, []) if _has_value(line)]

    facts = {key.strip().lower(): value.strip() for key, _, value in (i.partition(":") for i in items("last turn"))}
    facts = {key: value for key, value in facts.items() if _has_value(value)}
    if loose := [line for line in sections.get("recent exchanges", []) if _has_value(line) and not _is_comment(line)]:
        notes.append("\n".join(["## Notes", *loose]))
    hint = "\n".join(items("resume hint"))
    tail = Tail(
        platform=facts.get("platform", ""),
        session_id=facts.get("session_id", ""),
        time=facts.get("timestamp", ""),
        model=facts.get("model", ""),
        folder=facts.get("folder", ""),
        session_path=next(iter(items("session path")), ""),
        paths=tuple(items("last working set")[:MAX_PATHS]),
        hint="" if f"hint={checksum(hint)}" in signature else hint,
        notes="\n\n".join(notes),
        exchanges=tuple(exchanges),
        ours=bool(signature),
        template=_UNFILLED in head and not (exchanges or facts.keys() & {"session_id", "timestamp"}),
    )
    if pieces or signature or "substantive" in facts or "recent exchanges" in sections:
        return tail
    user, assistant = "\n".join(items("last user message")), "\n".join(items("last assistant response"))
    headlines = (Exchange(tail.time, tail.platform, tail.session_id, user, assistant),) if user or assistant else ()
    return replace(tail, exchanges=headlines, older_layout=True)


def _sort_sections(text: str, sections: dict[str, list[str]]) -> list[str]:
    """Add the lines of the layout's own sections to `sections`, and return the rest, each under a heading."""
    preamble, *pieces = _SECTION.split(text)
    notes = [f"## Notes\n{preamble.strip()}"] if preamble.strip() else []
    for heading, body in zip(pieces[::2], pieces[1::2], strict=True):
        name = " ".join(heading.lower().replace("(headline)", "").split()).strip(" :#")
        if name in _KNOWN:
            sections.setdefault(name, []).extend(body.split("\n"))
        else:
            notes.append(f"## {heading.strip()}{body.rstrip()}")
    return notes


def _has_value(line: str) -> bool:
    return _BULLET.sub("", line.strip()).lower() not in _NO_VALUE


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("<!--") and line.rstrip().endswith("-->")


def _messages(body: str) -> tuple[str, str]:
    """The reply starts at the first label. A later `USER:` is the reply's own text."""
    label = "\nHERMES:" if "\nHERMES:" in body else "\nASSISTANT:"
    user, _, assistant = body.partition(label)
    return user.strip().removeprefix("USER:").strip(), assistant.strip()
