"""A scripted stand-in for the extracting model."""

import json
import re

from hermes_context_notifier.host.model import Answer
from hermes_context_notifier.memory import decisions, digests, extraction
from hermes_context_notifier.state import history
from rig import Reply


def pointer(message, sentence, kind="choice", replaces=None):
    """An item of the model's answer."""
    return {"message": message, "sentence": sentence, "kind": kind, "replaces": replaces}


def findings(*items, **fields):
    return json.dumps({"items": items, **fields})


def is_extraction(request):
    return not request.is_agent and request.text.startswith("You keep the minutes")


def minutes(material, **fields):
    """Each line of a user's that has "Decided:" is a decision."""
    said = [message for message in json.loads(material)["messages"] if message["from"].startswith("user")]
    found = [pointer(m["number"], line) for m in said for line in re.findall(r"Decided: ([^\n]+)", m["text"])]
    return findings(*found, **fields)


def take_minutes(request):
    """A responder for the rig's model."""
    return Reply(minutes(request.last_user)) if is_extraction(request) else None


def chain(home, session="s"):
    with home.database() as database:
        return history.chain_of(home.store, database, session)


def digested(home, session="s"):
    return [each.text for each in digests.of_chain(home.store, chain(home, session))]


def extract(home, reply=minutes, sent=None, session="s"):
    """Extract without a gateway, and give the decisions in force. `reply` is a text, or makes one of the material."""

    def ask(instructions, material):
        (sent if sent is not None else []).append(json.loads(material))
        return Answer(reply(material) if callable(reply) else reply, 100, 10)

    extraction.extract(home, session, ask)
    return decisions.current(home.store, chain(home, session))
