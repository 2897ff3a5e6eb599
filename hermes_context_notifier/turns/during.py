"""Starts extraction while a long turn still runs, so that its decisions are ready when Hermes compacts."""

from .. import ledger
from ..core.bounded_dict import BoundedDict
from ..core.jobs import Jobs
from ..logs import report
from ..notices.tracking import under_pressure
from .turn import Turn

_NEARLY_FULL = 90  # percent of the wall

_jobs = Jobs("extraction during a turn", 1, report)


class PressureWatcher:
    """Tells the ledger when a session crosses the threshold, and again when it is about to be compacted."""

    def __init__(self) -> None:
        self._levels: BoundedDict[str, int] = BoundedDict(10_000)

    def observe(self, turn: Turn, *, goes_on: bool) -> None:
        """Take in a request's count, without touching a file. A turn's last one is left to `after.finish`."""
        if (reading := turn.reading) is None:
            return
        pressed = under_pressure(reading, turn.home.settings(turn.platform))
        level = 2 if reading.share >= _NEARLY_FULL else int(pressed)
        # A later turn may bring a new rule, and then overflow.
        rose = level > (self._levels.get(turn.key) or 0) or (reading.share >= 100 and reading.used == turn.peak)
        self._levels[turn.key] = level
        if goes_on and rose:
            target, pressure = turn.ledger_target, ledger.Pressure(reading.share, pressed, compacted=level == 2)
            _jobs.submit((turn.home.path, turn.key), lambda: ledger.during_turn(target, pressure))
