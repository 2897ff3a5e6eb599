"""Decides which notice is due. Pure: the caller stores the cycle, and only once the notice is sent."""

import dataclasses
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from ..base.messages import Phrase
from ..state.settings import Settings
from ..state.usage import GATE, URGENT, WORTH_FREEING, HandoffGain, Reading

AUTO_AT = 95
_MILESTONES = (URGENT, 95)
_OFFER_STEP, _OFFER_ROWS, _OFFER_PAUSE = 10, 200, 15 * 60
_REMEMBERED_TURNS, _AVERAGED_TURNS = 12, 6


@dataclass(frozen=True)
class Cycle:
    """What a conversation has been told since its usage last fell."""

    session_id: str = ""
    basis: str = "wall"
    bucket: int | None = None
    explained: bool = False
    recent: tuple[int, ...] = ()
    offered_share: float | None = None
    offered_rows: int = 0
    offered_at: float = 0.0
    offered_reasons: int = 0
    stamp: str = ""  # changes with whatever can make usage fall
    told: tuple[int, ...] = ()  # the buckets that were sent since usage last fell for a known reason
    fell_unexplained: bool = False

    @classmethod
    def load(cls, text: str) -> "Cycle":
        values = json.loads(text)
        return cls(**{**values, **{name: tuple(values.get(name, ())) for name in ("recent", "told")}})

    def dump(self) -> str:
        return json.dumps(dataclasses.asdict(self))

    @property
    def growth(self) -> int | None:
        """Tokens a turn, once three turns of growth are known."""
        recent = self.recent[-_AVERAGED_TURNS:]
        if len(recent) < 4 or recent[-1] <= recent[0]:
            return None
        return math.ceil((recent[-1] - recent[0]) / (len(recent) - 1))

    def may_overflow(self, used: int, wall: int) -> bool:
        """Whether a turn a quarter larger than the largest of late would reach the wall.

        One large turn may have been a single paste, so until there is a second it counts for a fifth of the wall.
        """
        *_, second, largest = 0, 0, *sorted(1.25 * (after - before) for before, after in pairwise(self.recent))
        return used + max(second, min(largest, wall / 5), self.growth or 0) >= wall

    def turns_left(self, used: int, wall: int) -> int | None:
        return math.ceil((wall - used) / self.growth) if self.growth and used < wall else None


@dataclass(frozen=True)
class Notice:
    """A gauge that is due, and the cycle to store once it is sent."""

    reading: Reading
    bucket: int
    explains: bool  # has the second line
    offer: bool
    reasons: tuple[Phrase, ...]
    turns_left: int | None
    once_sent: Cycle
    was_offered: bool = False  # earlier in the cycle

    @property
    def is_first_offer(self) -> bool:
        return self.offer and not self.was_offered

    def without_offer(self) -> "Notice":
        """The gauge alone. The next notice may offer afresh."""
        sent = dataclasses.replace(self.once_sent, offered_share=None)
        return dataclasses.replace(self, offer=False, was_offered=False, reasons=(), once_sent=sent)


