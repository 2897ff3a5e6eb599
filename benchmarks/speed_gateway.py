"""The figures that are measured inside a real gateway. Each yields (measure, ours, baseline, target ratio)."""

import itertools
import json
import random
import time
from pathlib import Path
from statistics import median

from hermes_context_notifier.host.limits import Limits
from hermes_context_notifier.state import conversations, sessions, usage
from hermes_context_notifier.state.store import Store
from support import CHECKOUT, PluginRig

from . import chats

METER = Path(__file__).parent / "meter"
TURN_HOOKS = ("pre_llm_call", "post_api_request", "post_llm_call", "on_session_end")
TURNS, HANDOFFS = 41, 5


def _noted(r, kind, since):
    lines = map(json.loads, (r.home / "meter.jsonl").read_text().splitlines())
    return [line for line in lines if kind in line and line["time"] >= since]


def _baseline_state(r, count):
    entry = {
        "session_id": "20260101_120000_abcdef12",
        "last_notified_bucket": 50,
        "platform": "telegram",
        "used": 80_000,
    }
    (r.home / "baseline.json").write_text(json.dumps({"sessions": {str(n): entry for n in range(count)}}))
    (r.home / "baseline.md").write_text("a turn " * 1200)


def _store_conversations(r, numbers):
    store = Store(r.data / "state.sqlite3")
    with store.writing():
        for number in numbers:
            conversations.touch(store, f"stored:{number}", platform="telegram", session_id=f"stored_{number}")
            sessions.touch(store, f"stored_{number}", f"stored:{number}")
            usage.record(store, usage.Reading(f"stored_{number}", 80_000, Limits(200_000, 150_000, True)), "", 0)
            (r.data / "state" / f"DIALOGUE-HANDOFF.telegram.stored-{number}.md").touch()
    store.close()


def _time_turns(r, chat):
    """The median seconds of our hooks on the turn's thread, of our dispatch hook, and of the baseline."""
    text = "A message that is long enough to be recorded. " * 8
    r.say(chat, text, prompt_tokens=80_000, quiet=2, timeout=600)
    r.say(chat, "meter: flush", until=False)
    since = time.time()
    for _ in range(TURNS):
        r.say(chat, text, prompt_tokens=80_000, quiet=0.25, timeout=600)
    r.say(chat, "meter: flush", until=False)
    turns = [line["turn"] for line in _noted(r, "turn", since)]
    ours = median(sum(turn[hook] for hook in TURN_HOOKS) for turn in turns)
    return ours, *(median(turn[name] for turn in turns) for name in ("pre_gateway_dispatch", "baseline"))


def hooks():
    with PluginRig([CHECKOUT, METER], env=chats.AS_INSTALLED, settings={"extract": "every_turn", "auto_at": 95}) as r:

        def new_chat():
            chat = r.new_dm()
            r.say(chat, "hello " * 60)
            r.say(chat, "handoff remember: Keep the blue theme.")
            return chat

        _baseline_state(r, 1)
        one, dispatch, baseline = _time_turns(r, new_chat())
        yield "Hooks on the turn's thread, 1 conversation", one, baseline, 0.25
        yield "The dispatch hook, on the event loop", dispatch, baseline, None
        _store_conversations(r, range(10_000))
        _baseline_state(r, 10_000)
        many, _, baseline = _time_turns(r, new_chat())
        yield "Hooks, 10,000 conversations", many, baseline, 0.005
        _store_conversations(r, range(10_000, 100_000))
        _baseline_state(r, 1)
        yield "Hooks, 100,000 conversations, against 1", _time_turns(r, new_chat())[0], one, 1.5
        chat = new_chat()
        chats.insert(r.home / "state.db", r.session_of(chat), chats.turns(0, 25_000, 0.02), archived=True)
        r.configure(extract="off")  # the scripted model would be sent 50,000 messages meanwhile
        r.say(chat, "hello", prompt_tokens=80_000, timeout=600)
        last = r.db("select max(id) as id from messages where compacted")[0]["id"]
        r.wait_for(lambda: r.state("select 1 from recall_progress where indexed_to >= ?", last), 600)
        yield "Hooks, a 100,000-row session, against a short one", _time_turns(r, chat)[0], one, 1.5


