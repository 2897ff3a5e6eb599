"""The limits of a message, a session and a chain. Hermes' transcript keeps whatever is past them."""

import dataclasses
from collections.abc import Sequence

from ..base.text import Message
from ..host.database import Database
from .masking import mask

MESSAGE_CHARACTERS = 8_000_000  # twice what the largest windows hold
CHAIN_ROWS, CHAIN_BYTES = 200_000, 200_000_000
_END, _MARGIN = 100_000, 20_000  # characters
_SHARE = 10  # of a chain that is too large, a tenth of the limits is read


def ends_of(text: str) -> str:
    """`text`, or if it is past the limit its two ends and a line that says so."""
    if len(text) <= MESSAGE_CHARACTERS:
        return text
    # Masked with a margin that is then dropped, since half a secret is not known for one.
    head, tail = mask(text[: _END + _MARGIN]).text[:-_MARGIN], mask(text[-_END - _MARGIN :]).text[_MARGIN:]
    note = f"[The middle is left out: this has {len(text):,} characters, and the limit is {MESSAGE_CHARACTERS:,}.]"
    return f"{head}\n{note}\n{tail}"


def bounded(message: Message) -> Message:
    """`message` with each of its texts within the limit."""
    texts = (message.text, message.context, message.quoted)
    if max(map(len, (*texts, *(call.arguments for call in message.tool_calls)))) <= MESSAGE_CHARACTERS:
        return message
    text, context, quoted = map(ends_of, texts)
    calls = tuple(dataclasses.replace(call, arguments=ends_of(call.arguments)) for call in message.tool_calls)
    return dataclasses.replace(message, text=text, context=context, quoted=quoted, tool_calls=calls)


def newest(database: Database, session_ids: Sequence[str]) -> tuple[str, int] | None:
    """If the sessions are past the limits, the session and the row at which their newest stretch begins."""
    size, start = 0, None
    for rows, (session_id, row_id, length) in enumerate(database.sizes(session_ids), 1):
        size += min(length, MESSAGE_CHARACTERS)
        if rows > CHAIN_ROWS or size > CHAIN_BYTES:
            return start
        if not start or (rows <= CHAIN_ROWS // _SHARE and size <= CHAIN_BYTES // _SHARE):
            start = session_id, row_id
    return None
