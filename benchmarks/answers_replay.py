"""Run by a host's own Python: replays the chat in HERMES_HOME, and writes what each condition's prompt would hold.

Hermes' transcript is the same with and without the plugin, so that every condition shares its summaries. What the
plugin adds is seen by the plugin and by the bill, and does not bring a compaction forward.
"""

import json
import logging
import os
import sys
from pathlib import Path

from .answers_hermes import SESSION, WALL, Hermes, configure
from .answers_plugin import EXTRACTION_TASK, Plugin


def replay(chat: dict, hermes: Hermes, plugin: Plugin | None) -> list[list[dict]]:
    """Tell Hermes the chat. Returns the requests of each whole cycle, from one compaction to the next wall."""
    cycles: list[list[dict]] = []
    messages, peak = chat["messages"], 0
    for message, following in zip(messages, [*messages[1:], None], strict=True):
        hermes.add(message)
        peak = max(peak, hermes.tokens)
        if message["role"] == "user":
            if chat["is_long"] and hermes.tokens >= WALL:
                hermes.compact()
                cycles.append([])
            added, recalled = plugin.start_turn(SESSION, hermes.prompt) if plugin else (0, 0)
            if cycles:
                sizes = {"prompt": hermes.tokens, "asked": len(message["content"]) // 4, "reply": 0}
                cycles[-1].append(sizes | {"added": added, "recalled": recalled})
        elif following is None or following["role"] == "user":
            if cycles:
                cycles[-1][-1]["reply"] = hermes.tokens - cycles[-1][-1]["prompt"]
            if plugin:
                plugin.end_turn(SESSION, hermes.prompt, hermes.tokens, peak)
            peak = 0
    return cycles[:-1]


def conditions(chat: dict, home: Path, hermes: Hermes, plugin: Plugin | None) -> dict[str, dict]:
    """For each condition, the prompt and what is added to each question."""

    def prompt_of(session_id: str, plugin: Plugin | None) -> dict:
        prompt, questions = hermes.stored(session_id), chat["questions"]
        added = plugin.added_to_each(session_id, prompt, questions) if plugin else [""] * len(questions)
        # A scratch folder and a continuation's id differ from run to run.
        text = json.dumps({"prompt": prompt, "added": added}, default=str)
        text = text.replace(str(home), "/home/user/.hermes")
        return json.loads(text if session_id == SESSION else text.replace(session_id, "20240101_000001_next"))

    found = {}
    if plugin and not chat["is_long"]:  # the handoff takes the compaction's place
        found["handoff"] = prompt_of(plugin.hand_off(SESSION), plugin)
    peak = hermes.tokens
    hermes.compact()
    found["hermes"] = prompt_of(SESSION, None)
    if plugin and chat["is_long"]:
        plugin.end_turn(SESSION, hermes.prompt, hermes.tokens, peak)
        found["plugin"] = prompt_of(SESSION, plugin)
        found["handoff"] = prompt_of(plugin.hand_off(SESSION), plugin)
    return found


def main(url: str, side: str) -> None:
    home = Path(os.environ["HERMES_HOME"])
    chat = json.loads((home / "chat.json").read_text())
    configure(home, url, EXTRACTION_TASK)
    hermes = Hermes(home, url)
    # The plugin logs what fails and goes on, which would pass for a poor score.
    faults = logging.StreamHandler()
    faults.setLevel(logging.WARNING)
    faults.setFormatter(logging.Formatter(f"{chat['name']}: %(message)s"))
    logging.getLogger("hermes_context_notifier").addHandler(faults)
    plugin = None if side == "hermes" else Plugin(home, hermes.agent)
    cycles = replay(chat, hermes, plugin)
    result = {"conditions": conditions(chat, home, hermes, plugin), "cycles": cycles, "compactions": hermes.compactions}
    (home / "result.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
