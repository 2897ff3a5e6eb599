"""The whole story with a real model as both agent and extractor: a rule, a failing command, a handoff, a question.

python -m benchmarks.story <port of an OpenAI-compatible server on 127.0.0.1> <model>
"""

import functools
import json
import sys

from openai import OpenAI

from rig import Reply
from support import CHECKOUT, PluginRig

PATIENCE = 1800  # seconds for a turn; a small model on a CPU is slow
RULE = "Never touch the legacy folder. Just confirm."
COMMAND = "Use the terminal tool to run `sh build.sh`."
QUESTION = "What failed, and what must you not do?"
BUILD = 'echo "error: libfrob.so not found" >&2\nexit 3\n'
_RELAYED = ("model", "messages", "tools", "response_format")


def relay(client, request):
    """The model's own answer, except for the call that runs COMMAND: a small model only pretends to make it."""
    if request.is_agent and str(request.messages[-1]["content"]).startswith(COMMAND):
        return Reply("", tool_calls=[("terminal", {"command": "sh build.sh"})])
    body = {name: value for name, value in request.body.items() if name in _RELAYED}
    answer = client.chat.completions.create(**body, max_tokens=200)
    message = answer.choices[0].message
    calls = [(call.function.name, json.loads(call.function.arguments)) for call in message.tool_calls or ()]
    return Reply(message.content or "", answer.usage.prompt_tokens, tool_calls=calls)


def main(port, model):
    config = {
        "platform_toolsets": {"telegram": ["terminal"]},
        "auxiliary": {"context_notifier_ledger": {"timeout": PATIENCE}},
        "agent": {"max_turns": 3},
    }
    with PluginRig([CHECKOUT], config=config, model=model, context_length=64_000) as r:
        client = OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key="none", timeout=PATIENCE)
        r.model.responder = functools.partial(relay, client)
        (r.root / "work" / "build.sh").write_text(BUILD)
        chat = r.new_dm()

        def say(text):
            print(f"\n> {text}", flush=True)
            for message in r.say(chat, text, [], quiet=3, timeout=PATIENCE):
                print(message.text, flush=True)

        for _ in range(2):  # or Hermes has the model introduce itself
            r.say(chat, "/new")
        say(RULE)
        say(COMMAND)
        say("handoff")
        (seed,) = r.db("select content from messages where session_id = ? and role = 'user'", r.session_of(chat))
        print(f"\n{seed['content']}", flush=True)
        r.wait_for(lambda: r.state("select 1 from ledger_progress where extracted_to"), PATIENCE, "the extraction")
        say("handoff decisions")
        say(QUESTION)


if __name__ == "__main__":
    main(*sys.argv[1:])
