"""`make bench`: each speed and memory figure beside its baseline, in one run.

python -m benchmarks.speed [hooks] [processor] [handoff] [export] [recall] [message] [load]
"""

import sys

from . import speed_gateway, speed_offline

PARTS = {
    "hooks": speed_gateway.hooks,
    "processor": speed_gateway.processor,
    "handoff": speed_gateway.handoff,
    "export": speed_offline.export,
    "recall": speed_offline.recall_speed,
    "message": speed_offline.huge_message,
    "load": speed_offline.plugin_load,
}


def main(names):
    print("| Measure | Ours | Baseline | Ratio | Target | |\n|---|---|---|---|---|---|")
    for name in names or PARTS:
        for measure, ours, baseline, target, *unit in PARTS[name]():
            shown = [
                f"{value:.0f} {unit[0]}" if unit else f"{value * 1000:.3g} ms" if value < 1 else f"{value:.3g} s"
                for value in (ours, baseline)
            ]
            verdict = "" if target is None else "met" if ours / baseline <= target else "**missed**"
            ratio = float(f"{ours / baseline:.3g}")
            print(f"| {measure} | {shown[0]} | {shown[1]} | {ratio:g} | {target or 'none'} | {verdict} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
