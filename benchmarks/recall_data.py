"""Reads BEAM and LoCoMo as chats, and questions that name the messages which answer them."""

import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from hermes_context_notifier.base.text import Message, Role
from hermes_context_notifier.state.masking import mask

SESSION = "chat"

_GENERATOR_MARK = re.compile(r"\s*->->[^\n]*\s*\Z")
_LOCOMO_TYPES = {1: "multi-hop", 2: "temporal", 3: "open domain", 4: "single-hop"}  # 5 has no answer in the chat


@dataclass(frozen=True)
class Question:
    type: str
    text: str
    evidence: frozenset[int]


@dataclass(frozen=True)
class Chat:
    number: int
    messages: list[Message]  # masked, as the product sees them
    originals: list[str]
    questions: list[Question]


def beam(folder: Path) -> list[Chat]:
    chats = []
    for path in folder.glob("*.chat.json"):
        number = int(path.name.partition(".")[0])
        turns, ids, timestamp = [], {}, 0.0
        for row in (row for batch in _read(path) for exchange in batch["turns"] for row in exchange):
            timestamp = _timestamp(row.get("time_anchor"), "%B-%d-%Y") or timestamp
            turns.append((row["role"], "", _GENERATOR_MARK.sub("", row["content"]), timestamp))
            ids[row["id"]] = len(turns)
        questions = [
            (type_.replace("_", " "), row["question"], list(_leaves(row.get("source_chat_ids") or [])))
            for type_, rows in _read(folder / f"{number}.questions.json").items()
            for row in rows
        ]
        chats.append(_chat(number, turns, ids, questions))
    return sorted(chats, key=lambda chat: chat.number)


def locomo(folder: Path) -> list[Chat]:
    """Each conversation as a shared chat of two users. Pictures and their captions are left out."""
    chats = []
    for number, sample in enumerate((sample for path in sorted(folder.glob("*.json")) for sample in _read(path)), 1):
        conversation, turns, ids = sample["conversation"], [], {}
        for name in itertools.takewhile(conversation.__contains__, (f"session_{n}" for n in itertools.count(1))):
            timestamp = _timestamp(conversation.get(f"{name}_date_time"), "%I:%M %p on %d %B, %Y")
            for row in conversation[name]:
                turns.append(("user", row["speaker"], row["text"], timestamp))
                ids[row["dia_id"]] = len(turns)
        questions = [
            (_LOCOMO_TYPES[row["category"]], row["question"], _turn_names(row["evidence"]))
            for row in sample["qa"]
            if row["category"] in _LOCOMO_TYPES
        ]
        chats.append(_chat(number, turns, ids, questions))
    return chats


def _chat(
    number: int,
    turns: list[tuple[Role, str, str, float]],
    ids: dict[Any, int],
    questions: list[tuple[str, str, list[Any]]],
) -> Chat:
    messages = [
        Message(id_, SESSION, role, mask(text).text, timestamp, speaker)
        for id_, (role, speaker, text, timestamp) in enumerate(turns, 1)
    ]
    # Evidence that names no message can never be shown, so its question counts as missed.
    asked = [
        Question(type_, text, frozenset(ids.get(name, 0) for name in evidence))
        for type_, text, evidence in questions
        if evidence
    ]
    return Chat(number, messages, [text for _, _, text, _ in turns], asked)


def _read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _leaves(child)
    else:
        yield value


def _turn_names(evidence: list[str]) -> list[str]:
    """A few are written several to a string, or with a stray colon or zero."""
    return [f"D{int(session)}:{int(turn)}" for session, turn in re.findall(r"(\d+):(\d+)", " ".join(evidence))]


def _timestamp(text: str | None, layout: str) -> float:
    try:
        return datetime.strptime(text or "", layout).timestamp()
    except ValueError:
        return 0.0
