"""How well a model answers from what the next prompt would hold: `python -m benchmarks.answers --help`.

Each chat is replayed in a Hermes of its own, with the plugin beside it. A model writes Hermes' summaries and the
plugin's extractions, answers the questions under each condition, and grades the answers. Tokens are characters / 4.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from . import answers_data, answers_grading
from .answers_data import Chat
from .answers_hermes import WALL
from .answers_models import Endpoint, Files, Model, Remote

ROOT = Path(__file__).resolve().parents[1]
CONDITIONS = {"hermes": "Hermes alone", "plugin": "With the plugin, no handoff", "handoff": "After a handoff"}


class Result(NamedTuple):
    chat: Chat
    compactions: int
    cycles: list[list[dict]]
    sent: dict[str, int]  # tokens, by role
    tokens: dict[str, list[float]]  # by condition: each question's prompt, as if it were asked alone
    scores: dict[str, list[float]]


def measure(chat: Chat, model: Model, python: str, *, together: bool = False, only_hermes: bool = False) -> Result:
    replayed, sent = _replay(chat, model, python, "hermes" if only_hermes else "both")
    conditions = {name: replayed["conditions"][name] for name in CONDITIONS if name in replayed["conditions"]}
    tokens = {
        name: [(len(answers_grading.transcript(given["prompt"])) + len(added)) / 4 for added in given["added"]]
        for name, given in conditions.items()
    }

    def answer(given: dict) -> list[str]:
        return answers_grading.answer(model, chat, given["prompt"], given["added"], together=together)

    scores = {}
    if not only_hermes:
        with ThreadPoolExecutor(len(conditions)) as pool:
            replies = dict(zip(conditions, pool.map(answer, conditions.values()), strict=True))
        scores = answers_grading.grade(model, chat, replies)
    return Result(chat, replayed["compactions"], replayed["cycles"], sent, tokens, scores)


def _replay(chat: Chat, model: Model, python: str, side: str) -> tuple[dict, dict[str, int]]:
    """Runs under the rig's network guard, which lets it reach our endpoint alone."""
    with tempfile.TemporaryDirectory(prefix="answers-") as scratch:
        home = Path(scratch)
        questions = [question.text for question in chat.questions]
        (home / "chat.json").write_text(json.dumps(chat._asdict() | {"questions": questions}))
        with closing(Endpoint(model, chat.name, (home / "today").read_text)) as endpoint:
            variables = {
                "HOME": scratch,
                "HERMES_HOME": scratch,
                "HERMES_DISABLE_LAZY_INSTALLS": "1",
                "PYTHONPATH": os.pathsep.join([str(ROOT / "tests/rig/guard"), str(ROOT)]),
                "PYTHONPYCACHEPREFIX": sys.pycache_prefix or str(home / "pyc"),
                "PYTHONHASHSEED": "0",
                "RIG_ALLOWED_PORTS": str(endpoint.port),
                "TZ": "UTC",
            }
            command = [python, "-P", "-m", "benchmarks.answers_replay", f"http://127.0.0.1:{endpoint.port}", side]
            subprocess.run(command, env=variables, cwd=scratch, stdout=subprocess.DEVNULL, check=True)
        if endpoint.failure:
            raise RuntimeError(f"a call to the model failed: {endpoint.failure}")
        return json.loads((home / "result.json").read_text()), dict(endpoint.sent)


def added_shares(cycles: Iterable[Sequence[dict]], cached: float = 1) -> tuple[float, float]:
    """The share of a cycle's bill that is due to all that the plugin adds, and to recall alone.

    A token that the provider has cached costs `cached`. A turn's passages are gone in the next, so the message that had
    them is billed again. The wall comes sooner, and the cycle ends there. Replies count, but no system prompt.
    """
    bill = without_plugin = without_recall = 0.0
    for cycle in cycles:
        last = {"prompt": 0, "added": 0, "recalled": 0}
        for request in cycle:
            if request["prompt"] + request["added"] >= WALL:
                break
            plain = request["prompt"] + request["reply"]
            reminder, earlier = (each["added"] - each["recalled"] for each in (request, last))
            known = last["prompt"] + min(reminder, earlier)
            without_plugin += plain - (1 - cached) * last["prompt"]
            without_recall += plain + reminder - (1 - cached) * known
            lost = last["asked"] if last["recalled"] else 0
            bill += plain + request["added"] - (1 - cached) * (known - lost)
            last = request
    return 1 - without_plugin / bill, 1 - without_recall / bill


