"""What the sections of a carry are written from: one reading of the chain, and what the caller gave."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..base.text import Message
from ..host.work_state import LiveWork
from ..state.logs import reported
from .conversation import EntryPool, Selection
from .steps import Step, StepReader
from .work import WorkState, WorkTracker

_HELD_PER_TOKEN, _LEAST_HELD = 40, 400_000  # characters of the latest steps that are kept, to choose lines from


@dataclass(frozen=True)
class Notes:
    """What goes into a carry besides the chain. All but `live` and `folder` is masked already."""

    decisions: Sequence[str] = ()
    summary: str = ""
    summary_time: float = 0.0  # of the last message that `summary` knows of
    brief: str = ""
    task: str = ""
    live: LiveWork = LiveWork()
    folder: str = ""  # where the terminal started
    is_local: bool = False  # the terminal is on this machine


@dataclass
class Draft:
    """A carry that is being written."""

    notes: Notes
    selection: Selection
    work: WorkState
    steps: Sequence[Step]  # the latest ones
    compaction: Message | None  # the latest summary that Hermes made
    sections: dict[str, list[str]] = field(default_factory=dict)  # the lines so far, by heading
    counts: dict[str, int] = field(default_factory=dict)  # of what is listed, for the fields of `Carry`

    @property
    def tool_tokens(self) -> int:
        """Roughly what the steps could fill."""
        return sum(_size(step) for step in self.steps) // 4


def read_chain(messages: Iterable[Message], budget: int, notes: Notes) -> Draft:
    """Read `messages` once. What is kept of them follows `budget`, not their number."""
    pool, reader, tracker = EntryPool(budget, notes.task), StepReader(), WorkTracker(notes.folder)
    steps: deque[Step] = deque()
    room = max(_HELD_PER_TOKEN * budget, _LEAST_HELD)
    compaction = None

    def keep(found: list[Step]) -> None:
        nonlocal room
        for step in found:
            with reported("Following a step of the work"):
                tracker.add(step)
            steps.append(step)
            room -= _size(step)
            while room < 0:
                room += _size(steps.popleft())

    for message in messages:
        pool.add(message)
        keep(reader.read(message))
        if message.role == "summary":
            compaction = message
    keep(reader.finish())
    work = WorkState()
    with reported("Summing up the work"):
        work = tracker.finish(notes.live, is_local=notes.is_local)
    return Draft(notes, Selection(pool.candidates()), work, list(steps), compaction)


def _size(step: Step) -> int:
    return 100 + len(step.subject) + len(step.written) + len(step.output)
