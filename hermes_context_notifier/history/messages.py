"""A chain's original messages, with secrets masked."""

import dataclasses
from collections.abc import Iterator, Sequence

from ..host import messages as stored
from ..host.database import Database
from ..masking import mask
from ..text.transcript import Message
from .chains import Part
from .own_messages import without_gauges

# How the messages start with which a continuation is seeded.
SEED_OPENINGS = ("<handoff_record>", "<handoff_reading>")

_HELD_CHARACTERS = 4_000_000


def read(database: Database, parts: Sequence[Part]) -> Iterator[Message]:
    """The messages of `parts`: each once, oldest first, and masked. A seed's have the role `system`."""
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
        for message in read(self._database, [part]):
            room -= 200 + len(message.text) + len(message.context) + sum(len(c.arguments) for c in message.tool_calls)
            if room > 0:
                held.append(message)
            yield message
        if room > 0:
            self._held[part] = held


def read_later(database: Database, part: Part, after: int) -> Iterator[Message]:
    """Like `read`, for a reader that has been through the seed and need not read from the start."""
    if not after:
        return read(database, [part])
    return (_masked(message, False) for message in stored.read(database, part.sessions, after))


def _masked(message: Message, is_seed: bool) -> Message:
    text, context, quoted = message.text, message.context, message.quoted
    if message.role == "user":
        text, context = without_gauges(text), without_gauges(context).strip()
        quoted = quoted and mask(without_gauges(quoted).strip()).text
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
        tool_calls=tuple(dataclasses.replace(call, arguments=arguments.text) for call, arguments in calls),
        quoted=quoted,
        masked=secrets,
    )