def _processor_seconds(r):
    """Of all the gateway's threads, also those that have ended."""
    return time.clock_gettime(~r.process.pid << 3 | 2)  # Linux's id for another process's clock


def processor():
    """Two gateways take turns at the same chat, which grows from half of the wall to nine tenths."""
    with PluginRig([CHECKOUT], env=chats.AS_INSTALLED) as ours, PluginRig([], env=chats.AS_INSTALLED) as alone:
        for name, earlier in (("of 75K tokens", 50), ("that is short, and only reported as large", 0)):
            rigs = {r: r.new_dm() for r in (ours, alone)}
            for r, chat in rigs.items():
                r.say(chat, "hello")
                chats.insert(r.home / "state.db", r.session_of(chat), chats.turns(1, earlier))
                for _ in range(3):
                    r.say(chat, "go on", prompt_tokens=76_000, quiet=2, timeout=120)
            rng, before = random.Random(2), {r: _processor_seconds(r) for r in rigs}
            for number in range(TURNS):
                text, reply = chats.prose(rng, 100), chats.prose(rng, 600 if earlier else 60)
                for r, chat in rigs.items():
                    r.say(chat, text, reply, prompt_tokens=77_000 + 1400 * number, quiet=0.2, timeout=120)
            ours.settle(2)
            used = [(_processor_seconds(r) - before[r]) / TURNS for r in rigs]
            yield f"A gateway's CPU per turn past 50%, in a chat {name}, against Hermes alone", *used, 1.05


def _big_chat(r, rows, *, seen):
    chat = r.new_dm()
    r.say(chat, "hello")
    session = r.session_of(chat)
    chats.insert(r.home / "state.db", session, rows)
    if seen:
        r.say(chat, "go on", prompt_tokens=148_000, until="Context", quiet=1.5, timeout=120)
    else:
        for table in ("usage_readings", "ledger_progress", "recall_progress"):
            r.state(f"delete from {table} where session_id = ?", session)
        r.state("delete from sessions where id = ?", session)
    return chat


def _time_command(r, chat, command, answer):
    """The seconds until the answer is on the wire, and the event loop's longest stall meanwhile."""
    began = time.time()
    sent = r.say(chat, command, until=answer, quiet=1.5, timeout=120)[0].time
    stalls = [line["stall"] for line in _noted(r, "stall", began) if line["time"] <= sent + 1]
    return sent - began, max(stalls, default=0.002)


def handoff():
    with PluginRig(
        [CHECKOUT, METER], env=chats.AS_INSTALLED, context_length=400_000, settings={"start": 40, "carry_budget": 8}
    ) as r:
        _baseline_state(r, 1)
        r.hand_off(_big_chat(r, chats.work(-1, 20), seen=False), quiet=2)  # so that no timing includes an import
        r.say(r.new_dm(), "meter: loop", until=False)
        seeds, stalls = itertools.count(), []
        kinds = (("prose", chats.talk, 100, (2.5, 6)), ("tool-heavy", chats.work, 250, (4, 10)))
        for name, rows, count, targets in kinds:
            runs = {"new": [], "seen": [], "unseen": []}
            for _ in range(HANDOFFS):
                for kind, times in runs.items():
                    chat = _big_chat(r, rows(next(seeds), count), seen=kind != "unseen")
                    times.append(_time_command(r, chat, *(("/new", "") if kind == "new" else ("/carry", "Handed off"))))
            new, seen, unseen = (median(seconds for seconds, _ in times) for times in runs.values())
            stalls += [stall for _, stall in runs["seen"] + runs["unseen"]]
            yield f"`/carry` to receipt, 150K tokens, {name}, whose turns we saw, against `/new`", seen, new, targets[0]
            yield "The same, never seen", unseen, new, targets[1]
        yield "Longest stall of the event loop in any of those, against `/new`", max(stalls), new, 1
