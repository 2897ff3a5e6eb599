"""A real gateway under load, and killed at random moments. It fails on the first thing lost or misplaced.

python -m benchmarks.endurance crowd [conversations] [waves] [--telegram-defaults]
python -m benchmarks.endurance control [conversations] [waves] [--telegram-defaults]
python -m benchmarks.endurance kills [count]
"""

import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scenarios import crowd, random_kill
from support import CHECKOUT, PluginRig

# So many turns at once starve Hermes' event loop, and its adapter then times out and drops its own replies.
_PATIENT = {f"HERMES_TELEGRAM_HTTP_{name}_TIMEOUT": 120 for name in ("POOL", "CONNECT", "READ", "WRITE")}
# With it, the adapter's HTTP pool grows to hundreds of connections, and the loop does little but scan them.
_NO_TYPING = {"platforms": {"telegram": {"typing_indicator": False}}}
_DEFAULTS = "--telegram-defaults"
_TELEGRAM = {} if _DEFAULTS in sys.argv else {"env": _PATIENT, "config": _NO_TYPING}


def _megabytes(r):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{r.process.pid}/status").read_text())[1]) // 1024


def crowds(size=200, waves=3):
    with PluginRig([CHECKOUT], **_TELEGRAM) as r:
        print(f"gateway memory at the start: {_megabytes(r)} MB")
        for wave in range(1, waves + 1):
            commands = crowd(r, size, timeout=300)
            r.model.requests.clear()
            print(
                f"wave {wave}: {size} conversations in order, {commands} commands alongside; {_megabytes(r)} MB",
                flush=True,
            )


def control(size=200, waves=3):
    """As many conversations and turns with no plugin, to tell Hermes' memory from ours."""
    with PluginRig([], **_TELEGRAM) as r:
        print(f"gateway memory at the start: {_megabytes(r)} MB")
        for wave in range(1, waves + 1):
            chats, before = [r.new_group() for _ in range(size)], len(r.messages())
            for turn in range(1, 5):
                for chat in chats:
                    r.send(chat, f"turn {turn}" + " and so the conversation goes on at some length" * 7)
                r.wait_for(lambda due=before + turn * size: len(r.messages()) >= due, 300)
                r.settle(1, 300)
            r.model.requests.clear()
            print(f"wave {wave}: {_megabytes(r)} MB", flush=True)


def _kills_in_one_home(seeds):
    with PluginRig([CHECKOUT]) as r:
        outcomes = [outcome for seed in seeds for outcome in random_kill(r, seed)]
    print(f"kills {seeds[0] + 1} to {seeds[-1] + 1}: nothing lost", file=sys.stderr, flush=True)
    return outcomes


def kills(count=100, per_home=5):
    """In several homes, since after a crash Hermes runs a turn in every recent chat."""
    homes = [range(first, min(count, first + per_home)) for first in range(0, count, per_home)]
    with ThreadPoolExecutor(2) as threads:
        outcomes = [outcome for home in threads.map(_kills_in_one_home, homes) for outcome in home]
    print(f"{sum(held for *_, held in outcomes)} messages were being held, and none was lost")
    for (step, moved), number in Counter((step, moved) for step, moved, _ in outcomes).most_common():
        print(f"{number:4} killed at {step!r}, ended on the {'child' if moved else 'parent'}")


if __name__ == "__main__":
    numbers = (int(argument) for argument in sys.argv[2:] if argument != _DEFAULTS)
    {"crowd": crowds, "control": control, "kills": kills}[sys.argv[1]](*numbers)
