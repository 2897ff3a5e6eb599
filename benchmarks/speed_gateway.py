"""The figures that are measured inside a real gateway. Each yields (measure, ours, baseline, target ratio)."""

import contextlib
import itertools
import json
import random
import sqlite3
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
TURNS, HOOK_TURNS, HANDOFFS = 21, 9, 3
UNNOTICED = 0.2  # seconds more than Hermes alone takes to reply
SESSIONS = {"prose": lambda seed: chats.talk(seed, 100), "tool calls": lambda seed: chats.work(seed, 250)}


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
    r.say(chat, text, prompt_tokens=80_000, quiet=0.5, timeout=600)
    r.say(chat, "meter: flush", until=False)
    since = time.time()
    for _ in range(HOOK_TURNS):
        r.say(chat, text, prompt_tokens=80_000, quiet=0.15, timeout=600)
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
        yield "The same, against 1 conversation", many, one, 1.5


def _processor_seconds(r):
    """Of all the gateway's threads, also those that have ended."""
    return time.clock_gettime(~r.process.pid << 3 | 2)  # Linux's id for another process's clock


def _megabytes(r):
    return int(Path(f"/proc/{r.process.pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024


def _until_idle(r):
    """Wait for the background work to end, so that it is in no later timing."""
    while True:
        before = _processor_seconds(r)
        time.sleep(0.2)
        if _processor_seconds(r) - before < 0.04:
            return


@contextlib.contextmanager
def _side_by_side():
    with PluginRig([CHECKOUT], env=chats.AS_INSTALLED) as ours, PluginRig([], env=chats.AS_INSTALLED) as alone:
        yield ours, alone


def _chat(r, live, archived=()):
    """A chat with these rows in its prompt, after those that a compaction has taken out."""
    chat = r.new_dm()
    r.say(chat, "hello", quiet=0.2, timeout=120)
    database, session = r.home / "state.db", r.session_of(chat)
    if archived:
        with contextlib.closing(sqlite3.connect(database, timeout=60)) as connection, connection:
            connection.execute("UPDATE messages SET active = 0, compacted = 1 WHERE session_id = ?", (session,))
        chats.insert(database, session, archived, archived=True)
    chats.insert(database, session, live)
    return chat


def processor(name, live=0, archived=0):
    """Two gateways take turns at the same chat, which grows by two fifths of the wall."""
    start = 38_000 if archived else 76_000
    with _side_by_side() as (ours, alone):
        rigs = {r: _chat(r, chats.turns(1, live), list(chats.turns(3, archived))) for r in (ours, alone)}
        if archived:  # a change that makes the plugin look at the session again, as a compaction does
            ours.say(rigs[ours], "handoff remember: Keep the blue theme.")
        rng = random.Random(2)
        for r, chat in [*rigs.items()] * 2:
            r.say(chat, chats.prose(rng, 100), prompt_tokens=start, quiet=0.2, timeout=120)
            _until_idle(r)
        before = {r: _processor_seconds(r) for r in rigs}
        for number in range(1, TURNS + 1):
            text, reply = chats.prose(rng, 100), chats.prose(rng, 600 if live else 60)
            for r, chat in rigs.items():
                r.say(chat, text, reply, prompt_tokens=start + 58_000 * number // TURNS, quiet=0.05, timeout=120)
            if archived and "<recalled>" not in ours.last_turn().text:
                raise RuntimeError("a message recalled nothing")
        _until_idle(ours)
        used = [(_processor_seconds(r) - before[r]) / TURNS for r in rigs]
        yield f"A gateway's CPU per turn {name}, against Hermes alone", *used, 1.1 if archived else 1.05
        yield "Its memory, against Hermes alone and 20 MB", _megabytes(ours), _megabytes(alone) + 20, 1, "MB"


def first_turn():
    """After a restart, so the chain's secrets are not known either."""
    text, waits = chats.prose(random.Random(2), 100), []
    with _side_by_side() as rigs:
        for r in rigs:
            big = [_chat(r, chats.turns(seed, 25), chats.turns(-seed, 665)) for seed in (1, 2)]
            r.restart()
            r.say(r.new_dm(), text, timeout=120)  # so that no timing includes an import
            waits.append(min(_time_command(r, chat, text, "ok")[0] for chat in big))
    target = round(1 + UNNOTICED / waits[1], 2)
    yield "The first reply in a compacted chat of 1M tokens, with nothing indexed, against Hermes alone", *waits, target


def _grow(r, chat, rows, *, seen):
    chats.insert(r.home / "state.db", session := r.session_of(chat), rows)
    if seen:
        r.say(chat, "go on", prompt_tokens=148_000, quiet=0.3, timeout=120)
    else:
        for table in ("usage_readings", "ledger_progress", "recall_progress"):
            r.state(f"delete from {table} where session_id = ?", session)
    return chat


def _big_chat(r, rows, *, seen):
    return _grow(r, _chat(r, ()), rows, seen=seen)


def _time_command(r, chat, command, answer):
    """The seconds until the answer is on the wire, and when it was asked for."""
    _until_idle(r)
    began = time.time()
    return r.say(chat, command, until=answer, quiet=0.1, timeout=120)[0].time - began, began


@contextlib.contextmanager
def _handing_off():
    with PluginRig(
        [CHECKOUT, METER], env=chats.AS_INSTALLED, context_length=400_000, settings={"start": 40, "carry_budget": 8}
    ) as r:
        _baseline_state(r, 1)
        r.hand_off(_big_chat(r, chats.work(-1, 20), seen=False))  # so that no timing includes an import
        yield r


def handoff(name, target):
    with _handing_off() as r:
        r.say(r.new_dm(), "meter: loop", until=False)
        seeds, runs = itertools.count(), {"new": [], "seen": [], "unseen": []}
        for _ in range(HANDOFFS):
            for kind, times in runs.items():
                chat = _big_chat(r, SESSIONS[name](next(seeds)), seen=kind != "unseen")
                times.append(_time_command(r, chat, *(("/new", "") if kind == "new" else ("/carry", "Handed off"))))
        new, seen, unseen = (median(seconds for seconds, _ in times) for times in runs.values())
        stalls = [
            line["stall"]
            for seconds, began in runs["seen"] + runs["unseen"]
            for line in _noted(r, "stall", began)
            if line["time"] <= began + seconds
        ]
    yield f"`/carry` to receipt, 150K tokens of {name} whose turns the plugin saw, against `/new`", seen, new, target
    yield "The same, never seen", unseen, new, None
    yield "The event loop's longest stall in those, against `/new`", max(stalls, default=0.002), new, 1


def chain(name="prose"):
    """Only the sessions that are timed have a turn, and nothing is extracted from the others."""

    def timed(chat, seed):
        return _time_command(r, _grow(r, chat, SESSIONS[name](seed), seen=True), "/carry", "Handed off")[0]

    with _handing_off() as r:
        chat, *others = (_chat(r, ()) for _ in range(3))
        first = median(timed(each, -seed) for seed, each in enumerate([chat, *others]))
        r.configure(extract="off")
        for seed in range(2, 29):
            r.hand_off(_grow(r, chat, SESSIONS[name](seed), seen=False), "/carry", quiet=0.05, timeout=120)
        later = median(timed(chat, seed) for seed in (29, 30, 31))
    yield f"The 30th handoff of a chain, 150K tokens of {name} each, against the first", later, first, 2
