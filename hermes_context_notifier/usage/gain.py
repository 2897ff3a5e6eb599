"""What a handoff would gain, and so whether one is advised."""

from dataclasses import dataclass

from ..host.database import Activity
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
        return 100 * (reading.used - self.after) >= WORTH_FREEING * reading.limits.wall

    @property
    def reasons(self) -> list[str]:
        """Why it is urgent, beyond the size."""
        activity = self.activity
        signals = (
            (self.topic_changed, "the topic has changed"),
            (activity.live_rows > 400, f"{activity.live_rows} messages"),
            (activity.tool_calls > 250, f"{activity.tool_calls} tool calls"),
            (activity.active_seconds > 4 * 3600, f"{int(activity.active_seconds // 3600)} active hours"),
        )
        return [reason for present, reason in signals if present]


def verdict(reading: Reading, gain: HandoffGain) -> tuple[str, str]:
    """What to do, and why."""
    if reading.share < GATE:
        return "STAY HERE", f"below {GATE}% of the wall"
    if not gain.frees_enough(reading):
        return "STAY HERE", "a handoff would free little"
    reasons = [f"{int(reading.share)}% of the wall", *gain.reasons]
    return "HAND OFF NOW" if reading.share >= URGENT or gain.reasons else "HAND OFF SOON", ", ".join(reasons)
