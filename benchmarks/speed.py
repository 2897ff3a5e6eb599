"""`make bench`: each speed and memory figure beside its baseline, in one run.

python -m benchmarks.speed [part ...], with the names in PARTS
"""

import sys
import time
from functools import partial

from . import speed_gateway, speed_offline

PARTS = {
    "turn": partial(speed_gateway.processor, "past 50%, in a chat of 75K tokens", live=50),
    "short-turn": partial(speed_gateway.processor, "in a short chat that is only reported as large"),
    "recall-turn": partial(
        speed_gateway.processor, "after a compaction, with recall on each message", live=25, archived=100
    ),
    "first-turn": speed_gateway.first_turn,
    "carry-prose": partial(speed_gateway.handoff, "prose", 2.5),
    "carry-tools": partial(speed_gateway.handoff, "tool calls", 5),
    "chain": speed_gateway.chain,
    "hooks": speed_gateway.hooks,
    "export": speed_offline.export,
    "recall": speed_offline.recall_speed,
    "message": speed_offline.huge_message,
    "load": speed_offline.plugin_load,
}


def main(names):
    if unknown := set(names) - PARTS.keys():
        sys.exit(f"There is no part {min(unknown)!r}. Choose from: {', '.join(PARTS)}")
    print("| Measure | Ours | Baseline | Ratio | Target | |\n|---|---|---|---|---|---|")
    for name in names or PARTS:
        began = time.monotonic()
        for measure, ours, baseline, target, *unit in PARTS[name]():
            shown = [
                f"{value:.0f} {unit[0]}" if unit else f"{value * 1000:.3g} ms" if value < 1 else f"{value:.3g} s"
                for value in (ours, baseline)
            ]
            verdict = "" if target is None else "met" if ours / baseline <= target else "**missed**"
            ratio = float(f"{ours / baseline:.3g}")
            print(f"| {measure} | {shown[0]} | {shown[1]} | {ratio:g} | {target or 'none'} | {verdict} |", flush=True)
        print(f"{name} took {time.monotonic() - began:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
