"""Asks a model the questions, and has the answers graded without their conditions."""

import json
import random
import re
import statistics
from collections.abc import Mapping, Sequence

from .answers_data import Chat
from .answers_models import Model

_ANSWERING = """\
Below is a conversation, as much of it as its assistant still has. You are that assistant. Reply to what the user \
writes next from this text alone, with no tools. Be specific and complete, and keep to what the user has asked of you \
earlier. Where the text does not have the answer, say so."""

_TOGETHER = """\
The user's next message is one of the {count} below. Reply to each as if it were the only one, and use nothing that \
stands with another. Start each reply with a line of its own, from "=== 1 ===" to "=== {count} ===". \
A reply has 300 words at most."""

_GRADING = """\
Grade replies to questions about a conversation. Each question has numbered points, and replies with labels. Give \
each reply a mark for each point: 1 if it meets the point, 0.5 if it meets a part, and 0 if it misses or contradicts \
it. Judge the meaning, not the wording or the length, and judge each reply by itself. Answer with one JSON object \
that gives every label its marks in the order of the points, such as {"1A": [1, 0.5], "1B": [0, 0], "2A": [1]}."""


def transcript(prompt: Sequence[Mapping]) -> str:
    """A prompt's messages and tool calls, whole, as one text."""
    parts = []
    for message in prompt:
        calls = [call["function"] for call in message.get("tool_calls") or []]
        lines = [message.get("content"), *(f"Calls {call['name']}: {call['arguments']}" for call in calls)]
        parts.append("\n".join([f"--- {message['role']} ---", *filter(None, lines)]))
    return "\n\n".join(parts)


def answer(model: Model, chat: Chat, prompt: Sequence[Mapping], added: Sequence[str], *, together: bool) -> list[str]:
    """A reply to each of the chat's questions, which is followed by what the plugin `added` to it."""

    def ask(*parts: str) -> str:
        text = "\n\n".join(filter(None, [transcript(prompt), *parts]))
        messages = [{"role": "system", "content": _ANSWERING}, {"role": "user", "content": text}]
        return model("questions", chat.name, messages)

    if not together:
        return [ask("--- user ---", row.text, text) for row, text in zip(chat.questions, added, strict=True)]
    blocks = [text.split("\n\n") for text in added]
    shared = [block for block in blocks[0] if block and all(block in others for others in blocks)]
    parts = ["--- the conversation ends here ---", _TOGETHER.format(count=len(blocks))]
    parts += ["This comes with every one of them:", *shared] if shared else []
    for number, (question, own) in enumerate(zip(chat.questions, blocks, strict=True), 1):
        parts += [f"=== {number} ===", question.text, *(block for block in own if block not in shared)]
    pieces = re.split(r"(?m)^=== (\d+) ===[ \t]*$", ask(*parts))
    if pieces[1::2] != [str(number + 1) for number in range(len(blocks))]:
        raise ValueError(f'{chat.name}: an answer lacks the lines "=== 1 ===" to "=== {len(blocks)} ===", in order')
    return [piece.strip() for piece in pieces[2::2]]


def grade(model: Model, chat: Chat, replies: Mapping[str, Sequence[str]]) -> dict[str, list[float]]:
    """Each condition's score for each question, from 0 to 1. The order of the replies is drawn for each question."""
    rng, labels, parts = random.Random(chat.name), {}, []
    for at, question in enumerate(chat.questions):
        points = (f"Point {number}: {point}" for number, point in enumerate(question.rubric, 1))
        parts += [f"=== Question {at + 1} ===\n{question.text}", "\n".join(points)]
        for place, condition in enumerate(rng.sample(sorted(replies), len(replies))):
            labels[condition, at] = label = f"{at + 1}{chr(ord('A') + place)}"
            parts.append(f"--- Reply {label} ---\n{replies[condition][at]}")
    messages = [{"role": "system", "content": _GRADING}, {"role": "user", "content": "\n\n".join(parts)}]
    text = model("grade", chat.name, messages)
    try:
        marks = json.loads(text[text.index("{") : text.rindex("}") + 1])
    except ValueError as error:
        raise ValueError(f"{chat.name}: the grades are not a JSON object: {error}") from None

    def score(label: str, points: int) -> float:
        given = marks.get(label)
        if not isinstance(given, list) or len(given) != points or any(mark not in (0, 0.5, 1) for mark in given):
            raise ValueError(f"{chat.name}: reply {label} needs {points} marks of 0, 0.5 or 1, and has {given!r}")
        return statistics.fmean(given)

    return {
        condition: [score(labels[condition, at], len(row.rubric)) for at, row in enumerate(chat.questions)]
        for condition in replies
    }
