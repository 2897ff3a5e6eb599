"""A session's chain, and the chain's original messages with secrets masked."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .host import messages as stored
from .host.database import Database
from .masking import mask
from .recent import Recent
from .store import Store
from .transcript import Message, ToolCall

# How the messages start with which a continuation is seeded.
SEED_OPENINGS = ("<handoff_record>", "<handoff_reading>")

_GAUGE = re.compile(
    r"(?:(?:📏|⚠\ufe0f?|🚨|:[a-z_]{3,20}:) ?)?Context: \d{1,3}% \([\d.]+[KM]?/[\d.]+[KM]?\)[^\n]*"
    r"|(?:Hermes compacts at|The model's limit is) [\d.]+[KM]\b[^\n]*"
    r"|(?:🗜\ufe0f? ?)?Hermes compacted this chat: [^\n]*"
    r"|Size: [\d.]+[KM]? → about [\d.]+[KM]?[^\n]*"
    r"|[▰▱]{10}|Growth: about [\d.]+[KM]? a turn\.|Verdict: (?:STAY HERE|HAND OFF (?:SOON|NOW)) \([^\n]*"
)
_GAUGE_HINTS = ("Context: ", "Hermes compact", "The model's limit is", " → about ", "Verdict: ")

_HELD_CHARACTERS = 4_000_000
_undone_rows: Recent[tuple[str, int], frozenset[int]] = Recent(1000)  # by session and its count of rewinds


def without_gauges(text: str) -> str:
    """`text` without any notice of ours that it quotes: the model is never told about usage."""
    return _GAUGE.sub("", text) if any(hint in text for hint in _GAUGE_HINTS) else text


@dataclass(frozen=True)
class Part:
    """A session and those that compaction rotated it into."""

    sessions: tuple[str, ...]
    began: str  # "handoff", "reset", or anything else for a chain's first part


@dataclass(frozen=True)
class Chain:
    """The path from a chain's first session to one of its sessions. Undone continuations are not on it."""

    parts: tuple[Part, ...]
    undone: frozenset[int] = frozenset()  # the messages that were taken back with `/undo`

    @property
    def sessions(self) -> list[str]:
        return [session for part in self.parts for session in part.sessions]

    @property
    def root(self) -> str:
        return self.parts[0].sessions[0]

    @property
    def tip(self) -> str:
        return self.parts[-1].sessions[-1]


def chain_of(store: Store, database: Database, session_id: str) -> Chain:
    parts: list[Part] = []
    seen: set[str] = set()
    current: str | None = session_id
    while current and current not in seen:
        lineage = database.lineage(current)
        seen.update(lineage)
        first = _before_branching(database, lineage[0])
        state, session = store.session(first), database.session(first)
        current, began = state.previous, state.began
        if not current and session and session.handed_off_from:  # by another tool, or our state was lost
            current, began = session.handed_off_from, "handoff"
        parts.append(Part(tuple(lineage), began))
    return Chain(tuple(reversed(parts)), frozenset().union(*(_undone(database, part) for part in parts)))


def _before_branching(database: Database, session_id: str) -> str:
    """`/branch` copies a session with its seed, so the copy has the same past, unless it went to another chat."""
    seen = set()
    while session_id not in seen and (session := database.session(session_id)) and session.branched_from:
        origin = database.session(session.branched_from)
        if origin is None or origin.key != session.key:
            break
        seen.add(session_id)
        session_id = database.lineage(origin.id)[0]
    return session_id


def _undone(database: Database, part: Part) -> frozenset[int]:
    key = (part.sessions[0], database.rewinds(part.sessions))
    if key[1] and _undone_rows.get(key) is None:
        _undone_rows[key] = stored.undone(database, part.sessions)
    return _undone_rows.get(key) or frozenset()


def messages(database: Database, parts: Sequence[Part]) -> Iterator[Message]:
    for part in parts:
        in_seed = False
        for message in stored.read(database, part.sessions):
            if message.role in ("user", "system"):
                in_seed = part.began == "handoff" and message.text.startswith(SEED_OPENINGS)
            yield _masked(message, in_seed and message.role != "summary")


class Rereader:
    """For a caller that goes through a chain twice. It holds on to the first part that it reads, if that is small."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: dict[Part, list[Message]] = {}

    def messages(self, parts: Sequence[Part]) -> Iterator[Message]:
        for part in parts:
            yield from self._held.get(part) or self._read(part)

    def _read(self, part: Part) -> Iterator[Message]:
        held, room = [], 0 if self._held else _HELD_CHARACTERS
        for message in messages(self._database, [part]):
            room -= 200 + len(message.text) + len(message.context) + sum(len(c.arguments) for c in message.tool_calls)
            if room > 0:
                held.append(message)
            yield message
        if room > 0:
            self._held[part] = held


def later_messages(database: Database, part: Part, after: int) -> Iterator[Message]:
    """Like `messages`, for a reader that has been through the seed and need not read from the start."""
    if not after:
        return messages(database, [part])
    return (_masked(message, False) for message in stored.read(database, part.sessions, after))


def _masked(message: Message, is_seed: bool) -> Message:
    text, context = message.text, message.context
    if message.role == "user":
        text, context = without_gauges(text), without_gauges(context).strip()
    texts = [mask(text), mask(context), *(mask(call.arguments) for call in message.tool_calls)]
    secrets = sum(masked.secrets for masked in texts)
    if not secrets and not is_seed and text is message.text and context == message.context:
        return message
    calls = zip(message.tool_calls, texts[2:], strict=True)
    return dataclasses.replace(
        message,
        role="system" if is_seed else message.role,
        text=texts[0].text,
        context=texts[1].text,
        tool_calls=tuple(ToolCall(call.name, arguments.text) for call, arguments in calls),
        masked=secrets,
    )
