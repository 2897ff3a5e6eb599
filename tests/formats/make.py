"""Writes a format's folder on a real gateway. Run it once, when the format is released, and never again.

Commit 921c7ee wrote format 1, and b7cd77b wrote format 2, each with this file as it then stood.
Every format lives the same chats, so that one set of tests serves all. Add to them for a new one.
With the release checked out in $RELEASE:

    PYTHONPATH=$RELEASE:$RELEASE/tests:tests .venv/bin/python -P -m formats.make <number>
"""

import contextlib
import json
import re
import shutil
import sqlite3
import sys

import yaml

from extractor import findings, is_extraction, pointer
from hermes_context_notifier.admin.cli import VERBS
from hermes_context_notifier.state.migrations import MIGRATIONS
from rig import Reply
from support import NAME, SOME_CALL, PluginRig

from . import snapshot
from .snapshot import CONTINUED, KILLED_AFTER_SWITCH, KILLED_BEFORE_SWITCH, MUTED, OFFERED, PLANNER, QUIET

SETTINGS = {
    "notices": True,
    "tidy": True,
    "language": "en",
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
QUESTION = "Should we print the labels on Fridays?"


def take_minutes(request):
    if not is_extraction(request):
        return None
    items = []
    for message in json.loads(request.last_user)["messages"]:
        number, text = message["number"], message["text"]
        items += [pointer(number, line) for line in re.findall(r"Decided: [^.]+", text)]
        items += [pointer(number, line, replaces=2) for line in re.findall(r"Instead: [^.]+", text)]
        items += [pointer(number, QUESTION, "rule")] * (QUESTION in text)
    return Reply(findings(*items, summary=SUMMARY))


def plan_a_catalogue(r):
    """Returns the ids of the chain's three sessions."""

    def say(text, reply="Noted.", tokens=20_000, **options):
        r.say(PLANNER, text, reply, prompt_tokens=tokens, **options)

    (r.root / "work" / "app.env").write_text(f"REGION=north-field\nAZURE_OPENAI_KEY={snapshot.MISSED_SECRET}\n")
    (r.root / "work" / "order.txt").write_text("The supplier's order number is SEED-40417-k.\n")
    say("/reasoning high")
    say("The seed catalogue for the allotment is planned, and the importer is open. The codeword is heliotrope.")
    say("/title Seed catalogue")
    say("Decided: the catalogue is kept in SQLite. Decided: plots are numbered from the gate.")
    calls = [("terminal", {"command": "cat app.env"}), ("terminal", {"command": "cat order.txt"})]
    say("Look at the settings and the order.", [Reply("", tool_calls=calls), Reply("Both read.")], until="Both read")
    say("Instead: plots are numbered from the pond.")
    say(QUESTION)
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
    r.say(OFFERED, "The codeword is sorrel.", prompt_tokens=20_000)
    r.notices(OFFERED, 110_000)
    todos = [{"id": "1", "content": "Mend the cold frame", "status": "pending"}]
    r.say(CONTINUED, "The codeword is lovage.", [Reply("", tool_calls=[("todo", {"todos": todos})]), Reply("Listed.")])
    sessions |= {"offered": r.session_of(OFFERED), "left": r.session_of(CONTINUED)}
    r.hand_off(CONTINUED)
    r.say(KILLED_BEFORE_SWITCH, "The codeword is marjoram.")
    r.say(KILLED_AFTER_SWITCH, "The codeword is tamarind.", quiet=1)
    chats = {"quiet": QUIET, "muted": MUTED, "stayed": KILLED_BEFORE_SWITCH, "moved": KILLED_AFTER_SWITCH}
    sessions |= {name: r.session_of(chat) for name, chat in chats.items()}
    r.probe(pause={sessions["stayed"]: "seeded", sessions["moved"]: "switched"})
    for name in ("stayed", "moved"):
        r.send(chats[name], "handoff")
        r.wait_for((r.home / f"paused-{sessions[name]}").exists)
        r.send(chats[name], f"Held in the chat that {name}: is the gate shut?")
    r.wait_for(lambda: len(r.state("SELECT 1 FROM held_messages")) == 2)
    r.kill9()
    assert r.blocked == [] and r.our_warnings() == []
    return sessions


def save_home(r, folder):
    with contextlib.closing(sqlite3.connect(r.home / "state.db")) as connection, connection:
        connection.execute("UPDATE sessions SET system_prompt = NULL")
    plugins = {"enabled": [NAME], "entries": {NAME: {"settings": SETTINGS}}}
    model = {key: value for key, value in r.config["model"].items() if key != "api_key"}
    texts = {
        "config.yaml": yaml.safe_dump({"model": model, "plugins": plugins}, sort_keys=False),
        "state.db.sql": snapshot.dump(r.home / "state.db", with_index=False),
        f"{snapshot.STORE}.sql": snapshot.dump(r.home / snapshot.STORE, with_index=True),
    }
    for path in (r.home / "sessions" / "sessions.json", *r.home.glob("handoffs/**/*.*"), *r.data.glob("state/*.md")):
        if not path.name.endswith(".lock"):
            texts[path.relative_to(r.home)] = path.read_bytes().decode()
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(snapshot.mark(text, r.home, r.model.url).encode())


def commands(first, second, undone, quiet, muted, **_):
    packet = f"@ROOT@/home/hermes/handoffs/{first}/handoff.json"
    return {
        "list": "list --json",
        "list-narrowed": "list --platform telegram --search catalogue --sort recent --limit 1 --json",
        "list-table": "list",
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
        "doctor": "doctor --repo @ROOT@/work --json",
        "prepare": "prepare --repo @ROOT@/work --goal Catalogue --next Import --json",
        "watch": "watch --repo @ROOT@/work --json",
        "check": "check --json",
        "forget": f"forget {first} --json",
        "forget-dry": f"forget {muted} --dry-run --json",
        "forget-old": "forget --older-than 15000 --json",
        "no-verb": "",
    }


def record(r, number, sessions):
    """What each command prints on a fresh copy of the saved home, what the chats still show, and the migrations."""

    def run(line):
        shutil.rmtree(r.home)
        snapshot.unpack(number, r.home, r.model.url)
        (r.home / "plugins" / NAME).mkdir(parents=True)
        arguments = [snapshot.unmark(word, r.home, r.model.url) for word in line.split()]
        done = r.run(sys.executable, "-m", "hermes_context_notifier.admin", *arguments)
        out, err = (snapshot.mark(text, r.home, r.model.url) for text in (done.stdout, done.stderr))
        printed = {"json": json.loads(out)} if out and "--json" in line else {"text": out}
        return {"arguments": line, "status": done.returncode, **printed, "stderr": err}

    r.env["PYTHONPATH"] += f":{sys.modules['support'].CHECKOUT}"
    return {
        "sessions": sessions,
        "flags": {verb: sorted(set(re.findall(r"(?<= )--?[a-z][a-z-]*", run(f"{verb} -h")["text"]))) for verb in VERBS},
        "commands": {name: run(line) for name, line in commands(**sessions).items()},
        "shown": [
            {"id": message.id, "chat": message.chat_id, "text": message.text, "buttons": message.buttons}
            for message in r.messages()
            if message.buttons or "Context: " in message.text
        ],
        "migrations": snapshot.statements(MIGRATIONS),
        "migrated": {earlier: snapshot.migrated(earlier, MIGRATIONS) for earlier in range(1, number)},
    }


def main(number):
    folder = snapshot.saved(number)
    if folder.exists():
        sys.exit(f"{folder} exists, and a released format is never written again")
    config = {"security": {"redact_secrets": False}, "compression": {"protect_last_n": 4}}
    with PluginRig(settings=SETTINGS, config=config) as r:
        sessions = write_home(r)
        save_home(r, folder)
        text = json.dumps(record(r, number, sessions), indent=1, ensure_ascii=False)
        (folder.parent / "released.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(int(sys.argv[1]))
