"""A second plugin, for tests. It acts on our plugin and on its own process, never on Hermes."""

import errno
import json
import logging
import os
import signal
import sys
import time
from pathlib import Path

HOME = Path(os.environ["HERMES_HOME"])
PLUGIN = "hermes_plugins.hermes_context_notifier.hermes_context_notifier"


def orders():
    try:
        return json.loads((HOME / "probe.json").read_text())
    except (FileNotFoundError, ValueError):
        return {}


class AtStep(logging.Handler):
    """The engine logs each step that it has journalled."""

    def handle(self, record):
        step = record.args[-1]
        if orders().get("kill_at") == step:
            (HOME / "probe.json").unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        if orders().get("pause_at") == step:
            (HOME / "paused").touch()
            while orders().get("pause_at") == step:
                time.sleep(0.02)
            (HOME / "paused").unlink(missing_ok=True)


def fill_disk(event, arguments):
    if event == "os.rename" and f"{os.sep}handoffs{os.sep}" in str(arguments[1]) and orders().get("disk_full"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def obey(event, gateway, **_):
    private = sys.modules.get(f"{PLUGIN}.host.private")
    if private and "hide" in orders():
        hidden = {name for need in orders()["hide"] for name in private.NEEDS[need].names}
        private._attribute = lambda owner, name: (
            getattr(owner, name, private._ABSENT) if name not in hidden else private._ABSENT
        )
    if event.text == "probe: expire":
        from datetime import timedelta

        gateway.session_store._entries[gateway._session_key_for_source(event.source)].updated_at -= timedelta(days=3)
        return {"action": "skip"}
    if event.text == "probe: sync":
        return {"action": "skip"}
    if event.text.startswith("probe: chain"):
        adapter = gateway.adapters[event.source.platform]

        async def host_work():
            await adapter.send(event.source.chat_id, "follow-up of another plugin")

        adapter.register_post_delivery_callback(gateway._session_key_for_source(event.source), host_work)
    return None


def register(ctx):
    logging.getLogger(f"{PLUGIN}.handoff.journal").addHandler(AtStep())
    sys.addaudithook(fill_disk)
    ctx.register_hook("pre_gateway_dispatch", obey)
