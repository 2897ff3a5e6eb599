"""The figures that need no gateway. Each yields (measure, ours, baseline, target ratio[, unit])."""

import contextlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from hermes_context_notifier.memory.search import run_tool
from hermes_context_notifier.state.home import Home
from support import CHECKOUT, NAME, PluginRig

from . import chats

_EXPORT = """
import json, pathlib, sys, time
from hermes_context_notifier.handoff.engine import export_session
from hermes_context_notifier.host.limits import Limits
from hermes_context_notifier.state import usage
from hermes_context_notifier.state.home import Home
from hermes_context_notifier.state.masking import mask
def peak():
    return int(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
home = Home(pathlib.Path(sys.argv[1]))
usage.inherit(home.store, "s", usage.Reading("s", 0, Limits(200_000, 150_000, True)))
mask("load the redactor: key=abcdefghijklmnop")
before, began = peak(), time.perf_counter()
export_session(home, "s")
print(json.dumps([time.perf_counter() - began, peak() - before]))
"""

_LOAD = """
import sys, time, hermes_cli.main
if sys.argv[1] == "chat":
    import hermes_cli.commands  # as every chat and gateway does, with or without us
from hermes_cli.plugins import PluginManager
class Timed(PluginManager):
    def _load_plugin(self, manifest):
        began = time.perf_counter()
        super()._load_plugin(manifest)
        if manifest.name == sys.argv[2]:
            print(time.perf_counter() - began)
Timed().discover_and_load()
import run_agent
began = time.perf_counter()
import hermes_plugins.hermes_context_notifier.hermes_context_notifier.chat.hooks
print(time.perf_counter() - began)
"""


@contextlib.contextmanager
def _session(*row_sets):
    """A scratch home with the session "s". All but the last set of rows are archived."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HERMES_HOME"] = folder
        from hermes_state import SessionDB

        database = SessionDB(db_path=Path(folder) / "state.db")
        database.create_session("s", "cli", model="m")
        for rows in row_sets:
            chats.insert(database.db_path, "s", rows, archived=rows is not row_sets[-1])
        yield Path(folder), database
        database.close()


def _export(*row_sets, runs=2):
    """The best time, since a shared machine only ever adds to it, and the most extra memory."""
    with _session(*row_sets) as (folder, _):
        command = [sys.executable, "-c", _EXPORT, folder]
        results = [json.loads(subprocess.check_output(command, cwd=CHECKOUT)) for _ in range(runs)]
        return min(seconds for seconds, _ in results), max(memory for _, memory in results)


def export():
    (small, _), (large, memory) = (
        _export(chats.turns(1, rows // 4 - 25, 0.2), chats.turns(2, 25)) for rows in (3000, 30_000)
    )
    yield "Export of 30,000 rows, against ten times 3,000", large, 10 * small, 1.2
    yield "Its extra memory, against 100 MB", memory, 100, 1, "MB"


def huge_message():
    text = chats.prose(random.Random(1), 300_000)[:500_000]
    small, large = (_export([("user", text * times, None, None)], runs=2)[0] for times in (1, 10))
    yield "Export of a 5 MB message, against ten times 0.5 MB", large, 10 * small, 1.2


def _seconds(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def recall_speed():
    rng, rows = random.Random(2), list(chats.turns(3, 690))
    with _session(rows[:-100], rows[-100:]) as (folder, database):
        from tools.session_search_tool import session_search

        home = Home(folder)
        first = _seconds(run_tool, home, "s", {"query": "warm"})
        session_search(query="warm", db=database)
        for length in (2, 8):
            # Words that stand together somewhere, so that both searches have something to find.
            lines = [rng.choice(rng.choice(rows[::4])[1].splitlines()) for _ in range(20)]
            queries = [" ".join(line.split()[2 : 2 + length]) for line in lines]
            ours = median(_seconds(run_tool, home, "s", {"query": query}) for query in queries)
            theirs = median(_seconds(session_search, query=query, db=database) for query in queries)
            yield f"`recall_history`, 1M tokens, {length} words, against `session_search`", ours, theirs, 1
        yield "Its first call, if the background has indexed nothing", first, theirs, None


def plugin_load():
    with PluginRig([CHECKOUT], env=chats.AS_INSTALLED, start=False) as r:
        runs, in_chat = (
            [list(map(float, r.run(r.python, "-c", _LOAD, command, NAME).stdout.split())) for _ in range(3)][1:]
            for command in ("carry", "chat")
        )
        start_up = median(_seconds(r.carry, "--help") for _ in range(3))
        one_turn = _seconds(r.cli, "chat", "-Q", "-q", "hello")
    yield "Plugin load in `hermes carry`, against its start-up", median(run[0] for run in runs), start_up, 0.03
    yield "Plugin load in a chat, against the same start-up", median(run[0] for run in in_chat), start_up, 0.03
    yield (
        "The imports put off until a first turn, against `hermes chat -q`",
        median(run[1] for run in in_chat),
        one_turn,
        None,
    )
