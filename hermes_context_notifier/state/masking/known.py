"""What a chain has shown to be secret, so that it is masked wherever else it stands.

It is held in memory alone, and learnt again from Hermes' transcript after a restart. Even a hash would give a short
password away.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import quote

from ...base.text import Message
from . import REDACTED, Masked, mask, names, replaced, secrets_in, setting, shapes
from .shapes import Span
from .values import is_distinctive

_START = 6  # characters; no distinctive value is shorter
_FEW = 100  # values, for which a search each is quicker than a look at every position
_MOST_PLAIN = 50
_SHORT = 300  # characters; a longer text has many numbers, and one may be a PIN by chance


@dataclass
class Scene:
    """What a session's next message is read in the light of."""

    question: str = ""  # the agent's last words
    unanswered: str = ""  # a question before them, which they do not replace
    boxes: dict[str, str] = field(default_factory=dict)  # of the page that it last saw
    commands: dict[str, str] = field(default_factory=dict)  # by call, as is the next
    files: set[str] = field(default_factory=set)
    given: list[str] = field(default_factory=list)  # the secrets answered or typed in this turn
    is_answered: bool = False
    last: Message | None = None


class KnownSecrets:
    """A distinctive value is masked everywhere. A plain word is masked in its own turn, and after a secret's name.

    One thread may learn while others mask.
    """

    def __init__(self) -> None:
        self._values: set[str] = set()
        self._lengths: dict[str, frozenset[int]] = {}  # by how the values start
        self._plain: list[str] = []
        self._placed: dict[tuple[int, int], list[Span]] = {}  # by the text's hash, and its row or zero

    def __len__(self) -> int:
        return len(self._values)

    def learn(self, message: Message, scene: Scene) -> None:
        """Take in the next message of a session, which is not yet masked."""
        texts = [message.text, message.context, *(call.arguments for call in message.tool_calls)]
        for text in filter(None, texts):
            self._add(secrets_in(text))
        if message.role == "user":
            self._answer(message, scene)
        elif message.role == "tool":
            self._result(message, scene)
        elif message.role == "assistant":
            self._calls(message, scene)
            if message.text:
                waits = len(message.text) < _SHORT and "?" not in message.text and not scene.is_answered
                scene.question, scene.unanswered, scene.is_answered = message.text, scene.question * waits, False
        for text in texts if scene.given else ():
            self._place(message.id, text, _occurrences(shapes.decode(text), scene.given))
        scene.last = message if message.tool_name == "clarify" or message.role == "assistant" else None

    def _answer(self, message: Message, scene: Scene) -> None:
        last, text = scene.last, shapes.decode(message.text)
        within = last if last and last.id == message.id else None  # Hermes keeps it in the result of `clarify`
        questions = [message.quoted] if within else [message.quoted, scene.question]
        scene.given = scene.given if within or message.steered else []
        values = [value for question in questions for value in setting.answered(question, text)]
        values += [*setting.answered(scene.unanswered, text, is_late=True), *setting.stated(text)]
        self._give(scene, [*values, *filter(str.isdigit, secrets_in(message.text))])
        scene.is_answered |= bool(values)
        if within:
            self._place(within.id, within.text, _occurrences(shapes.decode(within.text), scene.given))

    def _calls(self, message: Message, scene: Scene) -> None:
        if message.tool_calls:
            scene.commands, scene.files = {}, set()
        for call in message.tool_calls:
            for fields in setting.fields_of(call.arguments):
                self._give(scene, map(shapes.decode, setting.typed(fields, scene.boxes)))
                scene.commands[call.id] = str(fields.get("command", ""))
                if setting.holds_credentials(fields):
                    scene.files.add(call.id)
                    self._file(message.id, call.arguments)

    def _result(self, message: Message, scene: Scene) -> None:
        if "textbox" in message.text:
            scene.boxes = setting.boxes_in(shapes.decode(message.text))
        if message.call_id in scene.files:
            self._file(message.id, message.text)
        elif command := scene.commands.get(message.call_id):
            self._add(setting.printed(command, shapes.decode(message.text[:1000])))

    def _file(self, row: int, text: str) -> None:
        spans = list(setting.entries(decoded := shapes.decode(text)))
        self._place(row, text, spans)
        self._add(decoded[start:end] for start, end in spans)

    def _give(self, scene: Scene, values: Iterable[str]) -> None:
        for value in values:
            self._add([value])
            if not is_distinctive(value) and value != REDACTED:
                scene.given = [*scene.given, value][-_MOST_PLAIN:]
                self._plain = [*self._plain, value][-_MOST_PLAIN:]

    def _add(self, values: Iterable[str]) -> None:
        for value in filter(is_distinctive, values):
            for form in {value, quote(value, safe="", errors="replace")}:
                self._lengths[form[:_START]] = self._lengths.get(form[:_START], frozenset()) | {len(form)}
                self._values.add(form)

    def _place(self, row: int, text: str, spans: Iterable[Span]) -> None:
        if found := [*spans]:
            self._placed[hash(text), row] = self._placed[hash(text), 0] = found + self._placed.get(
                (hash(text), row), []
            )

    def mask(self, text: str, row: int = 0, *, question: str | None = None) -> Masked:
        """Like `mask`, with what is known. `row` is the text's own, and `question` is for a message not yet learnt."""
        said = shapes.decode(text) if question is not None else ""
        hidden = self.hide(text, row, [*setting.answered(question or "", said), *setting.stated(said)] if said else ())
        masked = mask(hidden)
        return (
            masked
            if hidden == text
            else Masked(masked.text, max(1, masked.text.count(REDACTED) - text.count(REDACTED)))
        )

    def hide(self, text: str, row: int = 0, also: Collection[str] = ()) -> str:
        """`text` without the known secrets. It looks for no new ones, so it is quick."""
        if not (text and (self._values or self._placed or also)):
            return text
        decoded = shapes.decode(text)
        spans = [*self._placed.get((hash(text), row), ()), *self._distinctive(decoded), *_occurrences(decoded, also)]
        for start, end in _occurrences(decoded, self._plain):
            clause = re.split(r"[.!?;,]\s|\n", decoded[max(0, start - 50) : start])[-1]
            is_code = len(text) < _SHORT and re.fullmatch(
                r"(?!19|20)\d{3,}[1-9]|(?!19|20)\d{2,}[1-9]0", decoded[start:end]
            )
            if is_code or any(kind in (names.Kind.PASSWORD, names.Kind.CODE) for kind, _, _ in names.find(clause)):
                spans.append((start, end))
        return replaced(text, spans) if spans else text

    def _distinctive(self, text: str) -> Iterator[Span]:
        if len(self._values) <= _FEW:
            return _occurrences(text, tuple(self._values))
        lengths = self._lengths
        starts = (at for at in range(len(text)) if text[at : at + _START] in lengths)
        spans = ((at, at + length) for at in starts for length in lengths[text[at : at + _START]])
        return (s for s in spans if s[1] <= len(text) and text[s[0] : s[1]] in self._values and _stands_alone(text, *s))


def _occurrences(text: str, values: Iterable[str]) -> Iterator[Span]:
    for value in values:
        at = text.find(value)
        while at >= 0:
            if _stands_alone(text, at, at + len(value)):
                yield at, at + len(value)
            at = text.find(value, at + len(value))


def _stands_alone(text: str, start: int, end: int) -> bool:
    """A short value may be part of another word or number by chance. A JSON key is never one."""
    if end - start >= 10 and not text[start:end].isalpha() and not text[start:end].isdigit():
        return True
    before, after = text[max(0, start - 2) : start], text[end : end + 2]
    return not (re.search(r"(?<!-)[A-Za-z0-9]\Z|\d[.,-]\Z", before) or re.match(r'[A-Za-z0-9]|[.,-]\d|":', after))
