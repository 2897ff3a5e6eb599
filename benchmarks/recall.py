"""How often all of a question's evidence is in front of the model: `python -m benchmarks.recall <data folder>`.

The method, and what the figure does not show, are in benchmarks/README.md.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hermes_context_notifier.base.quoting import quote
from hermes_context_notifier.base.text import Message
from hermes_context_notifier.carry.record import build_carry
from hermes_context_notifier.memory.passages import recall
from hermes_context_notifier.memory.search import search

from . import recall_data
from .recall_data import SESSION, Chat, Question
from .recall_hermes import Hermes, any_word
from .recall_index import indexed

CARRY_BUDGET = 22_500  # the default 15% of a 150K wall
SEARCH_BUDGET = 2000
RECALL_BUDGET = 3000  # 2% of that wall
SHARES = {"full": 1, "half": 2, "quarter": 4}
LONG_CHAIN = 4_000_000  # characters


class Outcome(NamedTuple):
    method: str
    chat: int
    type: str
    covered: bool
    tokens: float


def measure_ours(chat: Chat, *, with_carry: bool) -> Iterator[Outcome]:
    """A smaller share shrinks the carry where there is one, and otherwise the search."""
    with closing(indexed(":memory:", [chat.messages])) as index:
        for share, divisor in SHARES.items():
            carried, text = _carry(chat, CARRY_BUDGET // divisor) if with_carry else (frozenset(), "")
            budget = SEARCH_BUDGET if with_carry else SEARCH_BUDGET // divisor
            for question in chat.questions:
                found = search(index, [SESSION], question.text, in_prompt=carried, budget=budget)
                _require(len(found.text) <= 4 * budget, "a search went over its budget")
                _require(all(f"\n[#{id_} " in found.text for id_ in found.message_ids), "a passage is not shown")
                if with_carry:
                    yield _outcome(f"Carry, {share}", chat, question, carried, text)
                method = f"{'Carry and search' if with_carry else 'Search'}, {share}"
                yield _outcome(method, chat, question, carried | set(found.message_ids), text + found.text)
                if divisor == 1:
                    found = recall(index, [SESSION], question.text, RECALL_BUDGET, prompt=text)
                    method = "Carry and recall by itself" if with_carry else "Recall by itself"
                    yield _outcome(method, chat, question, carried | set(found.message_ids), text + found.text)


def measure_hermes(chat: Chat, home: Path, *, with_compaction: bool) -> Iterator[Outcome]:
    messages = [replace(message, text=text) for message, text in zip(chat.messages, chat.originals, strict=True)]
    with closing(Hermes(home)) as hermes:
        hermes.store(messages)
        kept, text = hermes.compact(messages) if with_compaction else (set(), "")
        for question in chat.questions:
            if with_compaction:
                yield _outcome("Hermes' compaction", chat, question, kept, text)
            for form, query in (("as asked", question.text), ("any word", any_word(question.text))):
                found, answer = hermes.search(query)
                method = f"{'The same and ' if with_compaction else ''}`session_search`, {form}"
                yield _outcome(method, chat, question, kept | found, text + answer)


def report(outcomes: Sequence[Outcome]) -> str:
    methods: defaultdict[str, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        methods[outcome.method].append(outcome)
    overall = [
        [
            method,
            _share(rows),
            _share(row for row in rows if row.chat % 2),
            _share(row for row in rows if not row.chat % 2),
            f"{statistics.mean(row.tokens for row in rows):,.0f}",
        ]
        for method, rows in methods.items()
    ]
    types = [outcome.type for outcome in next(iter(methods.values()))]
    header = ["Method", *(f"{type_} ({types.count(type_)})" for type_ in sorted(set(types)))]
    by_type = [
        [method, *(_share(row for row in rows if row.type == type_) for type_ in sorted(set(types)))]
        for method, rows in methods.items()
    ]
    first = _table(["Method", f"All {len(types)} questions", "Odd chats", "Even chats", "Mean tokens"], overall)
    return f"{first}\n\n{_table(header, by_type)}"


def report_speed(chats: Sequence[Chat], folder: Path, *, with_hermes: bool) -> str:
    """Both searches on one long chain, a session for each chat, indexed an exchange at a time."""
    messages: list[Message] = []
    sessions, questions, size = [], [], 0
    for chat in chats:
        if size >= LONG_CHAIN:
            break
        sessions.append(f"chat-{chat.number}")
        messages += [replace(row, id=len(messages) + row.id, session_id=sessions[-1]) for row in chat.messages]
        questions += [question.text for question in chat.questions[::3]]
        size += sum(len(message.text) for message in chat.messages)
    keywords = [" ".join(sorted(any_word(question).split(" OR "), key=len)[-2:]) for question in questions]
    forms = {
        "Two keywords": keywords,
        "A question": questions,
        "Any word of a question": list(map(any_word, questions)),
    }
    exchanges = (messages[start : start + 2] for start in range(0, len(messages), 2))
    began = time.perf_counter()
    with closing(indexed(folder / "index.db", exchanges)) as index:
        building = f"Indexing took {time.perf_counter() - began:.1f} s"
        rows = [
            [form, _timed(lambda query: search(index, sessions, query).message_ids, queries)]
            for form, queries in forms.items()
        ]
    if with_hermes:
        with closing(Hermes(folder / "chain")) as hermes:
            hermes.store(messages)
            for row, queries in zip(rows, forms.values(), strict=True):
                row.append(_timed(lambda query: hermes.search(query)[0], queries))
    header = [f"Query, on {size // 4:,} tokens", "`recall_history`", "`session_search`"]
    ratio = (folder / "index.db").stat().st_size / size
    return f"{_table(header[: len(rows[0])], rows)}\n\n{building}, and the index has {ratio:.2f} bytes a character."


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recall", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds beam/, locomo/ or both")
    parser.add_argument("--without-hermes", action="store_true", help="leave out Hermes' baselines")
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory(prefix="recall-") as scratch:
        os.environ["HERMES_HOME"] = scratch  # Hermes reads it on import, and masking imports Hermes
        sets = {"BEAM": recall_data.beam(options.data / "beam"), "LoCoMo": recall_data.locomo(options.data / "locomo")}
        if not any(chat.questions for chats in sets.values() for chat in chats):
            parser.error(f"{options.data} has no questions in beam/*.questions.json or locomo/*.json")
        for name, chats in sets.items():
            outcomes: list[Outcome] = []
            for chat in chats:
                outcomes += measure_ours(chat, with_carry=name == "BEAM")
                if not options.without_hermes:
                    home = Path(scratch, f"{name}-{chat.number}")
                    outcomes += measure_hermes(chat, home, with_compaction=name == "BEAM")
            if outcomes:
                print(f"## {name}\n\n{report(outcomes)}\n", flush=True)
        if sets["BEAM"]:
            print(f"## Speed\n\n{report_speed(sets['BEAM'], Path(scratch), with_hermes=not options.without_hermes)}")


def _carry(chat: Chat, budget: int) -> tuple[frozenset[int], str]:
    carry = build_carry(chat.messages, budget=budget)
    _require(len(carry.text) <= 4 * budget, "a carry went over its budget")
    whole = (message.text.strip("\n").rstrip() for message in chat.messages if message.id in carry.whole)
    _require(all(quote(text) in carry.text for text in whole), "a message counted as whole is not in the carry")
    return carry.whole, carry.text


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise RuntimeError(fault)


def _outcome(method: str, chat: Chat, question: Question, shown: Iterable[int], text: str) -> Outcome:
    return Outcome(method, chat.number, question.type, question.evidence.issubset(shown), len(text) / 4)


def _timed(run: Callable[[str], object], queries: Sequence[str]) -> str:
    times, answered = [], 0
    for query in queries:
        start = time.perf_counter()
        answered += bool(run(query))
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times) * 1000:.1f} ms, answers {answered} of {len(queries)}"


def _share(outcomes: Iterable[Outcome]) -> str:
    covered = [outcome.covered for outcome in outcomes]
    return f"{sum(covered) / len(covered):.1%}" if covered else "-"


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


if __name__ == "__main__":
    main()
