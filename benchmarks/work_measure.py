"""The measures of the work benchmark, and the sessions that they are taken on. Standard library only."""

import json
import re
from pathlib import Path

CUTS = (40_000, 70_000, 100_000, 130_000)  # tokens of history
NEXT_CALLS = 10

_WORD = re.compile(r"[A-Za-z0-9_]+(?:[./-][A-Za-z0-9_]+)*")
_CODED = re.compile(r"[a-z][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]|[A-Za-z]\d{2}|^\d{4,}$")
_FILE = re.compile(r"[\w-]+\.[a-z]{1,4}")
_EXIT = re.compile(r"^Exit code \d+|exited with code \d+\s*$")


def load(folder):
    """(name, messages) for each session under `folder`."""
    for path in sorted(Path(folder).rglob("*.json")):
        yield f"{path.parent.name}/{path.stem}", json.loads(path.read_text(encoding="utf-8"))["messages"]


def strings(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(strings, value))
    return value if isinstance(value, str) else ""


def plain(text):
    """Tool arguments and results are JSON; this gives the text in them."""
    try:
        return strings(json.loads(text))
    except ValueError:
        return text


def text_of(message):
    body = str(message.get("content") or "")
    calls = [plain(call["function"]["arguments"]) for call in message.get("tool_calls") or []]
    return "\n".join([plain(body) if message["role"] == "tool" else body, *calls])


def names(text):
    """What cannot be guessed: file names, and identifiers in camelCase or snake_case, hashes and long numbers."""
    found = set()
    for word in _WORD.findall(re.sub(r"\\[nrt]", " ", text)):
        last = word.rpartition("/")[2]
        if "/" in word and _FILE.fullmatch(last):
            found.add(last)
        found.update(part for part in re.split(r"[./-]", word) if 4 <= len(part) <= 60 and _CODED.search(part))
    return found


def shown(text):
    """Every name that `text` shows, a file's also without its folder."""
    return names(text) | {w.rpartition("/")[2] for w in _WORD.findall(re.sub(r"\\[nrt]", " ", text))}


def cuts(messages):
    """(history, needs): the first user turn past each size, and the names that the agent then took from memory."""
    sizes, total = list(CUTS), 0
    for at, message in enumerate(messages):
        if sizes and total >= sizes[0] and message["role"] == "user":
            sizes = [size for size in sizes if size > total]
            if needs := _needs(messages[:at], messages[at:]):
                yield messages[:at], needs
        total += len(text_of(message)) // 4


def _needs(history, future):
    known = shown("\n".join(map(text_of, history)))
    needs, fresh, calls = set(), set(), 0
    for message in future:
        for call in message.get("tool_calls") or []:
            needs |= (names(plain(call["function"]["arguments"])) & known) - fresh
            if (calls := calls + 1) == NEXT_CALLS:
                return needs
        if message["role"] != "assistant":
            fresh |= shown(text_of(message))
    return needs


def score(text, needs):
    """The share of `needs` that `text` shows."""
    return len(needs & shown(text)) / len(needs)


def state(history):
    """(kind, text) for each fact about where the work stands."""
    results = {m["tool_call_id"]: m["content"] for m in history if m["role"] == "tool"}
    todos, changed, commands = [], {}, []
    for call in (call for m in history for call in m.get("tool_calls") or []):
        name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
        result = results.get(call["id"], "")
        if name == "todo":
            todos = [item["content"] for item in arguments["todos"] if item["status"] in ("pending", "in_progress")]
        elif name in ("patch", "write_file") and arguments.get("path") and not result.startswith('{"error"'):
            changed[re.split(r"[/\\]", arguments["path"])[-1]] = None
        elif name == "terminal" and arguments["command"].strip():
            commands.append((arguments["command"], json.loads(result)))
    facts = [("open to-do", todo) for todo in todos] + [("changed file", name) for name in changed]
    facts += [("recent command", command.strip().split("\n")[0][:80]) for command, _ in commands[-5:]]
    for result in dict(commands[-10:]).values():  # each command's latest result
        lines = [line for line in result["output"].split("\n") if line.strip() and not _EXIT.search(line)]
        if result["exit_code"] and lines:
            facts.append(("error", lines[-1].strip()[:80]))
    return [(kind, text) for kind, text in facts if _letters(text)]


def holds(text, facts):
    """For each fact, whether `text` has it, whatever its quoting and line breaks."""
    text = _letters(text)
    return [_letters(fact) in text for _, fact in facts]


def said(text, history):
    """The share of the user's and the agent's messages that `text` has whole."""
    spoken = [("said", m["content"]) for m in history if m["role"] in ("user", "assistant") and m.get("content")]
    return sum(holds(text, spoken)) / len(spoken)


def _letters(text):
    return "".join(re.findall(r"[^\W_]", re.sub(r"\\[nrt]", "", text)))
