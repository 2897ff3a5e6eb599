"""Work that nobody waits for."""

import contextvars
import threading
import time
from collections.abc import Callable, Hashable

Job = Callable[[], float | None]  # returns the seconds after which it wants another try

_TRIES = 6


class Jobs:
    """Runs jobs in the background, one per key at a time; a waiting job gives way to a newer one with its key.

    The threads are daemons and end when there is no work, so a slow model never holds up an exit.
    """

    def __init__(self, name: str, threads: int, report: Callable[[str, Exception], None]) -> None:
        self._name, self._spare, self._report = name, threads, report
        self._waiting: dict[Hashable, tuple[float, int, Job, contextvars.Context]] = {}
        self._running: set[Hashable] = set()
        self._changed = threading.Condition()

    def submit(self, key: Hashable, job: Job, delay: float = 0.0) -> None:
        with self._changed:
            self._waiting[key] = (time.monotonic() + delay, 1, job, contextvars.copy_context())
            self._changed.notify_all()
            if self._spare:
                self._spare -= 1
                threading.Thread(target=self._work, name=self._name, daemon=True).start()

    def _work(self) -> None:
        while True:
            with self._changed:
                ready = [(due, key) for key, (due, *_) in self._waiting.items() if key not in self._running]
                if not ready:
                    self._spare += 1
                    return
                due, key = min(ready, key=lambda pair: pair[0])
                if due > time.monotonic():
                    self._changed.wait(min(due - time.monotonic(), 3600))
                    continue
                _, tries, job, context = self._waiting.pop(key)
                self._running.add(key)
            try:
                pause = context.run(job)
            except Exception as error:
                pause = None
                self._report(self._name, error)
            with self._changed:
                self._running.discard(key)
                if pause is not None and tries < _TRIES:
                    self._waiting.setdefault(key, (time.monotonic() + pause + 0.1, tries + 1, job, context))
