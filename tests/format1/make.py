"""How `home/` and `released.json` were made, by commit 921c7ee on a real gateway. They are never made again.

With that commit checked out in $RELEASE:

    PYTHONPATH=$RELEASE:$RELEASE/tests:tests .venv/bin/python -P -m format1.make
"""

import contextlib
import json
import re
import shutil
import sqlite3
import sys

import yaml

from hermes_context_notifier.cli import VERBS
from hermes_context_notifier.migrations import MIGRATIONS
from rig import Reply
from support import NAME, SOME_CALL, PluginRig, findings, is_extraction, item

from . import snapshot
from .snapshot import HERE, KILLED_AFTER_SWITCH, KILLED_BEFORE_SWITCH, MUTED, PLANNER, QUIET, SAVED

SETTINGS = {
    "notices": True,
    "basis": "wall",
    "start": 45,
    "step": 10,
    "words": ["weiter"],
    "auto_at": 90,
    "carry_budget": 20,
    "read": "seeded",
    "export_in_groups": True,
    "continuity": True,
    "continuity_scope": "conversation",
    "continuity_after_new": True,
    "continuity_min_characters": 60,
    "continuity_exchanges": 3,
    "continuity_message_characters": 500,
    "extract": "every_turn",
    "keep_days": 36_500,
    "platforms": {
        "slack": {"basis": "window", "read": "full", "continuity_scope": "platform", "extract": "off"},
        "discord": {"notices": False, "continuity": False, "extract": "pressure"},
    },
}
SUMMARY = "The seed catalogue for the allotment is planned. The importer is open."
PROPOSAL = "I suggest we print the labels on Fridays"


def take_minutes(request):
    if not is_extraction(request):
        return None
    said = " ".join(message["text"] for message in json.loads(request.last_user)["messages"])
    items = [item(line, line) for line in re.findall(r"Decided: ([^.]+)", said)]
    items += [item(line, line, action="supersede", target=2) for line in re.findall(r"Instead: ([^.]+)", said)]
    items += [item("Print the labels on Fridays", PROPOSAL, category="behavior")] * (PROPOSAL in said)
    return Reply(findings(*items, summary=SUMMARY))


def plan_a_catalogue(r):
    """Returns the ids of the chain's three sessions."""

    def say(text, reply="Noted.", tokens=20_000, **options):
        r.say(PLANNER, text, reply, prompt_tokens=tokens, quiet=0.8, **options)

    (r.root / "work" / "app.env").write_text(f"REGION=north-field\nAZURE_OPENAI_KEY={snapshot.MISSED_SECRET}\n")
    (r.root / "work" / "order.txt").write_text("The supplier's order number is SEED-40417-k.\n")
    say("/reasoning high")
    say("The seed catalogue for the allotment is planned, and the importer is open. The codeword is heliotrope.")
    say("/title Seed catalogue")
    say("Decided: the catalogue is kept in SQLite. Decided: plots are numbered from the gate.")
    calls = [("terminal", {"command": "cat app.env"}), ("terminal", {"command": "cat order.txt"})]
    say("Look at the settings and the order.", [Reply("", tool_calls=calls), Reply("Both read.")], until="Both read")
    say("Instead: plots are numbered from the pond.", f"Done. {PROPOSAL}.")
    say("Let me think about that. Größe und 种子 stay as they are written.")
    say("handoff remember: Answer in metric units.")
    say("handoff remember: Order from the old supplier.")
    say("handoff forget 6")
    for crop in ("beans", "leeks", "chard", "kale", "peas", "squash", "radish", "onions"):
        rows = "\n".join(f"Row {row} of {crop} is sown in week {row + 9}." for row in range(1, 13))
        say(f"List the rows of {crop}.", rows, 30_000)
    replies = [Reply("", tool_calls=SOME_CALL, prompt_tokens=160_000), Reply("All rows listed.", prompt_tokens=40_000)]
    say("Is that every row?", replies, until="Hermes compacted")
    say("Decided: the importer skips blank rows.", tokens=110_000, until="Context")
    first = r.session_of(PLANNER)
    r.hand_off(PLANNER)
    second = r.session_of(PLANNER)
    say("Decided: the backup runs at dusk.")
    say("Show the catalogue's columns.", "They are name, plot and week.", 76_000, until="Context")
    r.hand_off(PLANNER)
    undone = r.session_of(PLANNER)
    say("This is a detour about wheelbarrows.")
    say("handoff undo")
    say("handoff auto on")
    say("We are back, and the trellis is the next thing to put in the catalogue.", tokens=77_000)
    return {"first": first, "second": second, "undone": undone}


