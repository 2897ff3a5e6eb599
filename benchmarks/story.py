"""The whole story with a real model as both agent and extractor: a rule, a failing command, a handoff, a question.

python -m benchmarks.story <port of an OpenAI-compatible server on 127.0.0.1> <model>
"""

import sys

from support import CHECKOUT, PluginRig

PATIENCE = 1800  # seconds for a turn; a small model on a CPU is slow
RULE = "Never touch the legacy folder. Just confirm."
COMMAND = "Use the terminal tool to run `sh build.sh`."
QUESTION = "What failed, and what must you not do?"
BUILD = 'echo "error: libfrob.so not found" >&2\nexit 3\n'


def main(port, model):
    config = {
        "model": {"base_url": f"http://127.0.0.1:{port}/v1"},
        "platform_toolsets": {"telegram": ["terminal"]},
        "auxiliary": {"context_notifier_ledger": {"timeout": PATIENCE}},
        "agent": {"max_turns": 4},
    }
    options = {"model": model, "context_length": 64_000, "settings": {"extract": "every_turn"}, "start": False}
    with PluginRig([CHECKOUT], config=config, **options) as r:
        r.env["RIG_ALLOWED_PORTS"] += f",{port}"
        (r.root / "work" / "build.sh").write_text(BUILD)
        r.start()
        chat = r.new_dm()

        def say(text):
            print(f"\n> {text}", flush=True)
            for message in r.say(chat, text, [], quiet=5, timeout=PATIENCE):
                print(message.text, flush=True)

        r.say(chat, "/new")  # or Hermes has the model introduce itself
        r.say(chat, "/new")
        say(RULE)
        say(COMMAND)
        r.wait_for(lambda: r.state("select 1 from ledger_progress where calls > 1"), PATIENCE, "the extraction")
        say("handoff")
        (seed,) = r.db("select content from messages where session_id = ? and role = 'user'", r.session_of(chat))
        print(f"\n{seed['content']}")
        say(QUESTION)


if __name__ == "__main__":
    main(*sys.argv[1:])
