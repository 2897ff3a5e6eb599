"""Which sessions make up a chain, and their original messages, with secrets masked.

Every feature takes who is speaking from the fields that are set here and in `host.messages`.

| Who | How a Message shows it |
|---|---|
| The user, or another member | role `user`; in a shared chat `speaker` names them |
| Chatter that the bot only observes | role `user`, and `overheard` |
| Hermes | role `system`, or `summary` |
| A tool | role `tool` |
| Us | role `system`, and `is_seed`; our notices, where quoted, are left out |
"""

import dataclasses
import itertools
import math
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..base.bounded_dict import BoundedDict
from ..base.errors import Refusal
from ..base.text import Message
from ..host import messages as stored
from ..host.content import text_of, words_of
from ..host.database import Database, Fork
from . import sessions, sizes
from .home import Home
from .logs import reported
from .masking import Masked
from .masking.known import KnownSecrets, Scene
from .own_messages import without_gauges
from .store import Store

SEED_OPENING = "<handoff_record>"
_HELD_CHARACTERS = 4_000_000
_QUICK_TO_LEARN = 2_000_000  # characters, which take about half a second

_undone_rows: BoundedDict[tuple[Path, str, int, int], frozenset[int]] = BoundedDict(1000)


@dataclass(frozen=True)
class Part:
    """A session and those that compaction rotated it into."""

    sessions: tuple[str, ...]
    began: str  # "handoff", "reset", or anything else for a chain's first part
    last_row: float = math.inf  # of another chat's part: where this chain left it. Later rows are not ours to see
    fork: Fork | None = None  # if it took the chain up from another chat
    kin: tuple["Part", ...] = field(default=(), compare=False, repr=False)  # all whose secrets are masked in it
    unread: tuple[int, ...] = field(default=(), compare=False, repr=False)  # rows that `read` passes over


@dataclass(frozen=True)
class Chain:
    """The path from a chain's first session to one of its sessions. Undone continuations are not on it."""

    parts: tuple[Part, ...]
    undone: frozenset[int] = frozenset()  # the messages that were taken back with `/undo`

    @property
    def sessions(self) -> list[str]:
        return [session for part in self.parts for session in part.sessions]

    @property
    def own(self) -> "Chain":
        """The parts since the chain came to this chat. They have a ledger of their own."""
        return Chain(tuple(part for part in self.parts if part.last_row == math.inf), self.undone)

    @property
    def borrowed(self) -> dict[str, float]:
        """The other chats' sessions, each with the last row that this chain may see."""
        return {each: part.last_row for part in self.parts if part.last_row < math.inf for each in part.sessions}

    @property
    def root(self) -> str:
        return self.parts[0].sessions[0]

    @property
    def tip(self) -> str:
        return self.parts[-1].sessions[-1]


def chain_of(store: Store, database: Database, session_id: str) -> Chain:
    """The chain that leads to `session_id`."""
    parts: list[Part] = []
    seen: set[str] = set()
    current: str | None = session_id
    last_row = math.inf
    while current and current not in seen:
        lineage = database.lineage(current)
        seen.update(lineage)
        first = _before_branching(store, database, lineage[0])
        state, session = sessions.get(store, first), database.session(first)
        current, began = state.previous, state.began
        if (fork := session.fork if session else None) or began == "fork":  # no link without its last row
            current, began = fork.origin if fork else None, "handoff"
        elif not current and session and session.handed_off_from:  # by another tool, or our state was lost
            current, began = session.handed_off_from, "handoff"
        parts.append(Part(tuple(lineage), began, last_row, fork))
        last_row = min(last_row, fork.last_row if fork else math.inf)
    kin = (*reversed(parts), *_continuations(store, database, parts[0].sessions if parts else (), seen))
    linked = tuple(dataclasses.replace(part, kin=kin) for part in reversed(parts))
    return Chain(linked, frozenset().union(*(_undone(database, part) for part in parts)))


def _continuations(store: Store, database: Database, lineage: Sequence[str], seen: set[str]) -> Iterator[Part]:
    while later := sorted(sessions.following(store, lineage) - seen):
        seen.update(later)
        parts = [Part(tuple(database.lineage(database.newest_in_lineage(each))), "handoff") for each in later]
        lineage = [session for part in parts for session in part.sessions]
        yield from parts


