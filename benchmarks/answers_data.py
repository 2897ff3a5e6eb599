"""The chats of the answers benchmark, each with its questions and what a right answer holds."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from . import recall_data

WORK_QUESTIONS = Path(__file__).with_name("answers_work_questions.json")
_WORK_BEGAN = 1_735_722_000  # the coding sessions have no times of their own


class Question(NamedTuple):
    kind: str
    text: str
    rubric: list[str]  # each point is scored by itself


class Chat(NamedTuple):
    name: str
    is_long: bool  # compacted at every wall; a coding session is compacted only at its end
    messages: list[dict]  # in OpenAI's format, with a timestamp each
    questions: list[Question]


def long_chats(folder: Path) -> list[Chat]:
    chats = []
    for chat in recall_data.beam(folder):
        messages = [
            # Noon UTC of the message's day, whatever the zone in which that day was read.
            {"role": row.role, "content": text, "timestamp": _noon(row.timestamp) + row.id}
            for row, text in zip(chat.messages, chat.originals, strict=True)
        ]
        questions = [
            Question(kind.replace("_", " "), row["question"], row["rubric"])
            for kind, rows in _read(folder / f"{chat.number}.questions.json").items()
            for row in rows
        ]
        chats.append(Chat(f"beam{chat.number}", True, messages, questions))
    return chats


def coding_sessions(folder: Path, questions: Path = WORK_QUESTIONS) -> list[Chat]:
    chats = []
    for entry in _read(questions)["sessions"]:
        rows = _read(folder / f"{entry['session']}.json")["messages"][: entry["cut"]]
        messages = [{**row, "timestamp": _WORK_BEGAN + 10 * number} for number, row in enumerate(rows)]
        asked = [Question(row["kind"], row["question"], [row["reference"]]) for row in entry["questions"]]
        chats.append(Chat("".join(filter(str.isalnum, entry["session"])), False, messages, asked))
    return chats


def _noon(timestamp: float) -> float:
    return datetime.fromtimestamp(timestamp).replace(hour=12, tzinfo=UTC).timestamp()


def _read(path: Path):
    return json.loads(path.read_text(encoding="utf-8"))
