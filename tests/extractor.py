"""A scripted stand-in for the extracting model."""

import json
import re

from rig import Reply


def item(sentence, quote, **fields):
    return {"action": "create", "category": "decisions", "sentence": sentence, "quote": quote, **fields}


def findings(*items, **fields):
    return json.dumps({"items": items, **fields})


def is_extraction(request):
    return not request.is_agent and request.text.startswith("You keep the minutes")


def take_minutes(request):
    """A scripted extractor: each line of a user's that starts "Decided:" is a decision."""
    if not is_extraction(request):
        return None
    said = [m["text"] for m in json.loads(request.last_user)["messages"] if m["from"].startswith("user")]
    decided = [line for text in said for line in re.findall(r"Decided: ([^\n]+)", text)]
    return Reply(findings(*(item(line, line) for line in decided)))
