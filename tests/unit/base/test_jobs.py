import queue
import threading

from hermes_context_notifier.base import jobs


def test_jobs_that_hang_stop_only_their_own_key(monkeypatch):
    monkeypatch.setattr(jobs, "_PATIENCE", 0.01)
    pool, release, began = jobs.Jobs("test", 2, print), threading.Event(), queue.Queue()

    def hanging(name):
        return lambda: began.put(name) or release.wait() and None

    for key in range(7):
        pool.submit(key, hanging(key))
    assert {began.get(timeout=10) for _ in range(7)} == set(range(7))
    for key, name in ((0, "replaced"), (0, "again"), ("other", "other")):
        pool.submit(key, hanging(name))
    assert began.get(timeout=10) == "other"
    release.set()
    assert began.get(timeout=10) == "again" and began.empty()


def test_a_job_waits_for_a_place_and_is_tried_again_when_it_asks(monkeypatch):
    monkeypatch.setattr(jobs, "_PATIENCE", 600)
    pool, done, pauses = jobs.Jobs("test", 1, lambda _, error: done.put("failed")), queue.Queue(), [None, 0.0]
    pool.submit("a", lambda: done.put("a") or pauses.pop())
    pool.submit("b", lambda: 1 / 0)
    assert [done.get(timeout=10) for _ in range(3)] == ["a", "failed", "a"]
