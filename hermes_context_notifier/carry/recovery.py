"""Reads messages back out of an earlier carry, for when Hermes has deleted the sessions that they came from."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from ..host import clock
from ..text.transcript import Message

_DAY_OR_ENTRY = re.compile(
    r"^### (?P<day>[12]\d{3}-[01]\d-[0-3]\d)$"
    r"|^\[#(?P<id>\d{1,18}) (?P<role>user|assistant) ?(?P<speaker>[^\],\n]*)(?P<remarks>[^\n]*)\]"
    r"(?:\n\((?:in the thread of|came with)\) [^\n]*)?"
    r"(?:\n\(in reply to\) > (?P<quoted>[^\n]*))*(?P<text>(?:\n> [^\n]*)+)",
    re.MULTILINE,
)
_NOTES = re.compile(
    r"^## (?:Summary|Where the work|Files touched|The operator).*\n(?:(?!## |</handoff_record>).*\n)*", re.MULTILINE
)


def with_lost_messages(messages: Iterable[Message]) -> Iterator[Message]:
    """`messages`, and before each session's carry those of its messages that the chain no longer has.

    What that carry said of the work, with its brief and summaries, comes after them as one summary.
    """
    last: Message | None = None
    for message in messages:
        opens_session = last is None or last.session_id != message.session_id
        if opens_session and message.is_seed:
            lost = [found for found in _quoted_in(message.text) if last is None or found.id > last.id]
            yield from lost
            if lost and (notes := "".join(_NOTES.findall(message.text))):
                yield Message(message.id, "", "summary", re.sub(r"(?m)^> ?", "", notes), message.timestamp)
        yield (last := message)


def _quoted_in(carry: str) -> Iterator[Message]:
    timestamp = 0.0
    for found in _DAY_OR_ENTRY.finditer(carry.partition("\n</handoff_record>")[0]):
        if found["day"]:
            with contextlib.suppress(ValueError):
                timestamp = datetime.fromisoformat(f"{found['day']}T12:00").replace(tzinfo=clock.zone()).timestamp()
            continue
        yield Message(
            int(found["id"]),
            "",
            "user" if found["role"] == "user" else "assistant",
            found["text"].replace("\n> ", "\n")[1:],
            timestamp,
            speaker=found["speaker"],
            context=found["quoted"] or "",
            quoted=found["quoted"] or "",
            overheard="overheard" in found["remarks"],
        )
