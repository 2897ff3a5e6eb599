"""Starts the rig's processes, each in a process group of its own.

Most of a `hermes` start goes into importing other people's libraries. With RIG_FORK set, as in the tests, that is
done once (guard/fork_server.py). Benchmarks leave it unset, and so measure a start as users get it.
"""

import atexit
import contextlib
import functools
import json
import os
import select
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

GUARD = Path(__file__).resolve().parent / "guard"


class _Forked:
    """The part of Popen that the rig uses."""

    def __init__(self, server, argv, env, cwd, streams):
        self.args, self.returncode = argv, None
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                socket.send_fds(server, [b"."], [each.fileno() for each in (theirs, *streams)])
            ours.sendall(json.dumps({"argv": argv, "env": env, "cwd": str(cwd)}).encode() + b"\n")
            self._reports = ours.makefile("rb", buffering=0)
        self.pid = int(self._reports.readline())

    def _ended(self, timeout):
        if self.returncode is None and select.select([self._reports], [], [], timeout)[0]:
            with self._reports:
                self.returncode = int(self._reports.readline())
        return self.returncode is not None

    def poll(self):
        self._ended(0)
        return self.returncode

    def wait(self, timeout=None):
        if not self._ended(timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)


@functools.cache
def _fork_server(argv, variables):
    ours, theirs = socket.socketpair()
    home = tempfile.TemporaryDirectory(prefix="hermes-rig-")
    env = dict(variables, HOME=home.name, RIG_FORK_SERVER="1")
    with theirs:  # pipes, because a stream remembers that its file could seek
        process = subprocess.Popen(
            argv,
            env=env,
            cwd=home.name,
            stdin=theirs,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    @atexit.register
    def stop():
        ours.close()
        process.wait()
        process.stdout.close()
        home.cleanup()

    return ours


def start(argv, env, cwd, stdin, stdout, stderr):
    """Like Popen, with open files for the three streams."""
    argv = list(map(str, argv))
    is_hermes = argv[1:2] == [str(Path(argv[0]).with_name("hermes"))]
    if not (os.environ.get("RIG_FORK") and is_hermes and env["PYTHONPATH"] == str(GUARD)):
        return subprocess.Popen(
            argv, env=env, cwd=cwd, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
        )
    # A fork keeps the server's command line, by which Hermes tells a gateway from its other processes.
    shown = argv if argv[2:] == ["gateway", "run"] else argv[:2]
    read_at_start = tuple(sorted(item for item in env.items() if item[0].startswith(("PYTHON", "LANG", "LC_", "TZ"))))
    return _Forked(_fork_server(tuple(shown), read_at_start), argv, env, cwd, (stdin, stdout, stderr))


def kill(process):
    """SIGKILL the process and its group."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def run(argv, env, cwd, input, timeout):
    """Like subprocess.run, with the output captured as text."""
    with contextlib.ExitStack() as stack:
        stdin, *outputs = (stack.enter_context(tempfile.TemporaryFile("a+", encoding="utf-8")) for _ in range(3))
        stdin.write(input)
        stdin.seek(0)
        process = start(argv, env, cwd, stdin, *outputs)
        try:
            process.wait(timeout)
        except BaseException:
            kill(process)
            raise
        for output in outputs:
            output.seek(0)
        return subprocess.CompletedProcess(process.args, process.returncode, *(output.read() for output in outputs))