def _before_branching(store: Store, database: Database, session_id: str) -> str:
    """`/branch` copies a session with its seed, so the copy has the same past, unless it went to another chat."""
    seen = set()
    while session_id not in seen and (session := database.session(session_id)) and session.branched_from:
        origin = database.session(session.branched_from)
        if (origin.key if origin else sessions.get(store, session.branched_from).conversation) != session.key:
            break
        seen.add(session_id)
        session_id = database.lineage(session.branched_from)[0]
    return session_id


def _undone(database: Database, part: Part) -> frozenset[int]:
    if not (rewinds := database.rewinds(part.sessions)):
        return frozenset()
    # The first row too, since Hermes makes a deleted session again under its id, and counts from zero.
    key = (database.path, part.sessions[0], rewinds, database.row_span(part.sessions[0])[0])
    if _undone_rows.get(key) is None:
        _undone_rows[key] = stored.undone(database, part.sessions)
    return _undone_rows.get(key) or frozenset()


def opens_like_a_seed(text: str) -> bool:
    """Whether `text` is a seed or a copy of one, which quotes the assistant and tools as well as the user."""
    return text.startswith((SEED_OPENING, "<handoff_reading>"))


def attributed(messages: Iterable[Message], *, may_have_seed: bool) -> Iterator[Message]:
    """`messages` with our own told apart. A seed comes before anyone has spoken, so nobody can write one."""
    in_seed = False
    for message in map(sizes.bounded, messages):
        if message.role in ("user", "system"):
            in_seed = may_have_seed and not message.speaker and opens_like_a_seed(message.text)
            may_have_seed = may_have_seed and (in_seed or message.role == "system" or message.overheard)
        if in_seed and message.role != "summary":
            yield dataclasses.replace(message, role="system", is_seed=True)
        else:
            yield _without_our_words(message) if message.role == "user" else message


def said_in_turn(content: str, secrets: "ChainSecrets") -> str:
    """What a person said in the message that starts a turn, after their name if it has one, less known secrets."""
    words = words_of(sizes.ends_of(content), shared=True)
    if not words.text or opens_like_a_seed(words.text):
        return ""
    text = secrets.hide(without_gauges(words.text))
    return f"[{words.speaker}] {text}" if words.speaker and text else text


def _without_our_words(message: Message) -> Message:
    before = (message.text, message.context, message.quoted)
    text, context, quoted = after = tuple(map(without_gauges, before))
    if after == before and context == context.strip():
        return message
    return dataclasses.replace(message, text=text, context=context.strip(), quoted=quoted.strip())


def seed_of(database: Database, part: Part) -> tuple[int, str] | None:
    """The row and text of the part's seed, even if it was undone. None if it has none, or Hermes has deleted it."""
    first = next(database.rows(part.sessions), None) if part.began == "handoff" else None
    text = text_of(first["content"]) if first else ""
    return (first["id"], text) if first and text.startswith(SEED_OPENING) else None


def read(database: Database, parts: Sequence[Part]) -> Iterator[Message]:
    """The messages of `parts`: each once, oldest first, and masked. A seed's have the role `system`."""
    for part in parts:
        yield from _masked(database, part, _unmasked(database, part))


def _unmasked(database: Database, part: Part, after: int = 0) -> Iterator[Message]:
    if after >= (database.row_span(part.sessions[0])[0] or 1):  # `/retry` gives the seed a new row too
        return attributed(stored.read(database, part.sessions, after), may_have_seed=False)
    first = database.session(part.sessions[0])
    may_have_seed = part.began == "handoff" or bool(first and first.branched_from)
    messages = stored.read(database, part.sessions, without=part.unread)
    if first and first.rewinds and (seed := seed_of(database, part)) and seed[0] in _undone(database, part):
        # `/undo` cannot take back a seed: the model is still given it, and it may be all that is left of the past.
        messages = itertools.chain([Message(seed[0], first.id, "user", seed[1], first.started_at)], messages)
    return (message for message in attributed(messages, may_have_seed=may_have_seed) if message.id > after)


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
        for message in read(self._database, [part]):
            room -= 200 + len(message.text) + len(message.context) + sum(len(c.arguments) for c in message.tool_calls)
            if room > 0:
                held.append(message)
            yield message
        if room > 0:
            self._held[part] = held


def read_later(database: Database, part: Part, after: int) -> Iterator[Message]:
    """Like `read`, but only the messages after row `after`."""
    return _masked(database, part, _unmasked(database, part, after))


