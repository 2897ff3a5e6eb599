"""Seeded, invented chats for the speed benchmark."""

import contextlib
import itertools
import json
import random
import sqlite3
import time

AS_INSTALLED = {"SSL_CERT_FILE": None}  # the rig otherwise spares Hermes the loading of its CA bundle
_SYLLABLES = "ba ce di fo gu ka le mi no pu ra se ti vo ze an el in or us".split()  # noqa: SIM905
_VOCABULARY = ["".join(parts) for length in (1, 2, 3) for parts in itertools.product(_SYLLABLES, repeat=length)]
_ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(_VOCABULARY) + 1)))


def prose(rng, tokens):
    """Sentences with a natural spread of words, and now and then a path, a link or a line of code."""
    lines = []
    for _ in range(max(1, tokens // 20)):
        words = rng.choices(_VOCABULARY, cum_weights=_ZIPF, k=15)
        extra = rng.choice(
            [
                f"src/{words[0]}_{words[1]}_{words[2]}.py",
                f"https://example.com/{words[3]}",
                f"key = {words[4]}()",
                *[""] * 12,
            ]
        )
        lines.append(" ".join([*words, extra]).strip().capitalize() + ".")
    return "\n".join(lines)


def turns(seed, count, scale=1.0):
    """Rows as (role, content, tool call id, tool calls): four a turn, of about 1,500 tokens times `scale`."""
    rng = random.Random(seed)
    for number in range(count):
        call = {
            "id": f"c{number}",
            "type": "function",
            "function": {"name": "read_file", "arguments": json.dumps({"path": f"/src/{number % 90}.py"})},
        }
        yield "user", prose(rng, int(100 * scale)), None, None
        yield "assistant", "", None, json.dumps([call])
        yield "tool", prose(rng, int(800 * scale)), call["id"], None
        yield "assistant", prose(rng, int(600 * scale)), None, None


def talk(seed, count):
    """Rows like those of `turns`, with no tools: about 1,500 tokens an exchange."""
    rng = random.Random(seed)
    for _ in range(count):
        yield "user", prose(rng, 200), None, None
        yield "assistant", prose(rng, 1300), None, None


def work(seed, count):
    """An agent at work: `count` calls of about 600 tokens each, and a short message before every tenth."""
    rng = random.Random(seed)

    def code(lines):
        names = ("_".join(rng.choices(_VOCABULARY[:200], cum_weights=_ZIPF[:200], k=2)) for _ in itertools.count())
        return [f"    {next(names)} = {next(names)}({next(names)}, {rng.randrange(99)})" for _ in range(lines)]

    for number in range(count):
        if number % 10 == 0:
            yield from [("assistant", prose(rng, 200), None, None)] * bool(number)
            yield "user", prose(rng, 30), None, None
        path, numbered = f"/src/module_{rng.randrange(40)}.py", (f"{n}|{line}" for n, line in enumerate(code(110), 1))
        change = {"path": path, "old_string": "\n".join(code(5)), "new_string": "\n".join(code(10))}
        tool, arguments, result = rng.choice(
            [
                ("read_file", {"path": path}, {"content": "\n".join(numbered)}),
                ("patch", change, {"success": True}),
                ("terminal", {"command": f"pytest {path}"}, {"output": "\n".join(code(50)), "exit_code": number % 2}),
            ]
        )
        call = {"id": f"c{number}", "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
        yield "assistant", "", None, json.dumps([call])
        yield "tool", json.dumps(result), call["id"], None
    yield "assistant", prose(rng, 200), None, None


def insert(database, session_id, rows, *, archived=False):
    """Straight into Hermes' table, whose triggers keep its search index; its own API takes minutes at this size."""
    began = time.time() - 86_400
    with contextlib.closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        connection.executemany(
            "INSERT INTO messages (session_id, role, content, tool_call_id, tool_calls, timestamp, active, compacted)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((session_id, *row, began + number / 7, not archived, archived) for number, row in enumerate(rows)),
        )