def write_home(r):
    r.model.responder = take_minutes
    r.model.aux_reply = Reply("Earlier, the rows of each crop were listed for the seed catalogue.")
    sessions = plan_a_catalogue(r)
    r.say(QUIET, "handoff quiet")
    r.notices(QUIET, 70_000, "The choir meets on Tuesday in the boathouse, so plan the rehearsals around that.")
    r.say(MUTED, "Decided: the quiz has six rounds.")
    r.say(MUTED, "handoff mute")
    r.say(MUTED, "handoff auto off")
    r.say(MUTED, "Write the first round.", prompt_tokens=100_000)
    r.say(KILLED_BEFORE_SWITCH, "The codeword is marjoram.")
    r.say(KILLED_AFTER_SWITCH, "The codeword is tamarind.", quiet=1)
    chats = {"quiet": QUIET, "muted": MUTED, "stayed": KILLED_BEFORE_SWITCH, "moved": KILLED_AFTER_SWITCH}
    sessions |= {name: r.session_of(chat) for name, chat in chats.items()}
    r.probe(pause={sessions["stayed"]: "seeded", sessions["moved"]: "switched"})
    for name in ("stayed", "moved"):
        r.send(chats[name], "handoff")
        r.wait_for((r.home / f"paused-{sessions[name]}").exists)
    r.kill9()
    assert r.blocked == [] and r.our_warnings() == []
    return sessions


def save_home(r):
    with contextlib.closing(sqlite3.connect(r.home / "state.db")) as connection, connection:
        connection.execute("UPDATE sessions SET system_prompt = NULL")
    plugins = {"enabled": [NAME], "entries": {NAME: {"settings": SETTINGS}}}
    model = {key: value for key, value in r.config["model"].items() if key != "api_key"}
    texts = {
        "config.yaml": yaml.safe_dump({"model": model, "plugins": plugins}, sort_keys=False),
        "state.db.sql": snapshot.dump(r.home / "state.db", with_index=False),
        f"plugin-data/{NAME}/state.sqlite3.sql": snapshot.dump(r.data / "state.sqlite3", with_index=True),
    }
    for path in (r.home / "sessions" / "sessions.json", *r.home.glob("handoffs/**/*.*"), *r.data.glob("state/*.md")):
        if not path.name.endswith(".lock"):
            texts[path.relative_to(r.home)] = path.read_bytes().decode()
    shutil.rmtree(SAVED, ignore_errors=True)
    for name, text in texts.items():
        (SAVED / name).parent.mkdir(parents=True, exist_ok=True)
        (SAVED / name).write_bytes(snapshot.mark(text, r.home, r.model.url).encode())


def commands(first, second, undone, quiet, muted, **_):
    packet = f"@ROOT@/home/hermes/handoffs/{first}/handoff.json"
    return {
        "weigh": f"weigh --session-id {second} --json",
        "weigh-latest": "weigh --json",
        "weigh-list": "weigh --list --json",
        "weigh-explain": f"weigh --session-id {muted} --explain",
        "weigh-unknown": "weigh --session-id nobody --json",
        "export": f"export {first} --json",
        "export-unknown": "export nobody",
        "continue": f"continue {muted} --force --task Proofread --no-kickoff --title Quiz --json",
        "continue-dry": f"continue {second} --dry-run --brief {packet} --workdir @ROOT@/work --marker part"
        " --skills a,b --seed-turns 3 --work-turns 9 --json",
        "continue-unforced": f"continue {quiet}",
        "chains": "chains --json",
        "chains-profile": "--profile default chains --json",
        "decisions": f"decisions --session-id {second} --json",
        "decisions-all": f"decisions --session-id {undone} --all --json",
        "decisions-group": f"decisions --session-id {muted} --json",
        "create": "create --goal Catalogue --next Import --repo @ROOT@/work --in-progress Labels --completed Schema"
        " --verified lint --failing import --not-run load --blocker Frost --do-not-touch Pond --auto-task-state"
        " --output-dir @ROOT@/work/packets --json",
        "resume": f"resume {packet}",
        "resume-markdown": f"resume {packet} --markdown",
        "resume-missing": "resume @ROOT@/work/none.json",
        "check": "check --json",
        "forget": f"forget {first} --json",
        "forget-dry": f"forget {muted} --dry-run --json",
        "forget-old": "forget --older-than 15000 --json",
        "no-verb": "",
    }


def record(r, sessions):
    """What each command prints, each on a fresh copy of the saved home."""

    def run(line):
        shutil.rmtree(r.home)
        snapshot.unpack(r.home, r.model.url)
        (r.home / "plugins" / NAME).mkdir(parents=True)
        arguments = [snapshot.unmark(word, r.home, r.model.url) for word in line.split()]
        done = r.run(sys.executable, "-m", "hermes_context_notifier.cli", *arguments)
        out, err = (snapshot.mark(text, r.home, r.model.url) for text in (done.stdout, done.stderr))
        printed = {"json": json.loads(out)} if out and "--json" in line else {"text": out}
        return {"arguments": line, "status": done.returncode, **printed, "stderr": err}

    r.env["PYTHONPATH"] += f":{sys.modules['support'].CHECKOUT}"
    return {
        "sessions": sessions,
        "flags": {verb: sorted(set(re.findall(r"(?<= )--?[a-z][a-z-]*", run(f"{verb} -h")["text"]))) for verb in VERBS},
        "commands": {name: run(line) for name, line in commands(**sessions).items()},
        "migration": MIGRATIONS[0],
    }


if __name__ == "__main__":
    config = {"security": {"redact_secrets": False}, "compression": {"protect_last_n": 4}}
    with PluginRig(settings=SETTINGS, config=config) as rig:
        ids = write_home(rig)
        save_home(rig)
        (HERE / "released.json").write_text(json.dumps(record(rig, ids), indent=1, ensure_ascii=False) + "\n")
