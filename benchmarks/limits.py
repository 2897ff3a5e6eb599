"""Each size limit: at a tenth of it, at it and past it, in a process with a cap on memory and time.

python -m benchmarks.limits [message] [names] [session] [bytes] [chain] [notes]
"""

import contextlib
import itertools
import json
import os
import random
import resource
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from hermes_context_notifier.packets.repository import MAX_FILE_BYTES, MAX_MARKS
from hermes_context_notifier.state.sizes import CHAIN_BYTES, CHAIN_ROWS, MESSAGE_CHARACTERS

from . import chats

MEMORY, SECONDS = 2**30, 300  # of address space and of processor time, as `ulimit -v` and `-t` set them
_PROSE = chats.prose(random.Random(1), 300_000)
_RUN = """
import pathlib, sys, time
from hermes_context_notifier.admin.cli import main
status = main(sys.argv[1:])
print(time.process_time(), pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
sys.exit(status)
"""


def _filled(text, length):
    return (text * (length // len(text) + 1))[:length]


def _home(folder, *sessions):
    """A chain of sessions with these rows, and the command that hands the last one off."""
    from hermes_state import SessionDB

    (folder / "config.yaml").write_text(json.dumps({"model": {"default": "m", "context_length": 200_000}}))
    SessionDB(db_path=folder / "state.db").close()
    with contextlib.closing(sqlite3.connect(folder / "state.db")) as connection, connection:
        triggers = connection.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall()
        for number in range(len(sessions)):
            config = json.dumps({"_handoff_from": f"s{number - 1}"} if number else {})
            sql = "INSERT INTO sessions (id, source, model, model_config, started_at) VALUES (?, 'cli', 'm', ?, 0)"
            connection.execute(sql, (f"s{number}", config))
        saved = [sql for (sql,) in connection.execute("SELECT sql FROM sqlite_master WHERE type = 'trigger'")]
        for (name,) in triggers:  # Hermes' own search index would take most of the time
            connection.execute(f"DROP TRIGGER {name}")
    for number, rows in enumerate(sessions):
        chats.insert(folder / "state.db", f"s{number}", rows)
    with contextlib.closing(sqlite3.connect(folder / "state.db")) as connection:
        connection.executescript(";".join(saved))
    return ["continue", f"s{len(sessions) - 1}", "--force"]


def _rows(count):
    return itertools.islice(chats.turns(1, count, 0.1), count)


def message(folder, share, text=_PROSE):
    return _home(folder, [("user", _filled(text, int(MESSAGE_CHARACTERS * share)), None, None)])


def names(folder, share):
    return message(folder, share, "password token secret api_key ")


def session(folder, share):
    return _home(folder, _rows(int(CHAIN_ROWS * share)))


def session_bytes(folder, share):
    texts = (f"{number:09} {_PROSE[number : number + 99_990]}" for number in range(int(CHAIN_BYTES * share) // 100_000))
    return _home(folder, (("tool" if at % 10 else "user", text, None, None) for at, text in enumerate(texts)))


def chain(folder, share):
    rows = _rows(int(CHAIN_ROWS * share))
    return _home(folder, *[itertools.islice(rows, 200) for _ in range(int(CHAIN_ROWS * share) // 200)])


def notes(folder, share):
    (folder / "PROGRESS.md").write_text(("# Done\n" + "- a\n" * (int(MAX_MARKS * share) // 2 - 1))[:MAX_FILE_BYTES])
    return ["create", "--goal", "g", "--next", "n", "--auto-task-state", "--repo", str(folder)]


PARTS = {  # each with how far past its limit it is tried
    "message": (message, 8),
    "names": (names, 1.25),
    "session": (session, 2),
    "bytes": (session_bytes, 2),
    "chain": (chain, 2),
    "notes": (notes, 9),
}


def _cap():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))


def measure(build, share):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HERMES_HOME"] = folder
        command = [sys.executable, "-c", _RUN, *build(Path(folder), share)]
        done = subprocess.run(command, capture_output=True, text=True, preexec_fn=_cap)
    if done.returncode:
        return f"**status {done.returncode}** {''.join(done.stderr.splitlines()[-1:])}"
    seconds, kibibytes = map(float, done.stdout.split()[-2:])
    return f"{seconds:.1f} s, {kibibytes / 1024:.0f} MiB"


def main(chosen):
    print("| Input | A tenth | At the limit | Past it |\n|---|---|---|---|")
    for name in chosen or PARTS:
        build, past = PARTS[name]
        print(f"| {name} | {' | '.join(measure(build, share) for share in (0.1, 1, past))} (×{past}) |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
