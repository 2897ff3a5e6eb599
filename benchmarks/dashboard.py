"""The dashboard's routes beside Hermes' own sessions route, on one home with many invented conversations.

PYTHONPATH=tests python -m benchmarks.dashboard [conversations]
"""

import statistics
import sys
import time

from dashboard.invented import inventing
from dashboard.server import Dashboard
from support import CHECKOUT, PluginRig

ROUNDS = 41
PLATFORMS = ("telegram", "slack", "discord", "matrix")


def fill(rig, conversations):
    """Returns the key of a nearly full session with a long past."""
    with inventing(rig) as inventor:
        key = inventor.everyone()
        for number in range(conversations - 9):
            counts = inventor.growing(15_000, inventor.random.randrange(16_000, 150_000), 4)
            inventor.conversation(f"User {number}", PLATFORMS[number % 4], "", [(f"Chat {number}", counts)], number)
        for number in range(conversations // 10):  # terminals that were closed, which the list has to pass over
            inventor.conversation("", "cli", "", [(f"Task {number}", inventor.growing(15_000, 149_000, 4))], number)
        inventor.hermes.execute("UPDATE sessions SET end_reason = 'cli_close' WHERE title GLOB 'Task *'")
    return key


def main(conversations=10_000):
    with PluginRig([CHECKOUT], start=False) as rig:
        key = fill(rig, conversations)
        with Dashboard(rig) as dashboard:
            assert dashboard.get("conversations")["live"] == conversations
            requests = {  # the route, its parameters and the target
                "Hermes' `/api/sessions`": (f"{dashboard.url}/api/sessions", {}, None),
                "The list": ("conversations", {}, 2),
                "A conversation's page": ("conversation", {"key": key}, 2),
                "The list, by last activity": ("conversations", {"sort": "recent"}, None),
                "The list, searched": ("conversations", {"search": "chat 77"}, None),
                "A handoff's preview": ("conversation/preview", {"key": key}, None),
            }
            times = {name: [] for name in requests}
            for _ in range(ROUNDS):  # in turn, so that a busy moment falls on all alike
                for name, (route, query, _) in requests.items():
                    began = time.perf_counter()
                    dashboard.client.get(route, params=query).raise_for_status()
                    times[name].append(time.perf_counter() - began)
    medians = {name: statistics.median(taken) for name, taken in times.items()}
    print("| Request | Median | Ratio | Target |\n|---|---|---|---|")
    for name, (*_, target) in requests.items():
        ratio = medians[name] / next(iter(medians.values()))
        verdict = f"{target}: {'met' if ratio <= target else '**missed**'}" if target else "none"
        print(f"| {name} | {medians[name] * 1000:.0f} ms | {ratio:.2g} | {verdict} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
