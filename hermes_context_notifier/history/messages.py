"""A chain's original messages, with secrets masked."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

from ..host import messages as stored
from ..host.database import Database
from ..masking import mask
from ..text.transcript import Message
from .authors import attributed
from .chains import Part
from .seeds import seed_of

_HELD_CHARACTERS = 4_000_000


def read(database: Database, parts: Sequence[Part]) -> Iterator[Message]:
    """The messages of `parts`: each once, oldest first, and masked. A seed's have the role `system`."""
    for part in parts:
        first = database.session(part.sessions[0])
        may_have_seed = part.began == "handoff" or bool(first and first.branched_from)
        messages = stored.read(database, part.sessions)
        if (
            first
            and first.rewinds
            and (seed := seed_of(database, part))
            and seed[0] in stored.undone(database, [first.id])
        ):
            # `/undo` cannot take back a seed: the model is still given it, and it may be all that is left of the past.
            messages = itertools.chain([Message(seed[0], first.id, "user", seed[1], first.started_at)], messages)
        yield from map(_masked, attributed(messages, may_have_seed=may_have_seed))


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
    if after < (database.row_span(part.sessions[0])[0] or 1):  # `/retry` gives the seed a new row too
        return (message for message in read(database, [part]) if message.id > after)
    return map(_masked, attributed(stored.read(database, part.sessions, after), may_have_seed=False))


def _masked(message: Message) -> Message:
    texts = [mask(message.text), mask(message.context), *(mask(call.arguments) for call in message.tool_calls)]
    if not (secrets := sum(masked.secrets for masked in texts)):
        return message
    calls = zip(message.tool_calls, texts[2:], strict=True)
    return dataclasses.replace(
        message,
        text=texts[0].text,
        context=texts[1].text,
        tool_calls=tuple(dataclasses.replace(call, arguments=arguments.text) for call, arguments in calls),
        quoted=mask(message.quoted).text,
        masked=secrets,
    )
