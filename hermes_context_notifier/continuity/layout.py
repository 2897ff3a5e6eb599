"""What a continuity file holds, and how it is written."""

import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from ..masking import mask
from ..text.printable import printable
from ..text.transcript import clip
from .escapes import escape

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
    """The file for `tail`, whose text is masked already and which has at least one exchange."""
    newest, hint = tail.exchanges[0], tail.resume_hint()
    last_turn = {"platform": tail.platform, "session_id": tail.session_id, "timestamp": tail.time, "model": tail.model}
    parts = [
        TITLE,
        _section(
            "Last Turn",
            *(f"{key}: {value or 'none'}" for key, value in last_turn.items()),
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
