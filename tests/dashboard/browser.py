"""A headless Chromium that can reach nothing but loopback."""

import contextlib
import os
import shutil

DESKTOP, PHONE = {"width": 1360, "height": 900}, {"width": 320, "height": 700}

# Playwright turns off background networking, updates and sync itself. Some of Hermes' themes name fonts on the web.
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 127.0.0.2",
]


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        raise RuntimeError("there is no chromium on PATH")
    with sync_playwright() as playwright:
        is_root = os.geteuid() == 0  # for whom Chromium's sandbox cannot start
        yield playwright.chromium.launch(executable_path=program, args=_FLAGS, chromium_sandbox=not is_root)