def bucket_of(used: int, limit: int, settings: Settings) -> int:
    """Buckets go on below `start`, so that a fall can be measured in them."""
    percent = min(100, 100 * used // limit)
    return settings.start + (percent - settings.start) // settings.step * settings.step


def emoji_of(bucket: float) -> str:
    """The sign for a percentage."""
    return "🚨" if bucket >= 90 else "⚠️" if bucket >= 70 else "📏"


def observe(cycle: Cycle, reading: Reading, settings: Settings, stamp: str | None = None) -> Cycle:
    """The cycle after a reading, whether or not a notice follows.

    A fall under an unchanged `stamp` may be the provider's mistake. It is followed once, and repeats no notice.
    """
    cycle = _in_basis(cycle, reading, settings)
    bucket = bucket_of(reading.used, reading.limit(settings.basis), settings)
    new_session = cycle.session_id != reading.session_id
    if cycle.bucket is not None and (new_session or bucket <= cycle.bucket - 2 * settings.step):
        fresh = Cycle(basis=cycle.basis, bucket=min(bucket, cycle.bucket))
        if new_session or stamp != cycle.stamp:
            cycle = fresh
        elif not cycle.fell_unexplained:
            cycle = dataclasses.replace(fresh, told=cycle.told, fell_unexplained=True)
    shrank = new_session or (cycle.recent and reading.used < 0.9 * cycle.recent[-1])
    recent = (*(() if shrank else cycle.recent), reading.used)[-_REMEMBERED_TURNS:]
    return dataclasses.replace(cycle, session_id=reading.session_id, recent=recent, stamp=stamp or "")


def _in_basis(cycle: Cycle, reading: Reading, settings: Settings) -> Cycle:
    """Restate a bucket told on the other basis, as the earlier notifier's are, so that no notice repeats."""
    if cycle.basis == settings.basis or cycle.bucket is None:
        return dataclasses.replace(cycle, basis=settings.basis)
    old_limit = reading.limit(cycle.basis)
    still_told = bucket_of(reading.used, old_limit, settings) <= cycle.bucket
    told = reading.used if still_told else cycle.bucket * old_limit // 100
    bucket = bucket_of(told, reading.limit(settings.basis), settings)
    return dataclasses.replace(cycle, basis=settings.basis, bucket=bucket, told=())


def notice_due(
    cycle: Cycle, reading: Reading, settings: Settings, find_gain: Callable[[], HandoffGain], now: float
) -> Notice | None:
    """The notice that `reading` calls for, if any, given a cycle that has observed it.

    An offer only ever comes with a bucket's notice, so it cannot nag.
    """
    bucket = bucket_of(reading.used, reading.limit(settings.basis), settings)
    if bucket < settings.start or bucket in cycle.told or (cycle.bucket is not None and bucket <= cycle.bucket):
        return None
    sent = dataclasses.replace(cycle, bucket=bucket, explained=True, told=(*cycle.told, bucket))
    gain = find_gain() if reading.share >= GATE else None
    offer = bool(gain and gain.is_worthwhile(reading) and _offer_due(cycle, reading, gain, now))
    reasons = tuple(gain.reasons) if gain and offer else ()
    if gain and offer:
        sent = dataclasses.replace(
            sent,
            offered_share=reading.share,
            offered_rows=gain.activity.live_rows,
            offered_at=now,
            offered_reasons=len(reasons),
        )
    turns_left = cycle.turns_left(reading.used, reading.limits.wall)
    return Notice(
        reading, bucket, offer or not cycle.explained, offer, reasons, turns_left, sent, cycle.offered_share is not None
    )


def _offer_due(cycle: Cycle, reading: Reading, gain: HandoffGain, now: float) -> bool:
    last = cycle.offered_share
    if last is None or any(last < milestone <= reading.share for milestone in _MILESTONES):
        return True
    further = (
        reading.share >= last + _OFFER_STEP
        or gain.activity.live_rows >= cycle.offered_rows + _OFFER_ROWS
        or len(gain.reasons) > cycle.offered_reasons
    )
    return further and now - cycle.offered_at >= _OFFER_PAUSE


def is_wanted(notice: Notice, cycle: Cycle, mode: str, settings: Settings) -> bool:
    """Whether the conversation wants `notice`: none when muted, one per emoji when quiet."""
    if mode == "quiet":
        return (
            cycle.bucket is None or cycle.bucket < settings.start or emoji_of(notice.bucket) != emoji_of(cycle.bucket)
        )
    return mode != "mute"


def auto_threshold(choice: int | None, settings: Settings) -> int | None:
    """The share of the wall at which the conversation hands off unasked, if it does."""
    if choice is None:
        return settings.auto_at
    return (settings.auto_at or AUTO_AT) if choice == 1 else choice or None


def auto_due(threshold: int, cycle: Cycle, reading: Reading, find_gain: Callable[[], HandoffGain]) -> bool:
    """Whether a conversation that hands off unasked at `threshold` should do so now, or lose the race to the wall."""
    is_late = cycle.may_overflow(reading.used, reading.limits.wall)
    if not is_late and reading.share < min(threshold, GATE):
        return False
    gain = find_gain()
    is_late = is_late and not cycle.may_overflow(gain.after, reading.limits.wall)
    reached = is_late or reading.share >= threshold or (gain.topic_changed and reading.share >= GATE)
    # A continuation that would start near the threshold would only hand off again.
    gains_room = 100 * gain.after <= (threshold - WORTH_FREEING) * reading.limits.wall
    return reached and gains_room and gain.frees_enough(reading)
