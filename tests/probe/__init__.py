"""A second plugin, for tests. It acts on our plugin and on its own process, never on Hermes."""

import asyncio
import errno
import importlib
import json
import logging
import os
import sys
import threading
import time
from datetime import timedelta
from pathlib import Path

HOME = Path(os.environ["HERMES_HOME"])
PLUGIN = "hermes_plugins.hermes_context_notifier.hermes_context_notifier"
RECONNECTS = []


def orders():
    try:
        return json.loads((HOME / "probe.json").read_text())
    except (FileNotFoundError, ValueError):
        return {}


class AtStep(logging.Handler):
    """The engine logs each step that it has journalled."""

    def handle(self, record):
        parent, step = record.args
        paused = HOME / f"paused-{parent}"
        while orders().get("pause", {}).get(parent) == step:
            paused.touch()
            time.sleep(0.02)
        paused.unlink(missing_ok=True)


def replace_unless_full(source, target, *, replace=os.replace, **options):
    """Stands in for os.replace. An audit hook cannot be removed, and would slow every later test."""
    if f"{os.sep}handoffs{os.sep}" in str(target) and orders().get("disk_full"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    replace(source, target, **options)


def hide_names():
    """Our plugin looks every private name up in one function. Make that miss names, or find ones that fail."""
    private = importlib.import_module(f"{PLUGIN}.host.private")
    hidden = {name for need in orders().get("hide", ()) for name in private.NEEDS[need].names}
    failing = {name for need in orders().get("fail", ()) for name in private.NEEDS[need].names}

    def changed(*_):
        raise TypeError("another signature")

    private._attribute = lambda owner, name: (
        private._ABSENT if name in hidden else changed if name in failing else getattr(owner, name, private._ABSENT)
    )


async def reconnect(adapter):
    """As after an outage, which gives the adapter a new client."""
    await asyncio.sleep(0.5)
    await adapter.disconnect()
    await adapter.connect(is_reconnect=True)
    (HOME / f"reconnected-{adapter.platform.value}").touch()


def obey(event, gateway, **_):
    if "hide" in orders():
        hide_names()
    if "disk_full" in orders():
        os.replace = replace_unless_full
    if event.text == "probe: expire":
        entry = gateway.session_store._entries[gateway._session_key_for_source(event.source)]
        entry.updated_at -= timedelta(days=3)
        entry.suspended = hasattr(gateway.session_store, "_route_reset_reason")  # newer hosts have no idle reset
        return {"action": "skip"}
    if event.text.endswith("probe: reconnect"):
        RECONNECTS.append(asyncio.create_task(reconnect(gateway.adapters[event.source.platform])))
        return {"action": "skip"}
    if event.text.startswith("probe: chain"):
        adapter = gateway.adapters[event.source.platform]

        async def host_work():
            await adapter.send(event.source.chat_id, "follow-up of another plugin")

        adapter.register_post_delivery_callback(gateway._session_key_for_source(event.source), host_work)
    return None


def report_when_finished():
    """Remove the file `unfinished` once no chat has a turn and the plugin has no task, but for its standing one."""
    question = HOME / "unfinished"
    while True:
        time.sleep(0.02)
        reference = getattr(sys.modules.get("gateway.run"), "_gateway_runner_ref", None)
        runner = reference() if reference and question.exists() else None
        if getattr(runner, "_gateway_loop", None):  # a runner is published before it is whole
            runner._gateway_loop.call_soon_threadsafe(answer_if_finished, runner, question)


def answer_if_finished(runner, question):
    ours = {task.get_name() for task in asyncio.all_tasks() if task.get_name().startswith("context-notifier: ")}
    turns = [
        task for adapter in runner.adapters.values() for task in adapter._session_tasks.values() if not task.done()
    ]
    if not turns and ours <= {"context-notifier: Starting"}:
        question.unlink(missing_ok=True)


def register(ctx):
    if "gateway" in sys.argv:
        threading.Thread(target=report_when_finished, daemon=True).start()
    logging.getLogger(f"{PLUGIN}.handoff.journal").addHandler(AtStep())
    if "hide" in orders():
        hide_names()
    ctx.register_hook("pre_gateway_dispatch", obey)
