"""`make demo-dashboard`: the Context tab, on a scratch home that is filled with invented conversations."""

import contextlib
import signal
import sys
import webbrowser

from dashboard.invented import inventing
from dashboard.server import Dashboard
from support import CHECKOUT, PluginRig

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with contextlib.suppress(KeyboardInterrupt), PluginRig([CHECKOUT], start=False) as rig:
        with inventing(rig) as inventor:
            inventor.everyone()
        with Dashboard(rig.start()) as dashboard:
            print(f"The Context tab is at {dashboard.url}/context. Ctrl+C stops it and removes its home.", flush=True)
            webbrowser.open(f"{dashboard.url}/context")
            dashboard.process.wait()
