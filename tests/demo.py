"""`make demo`: the main job on a real gateway, printed as the user sees it."""

import sys
import textwrap
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))  # as pytest does, for the scripted extractor

from extractor import take_minutes
from rig import Reply, dm
from support import CHECKOUT, PluginRig

FIRST = "Decided: the catalogue uses SQLite, and the launch is on 14 March"
TURNS = (
    (FIRST, "Noted. I will set up the schema.", 21_000),
    ("Now write the CSV importer.", "Done: 296 rows imported, 4 reported.", 77_000),
    ("Decided: never overwrite an existing member", "Understood. Duplicates are only reported.", 108_000),
    ("Add the search page.", "The search page is in place.", 137_000),
)


def show(who, text):
    print(textwrap.indent(text, " " * 8).replace(" " * 8, f"{who:>6}  ", 1), flush=True)


def exchange(rig, text, reply, **options):
    show("You", text)
    earlier = rig.messages(dm())
    report(rig.say(dm(), text, reply, **options), earlier)


def tap(rig, label, until):
    show("You", f"(tap “{label}”)")
    earlier = rig.messages(dm())
    rig.telegram.tap(dm(), earlier[-1], earlier[-1].buttons[label])
    rig.wait_for(lambda: until in rig.texts(dm())[-1])
    rig.settle()
    report([message for message in rig.messages(dm()) if message not in earlier], earlier)


def report(answers, earlier):
    for answer in answers:
        show("Hermes", "\n".join([answer.text, "  ".join(f"[ {label} ]" for label in answer.buttons)]).strip())
    for gone in (message for message in earlier if message.deleted):
        show("", f"(deleted: {gone.text.partition(' (')[0]})")
    print()


def answer_from_the_prompt(request):
    if not request.is_agent:
        return take_minutes(request)
    line = next((line for line in request.text.splitlines() if line.startswith("> ") and "launch" in line), None)
    return Reply(f"My prompt has your words: {line[2:]}" if line else "I do not know.", prompt_tokens=22_000)


def main():
    print("A real Hermes gateway in a scratch home, with a loopback Telegram.")
    print("The model is scripted: its replies and token counts are made up. Starting…\n", flush=True)
    with PluginRig([CHECKOUT], model="scripted-model") as rig:
        for number, (text, reply, tokens) in enumerate(TURNS):
            exchange(rig, text, reply, prompt_tokens=tokens, until="Context" if number else reply)
            if not number:
                rig.say(dm(), "/title Seed-swap catalogue")
        parent = rig.session_of(dm())
        tap(rig, "Hand off", until="Handed off")
        print(f"Exported: {', '.join(sorted(rig.exported(parent)))}\nRestarting the gateway…\n", flush=True)
        rig.restart()
        rig.model.responder = answer_from_the_prompt
        exchange(rig, "When do we launch?", [])
        if FIRST not in rig.last_turn().text or rig.session_of(dm()) == parent:
            sys.exit("The continuation did not hold the earlier session's words.")


if __name__ == "__main__":
    main()
