"""What a handoff would gain, and so whether one is advised."""

from dataclasses import dataclass
from enum import StrEnum

from ..host.database import Activity
from ..messages import Phrase
from .readings import Reading

GATE = 62  # percent of the wall below which a handoff is never offered
URGENT = 85
WORTH_FREEING = 10  # percent of the wall


@dataclass(frozen=True)
class HandoffGain:
    """What a handoff would gain."""

    after: int  # the continuation's likely size
    activity: Activity
    topic_changed: bool

    def is_worthwhile(self, reading: Reading) -> bool:
        return reading.share >= GATE and self.frees_enough(reading)

    def frees_enough(self, reading: Reading) -> bool:
        freed = 100 * (reading.used - self.after)
        return reading.is_limited_by_messages or freed >= WORTH_FREEING * reading.limits.wall

    @property
    def reasons(self) -> list[Phrase]:
        """Why it is urgent, beyond the size."""
        rows, calls, seconds = self.activity.live_rows, self.activity.tool_calls, self.activity.active_seconds
        signals = (
            (self.topic_changed, Phrase("verdict.topic_changed")),
            (rows > 400, Phrase("verdict.messages", count=rows)),
            (calls > 250, Phrase("verdict.tool_calls", count=calls)),
            (seconds > 4 * 3600, Phrase("verdict.hours", count=int(seconds // 3600))),
        )
        return [reason for present, reason in signals if present]


class Verdict(StrEnum):
    """What to do with a session. The values are released, in the command line's JSON."""

    STAY = "STAY HERE"
    SOON = "HAND OFF SOON"
    NOW = "HAND OFF NOW"


def verdict(reading: Reading, gain: HandoffGain) -> tuple[Verdict, list[Phrase]]:
    """What to do, and why."""
    if reading.share < GATE:
        return Verdict.STAY, [Phrase("verdict.below_gate", percent=GATE)]
    if not gain.frees_enough(reading):
        return Verdict.STAY, [Phrase("verdict.frees_little")]
    reasons = [Phrase("verdict.share", percent=int(reading.share)), *gain.reasons]
    return Verdict.NOW if reading.share >= URGENT or gain.reasons else Verdict.SOON, reasons
