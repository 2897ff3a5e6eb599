"""A plugin for the speed benchmark. It wraps our hooks, never Hermes, and appends what it measures to a file."""

import asyncio
import importlib
import json
import os
import time
from pathlib import Path

HOME = Path(os.environ["HERMES_HOME"])
PLUGIN = "hermes_plugins.hermes_context_notifier.hermes_context_notifier"
spent = {}
ticker = []


def note(**values):
    with open(HOME / "meter.jsonl", "a") as file:
        file.write(json.dumps({"time": time.time(), **values}) + "\n")


def timed(name, method):
    def call(*args, **kwargs):
        began = time.perf_counter()
        try:
            return method(*args, **kwargs)
        finally:
            spent[name] = spent.get(name, 0) + time.perf_counter() - began

    return call


def baseline(**_):
    """What a simple notifier and a simple continuity plugin do in a turn."""
    began = time.perf_counter()
    state, tail = HOME / "baseline.json", HOME / "baseline.md"
    sessions = json.loads(state.read_text())
    sessions["sessions"]["0"]["last_notified_bucket"] += 1
    for path, text in ((state, json.dumps(sessions, indent=2)), (tail, ("a turn " * 100 + tail.read_text())[:8000])):
        path.with_suffix(".tmp").write_text(text)
        path.with_suffix(".tmp").replace(path)
    spent["baseline"] = time.perf_counter() - began


async def watch_loop():
    while True:
        began = time.perf_counter()
        await asyncio.sleep(0.001)
        if (stall := time.perf_counter() - began - 0.001) > 0.002:
            note(stall=stall)


def dispatch(event, **_):
    if event.text == "meter: loop":
        ticker.append(asyncio.get_running_loop().create_task(watch_loop()))
    elif event.text == "meter: no loop":
        ticker.pop().cancel()
    elif "on_session_end" in spent:
        own = spent.pop("pre_gateway_dispatch", 0)
        note(turn={**spent, "pre_gateway_dispatch": own})
    spent.clear()
    return {"action": "skip"} if event.text.startswith("meter:") else None


def register(ctx):
    runtime = importlib.import_module(f"{PLUGIN}.chat.hooks").Hooks
    for name in importlib.import_module(f"{PLUGIN}.plugin").HOOKS:
        setattr(runtime, name, timed(name, getattr(runtime, name)))
    ctx.register_hook("pre_gateway_dispatch", dispatch)
    ctx.register_hook("post_llm_call", baseline)
