"""Work that nobody waits for."""

import contextvars
import threading
import time
from collections.abc import Callable, Hashable

Job = Callable[[], float | None]  # returns the seconds after which it wants another try

_TRIES = 6
_PATIENCE = 3.0  # seconds for which a running job keeps others waiting


class Jobs:
    """Runs jobs in the background, one per key at a time; a waiting job gives way to a newer one with its key.

    `places` run at once, not counting those that take long, so any number may hang without stopping the rest.
    The threads are daemons and end when there is no work, so a slow model never holds up an exit.
    """

    def __init__(self, name: str, places: int, report: Callable[[str, Exception], None]) -> None:
        self._name, self._places, self._report = name, places, report
        self._waiting: dict[Hashable, tuple[float, int, Job, contextvars.Context]] = {}
        self._running: dict[Hashable, float] = {}  # until when each takes up a place
        self._changed = threading.Condition()
        self._is_dispatching = False

    def submit(self, key: Hashable, job: Job, delay: float = 0.0, *, replaces: bool = True) -> None:
        with self._changed:
            if replaces or key not in self._waiting:
                self._waiting[key] = (time.monotonic() + delay, 1, job, contextvars.copy_context())
            self._wake()

    def _wake(self) -> None:
        self._changed.notify()
        if self._waiting and not self._is_dispatching:
            threading.Thread(target=self._dispatch, name=self._name, daemon=True).start()
            self._is_dispatching = True

    def _dispatch(self) -> None:
        with self._changed:
            try:
                while ready := [(due, key) for key, (due, *_) in self._waiting.items() if key not in self._running]:
                    due, key = min(ready, key=lambda pair: pair[0])
                    free_at = sorted([0.0] * self._places + [*self._running.values()])[-self._places]
                    if (pause := max(due, free_at) - time.monotonic()) > 0:
                        self._changed.wait(min(pause, 3600))
                        continue
                    arguments = (key, *self._waiting.pop(key)[1:])
                    threading.Thread(target=self._run, args=arguments, name=self._name, daemon=True).start()
                    self._running[key] = time.monotonic() + _PATIENCE
            finally:
                self._is_dispatching = False

    def _run(self, key: Hashable, tries: int, job: Job, context: contextvars.Context) -> None:
        try:
            pause = context.run(job)
        except Exception as error:
            pause = None
            self._report(self._name, error)
        with self._changed:
            del self._running[key]
            if pause is not None and tries < _TRIES:
                self._waiting.setdefault(key, (time.monotonic() + pause + 0.1, tries + 1, job, context))
            self._wake()
