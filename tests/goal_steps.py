"""Chats that pursue a /goal."""

import json

from extractor import take_minutes
from rig import Reply


def pursue(r, goal, sizes):
    """Script an agent whose steps have these sizes, and a judge who is content after the last."""
    steps = []

    def respond(request):
        if request.is_agent and goal in request.last_user:
            steps.append(request)
            return Reply(f"step {len(steps)} of {goal}", prompt_tokens=sizes[len(steps) - 1], delay=0.3)
        if not request.is_agent and "strict judge" in request.text:
            done = len(steps) == len(sizes)
            verdict = {"verdict": "done" if done else "continue", "done": done, "reason": "so it is"}
            return Reply(json.dumps(verdict), delay=0.3)
        return take_minutes(request)

    r.model.responder = respond
    return steps


def with_paused_goal(r, goal):
    chat = r.new_dm()
    r.say(chat, "hello")
    pursue(r, goal, [10_000] * 30)
    r.send(chat, f"/goal {goal}")
    r.wait_for(lambda: f"step 1 of {goal}" in r.texts(chat))
    r.send(chat, "/goal pause")
    r.wait_for(lambda: "paused" in "".join(r.texts(chat)))
    r.settle()
    r.model.responder = take_minutes
    return chat
