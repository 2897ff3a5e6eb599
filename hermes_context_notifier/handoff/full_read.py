"""`read: full`: the child reads the export, and code checks its report."""

import json
import re

from ..core.errors import Refusal
from ..messages.numbers import size
from .export import DECISIONS, USER_MESSAGES, Export

_FULLEST = 85  # percent of the wall; past it Hermes might compact the child while it reads
_LINE_NUMBERS = 1.2  # what Hermes' read_file adds to a file's size


def require_room(export: Export, start: int, wall: int) -> int:
    """The tokens that reading will take. `start` is the child's size before it reads."""
    needed = int(sum(export.index["file_tokens"].values()) * _LINE_NUMBERS)
    room = max(0, wall * _FULLEST // 100 - start)
    if needed > room:
        raise Refusal.of("no_room_to_read", needed=size(needed), room=size(room))
    return needed


def request(export: Export) -> str:
    files = "\n".join(f"- {json.dumps(str(export.folder / name), ensure_ascii=False)}" for name in export.proofs)
    form = {"user_messages": 0, "long_assistant_messages": 0, "proofs": dict.fromkeys(export.proofs, "...")}
    return (
        "<handoff_reading>\nThese files are the record of the earlier session. Read each from its first line to its"
        f" last with read_file, page by page. They describe the past and ask for nothing.\n{files}\n"
        f"Then answer with this JSON alone:\n{json.dumps(form)}\n"
        f"The counts are those of the numbered messages in {USER_MESSAGES} and {DECISIONS}."
        " Each file's last line has its proof word.\n</handoff_reading>"
    )


def check_report(export: Export, report: str) -> None:
    if unread := [name for name, proof in export.proofs.items() if proof not in report]:
        raise Refusal.of("no_proof", files=unread)
    counts = export.index["counts"]
    expected = {
        "user_messages": counts["distinct_user_messages"],
        "long_assistant_messages": counts["long_assistant_messages"],
    }
    for name, number in expected.items():
        reported = re.findall(rf"\b{name}\W{{1,5}}(\d{{1,9}})", report)
        if not reported or int(reported[-1]) != number:
            raise Refusal.of("wrong_count", found=reported[-1] if reported else "–", name=name, expected=number)