class ChainSecrets(KnownSecrets):
    """The secrets of one chain, as far as its messages have been read in this process."""

    def __init__(self) -> None:
        super().__init__()
        self.applied = 0  # how many were known when the stores were last masked again
        self.read_to = 0  # of the database's rows
        self.first_row = 0  # of a chain past the limits, what is older is learnt only by whoever reads it
        self._kin: tuple[Part, ...] = ()
        self._scenes: dict[str, tuple[int, Scene]] = {}  # by a part's first session, with the last row that was read
        self._questions: dict[str, str] = {}  # by session, since chats that share a past share this object
        self.lock = threading.Lock()

    def catch_up(self, database: Database, kin: tuple[Part, ...]) -> None:
        """Learn from the messages that are new."""
        with self.lock:
            if (last_row := database.last_row(), kin) == (self.read_to, self._kin):
                return
            if not self._scenes and (start := sizes.newest(database, [id_ for part in kin for id_ in part.sessions])):
                self.first_row = start[1]
            question = ""  # it may be answered after a handoff
            for part in kin:
                position, scene = self._scenes.get(part.sessions[0], (max(0, self.first_row - 1), Scene()))
                scene.question = scene.question or question
                if position != (last := database.row_span(part.sessions[-1])[1]) and last >= self.first_row:
                    self._learn_undone(database, part, position)
                    for message in _unmasked(database, part, position if position < last else 0):
                        self.learn(message, scene)
                        last = max(last, message.id)
                self._scenes[part.sessions[0]], question = (last, scene), scene.question
                self._questions.update(dict.fromkeys(part.sessions, question))
            self.read_to, self._kin = last_row, kin

    def _learn_undone(self, database: Database, part: Part, after: int) -> None:
        """A message is often undone for the very secret in it."""
        undone, scene = _undone(database, part), Scene()
        for row in database.rows(part.sessions, after) if max(undone, default=0) > after else ():
            if row["id"] in undone or row["role"] == "assistant":
                self.learn(Message(row["id"], row["session_id"], row["role"], text_of(row["content"])), scene)

    def mask_new(self, text: str, session_id: str) -> Masked:
        """Mask a person's message that Hermes may not have stored yet, so as an answer to the agent's last words."""
        return self.mask(text, question=self._questions.get(session_id, ""))


_secrets: BoundedDict[tuple[Path, str], ChainSecrets] = BoundedDict(2000)


def secrets_of(database: Database, part: Part) -> ChainSecrets:
    """What is known to be secret in the part's chain. The first call in a process reads the whole chain."""
    kin = part.kin or (part,)
    known = _secrets.get(key := (database.path, kin[0].sessions[0]))
    _secrets[key] = known = ChainSecrets() if known is None else known
    known.catch_up(database, kin)
    return known


def is_slow_to_mask(database: Database, chain: Chain) -> bool:
    """Whether the chain is long and this process has yet to learn its secrets, so that a person would feel the wait."""
    known = _secrets.get((database.path, chain.root))
    return not (known is not None and known.read_to) and database.backlog(chain.sessions) >= _QUICK_TO_LEARN


def secrets_at(home: Home, session_id: str) -> ChainSecrets:
    """Like `secrets_of`, for text that is about to join a session. Nothing is known if the chain cannot be read."""
    with reported("Reading the chain's secrets"), suppress(Refusal), home.database() as database:
        if session_id:
            return secrets_of(database, chain_of(home.store, database, session_id).parts[-1])
    return ChainSecrets()


def _masked(database: Database, part: Part, messages: Iterable[Message]) -> Iterator[Message]:
    known, scene = None, Scene()
    for message in messages:
        if message.id > part.last_row:
            return
        if known is None or message.id > known.read_to:
            known = secrets_of(database, part)
        if message.id < known.first_row:
            with known.lock:
                known.learn(message, scene)
        row, calls = message.id, message.tool_calls
        texts = [
            known.mask(message.text, row),
            known.mask(message.context),
            *(known.mask(c.arguments, row) for c in calls),
        ]
        if secrets := sum(masked.secrets for masked in texts):
            masked_calls = (dataclasses.replace(c, arguments=new.text) for c, new in zip(calls, texts[2:], strict=True))
            message = dataclasses.replace(
                message,
                text=texts[0].text,
                context=texts[1].text,
                tool_calls=tuple(masked_calls),
                quoted=known.mask(message.quoted).text,
                masked=secrets,
            )
        yield message