def report(results: Sequence[Result]) -> str:
    """The figures of chats that share their conditions."""
    rows = [
        [each.chat.name, each.compactions, *(f"{each.sent.get(role, 0):,}" for role in ("summary", "extraction"))]
        + [f"{statistics.mean(tokens):,.0f}" for tokens in each.tokens.values()]
        + [f"{statistics.mean(scores):.1%}" for scores in each.scores.values()]
        for each in results
    ]
    header = ["Chat", "Compactions", "Sent for summaries", "Sent for extraction"]
    header += [f"{CONDITIONS[name]}: tokens" for name in results[0].tokens]
    by_chat = _table(header + [f"{CONDITIONS[name]}: score" for name in results[0].scores], rows)
    if not results[0].scores:
        return by_chat
    summaries, extraction = (sum(each.sent.get(role, 0) for each in results) for role in ("summary", "extraction"))
    costs = f"Extraction was sent {extraction:,} tokens, {extraction / summaries:.2f} times Hermes' {summaries:,}."
    if cycles := [cycle for each in results for cycle in each.cycles]:
        costs += f" Over {len(cycles)} whole cycles:"
        for name, price in (("With every request billed in full", 1), ("With cached tokens at a tenth", 0.1)):
            ours, recall = added_shares(cycles, price)
            costs += f" {name}, the plugin adds {ours:.1%} of the bill, and its recall {recall:.1%}."
    return "\n\n".join([*_score_tables(results), by_chat, costs])


def _score_tables(results: Sequence[Result]) -> tuple[str, str]:
    kinds = [question.kind for each in results for question in each.chat.questions]
    scores = {name: [score for each in results for score in each.scores[name]] for name in results[0].scores}
    overall = [
        [
            CONDITIONS[name],
            _mean(own),
            _mean([a - b for a, b in zip(own, scores["hermes"], strict=True)], "+") if name != "hermes" else "-",
            f"{statistics.mean(tokens for each in results for tokens in each.tokens[name]):,.0f}",
        ]
        for name, own in scores.items()
    ]
    by_kind = [
        [f"{kind} ({kinds.count(kind)})"]
        + [_mean([score for score, its in zip(own, kinds, strict=True) if its == kind]) for own in scores.values()]
        for kind in sorted(set(kinds))
    ]
    return (
        _table(["Next prompt", f"Score, {len(kinds)} questions", "Against Hermes, paired", "Mean tokens"], overall),
        _table(["Kind of question", *map(CONDITIONS.get, scores)], by_kind),
    )


def _mean(values: Sequence[float], sign: str = "") -> str:
    """With its standard error over the questions, in points."""
    error = f" ± {100 * statistics.stdev(values) / len(values) ** 0.5:.1f}" if len(values) > 1 else ""
    return f"{statistics.mean(values):{sign}.1%}{error}"


def _table(header: list[str], rows: list[list]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.answers", description=__doc__)
    parser.add_argument("--long", type=Path, metavar="FOLDER", help="BEAM's chats of 500K tokens")
    parser.add_argument("--work", type=Path, metavar="FOLDER", help="the coding sessions")
    parser.add_argument("--newer-host", required=True, metavar="PYTHON", help="the Python of the Hermes to run")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--base-url", metavar="URL", help="an OpenAI-compatible endpoint; its key is ANSWERS_API_KEY")
    source.add_argument("--files", type=Path, metavar="FOLDER", help="write *.prompt.txt, and wait for *.answer.txt")
    parser.add_argument("--model", help="the endpoint's model")
    parser.add_argument("--together", action="store_true", help="ask all of a chat's questions in one prompt")
    parser.add_argument("--only", choices=["hermes"], help="only run Hermes' compactions, and ask no questions")
    parser.add_argument("--chat", action="append", metavar="NAME", help="run this chat alone; may be repeated")
    options = parser.parse_args(arguments)
    if options.base_url and not options.model:
        parser.error("--base-url needs --model")
    with tempfile.TemporaryDirectory(prefix="answers-") as scratch:
        os.environ["HERMES_HOME"] = scratch  # Hermes reads it on import, and reading BEAM imports Hermes
        chats = _chats(parser, options)
    model = Files(options.files) if options.files else Remote(options.base_url, options.model)
    python = os.path.abspath(options.newer_host) if os.sep in options.newer_host else options.newer_host

    def run(chat: Chat) -> Result | None:
        try:
            return measure(chat, model, python, together=options.together, only_hermes=bool(options.only))
        except (OSError, ValueError, RuntimeError, subprocess.CalledProcessError) as error:
            print(f"{chat.name} failed: {error}", file=sys.stderr, flush=True)  # now, since the others may take hours
            return None

    with ThreadPoolExecutor(len(chats)) as pool:
        results = list(pool.map(run, chats))
    if None in results:
        sys.exit(1)
    for title, is_long in (("Long chats", True), ("Coding sessions", False)):
        if group := [result for result in results if result.chat.is_long == is_long]:
            print(f"## {title}\n\n{report(group)}\n")


def _chats(parser: argparse.ArgumentParser, options: argparse.Namespace) -> list[Chat]:
    try:
        long = answers_data.long_chats(options.long) if options.long else []
        chats = long + (answers_data.coding_sessions(options.work) if options.work else [])
    except OSError as error:
        parser.error(str(error))
    if options.long and not long:
        parser.error(f"{options.long} has no *.chat.json")
    if not chats:
        parser.error("give --long, --work or both")
    names = [chat.name for chat in chats]
    if unknown := set(options.chat or ()) - set(names):
        parser.error(f"no chat is named {', '.join(sorted(unknown))}; there are {', '.join(names)}")
    return [chat for chat in chats if chat.name in (options.chat or names)]


if __name__ == "__main__":
    main()
