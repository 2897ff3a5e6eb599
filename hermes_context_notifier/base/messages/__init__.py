"""Looks sentences up by key, and fills them in with words and figures."""

import functools
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..text import clip, printable
from .languages import LANGUAGES

# What a chat is told when a command has changed something for everyone in it.
_CONFIRMATIONS = frozenset(
    {
        *("choice.mute", "choice.quiet", "choice.on", "choice.overruled", "choice.auto_on", "choice.auto_off"),
        *("decisions.forgot", "decisions.remembered", "handoff.after_turn", "handoff.after_background"),
        *("handoff.called_off", "undo.after_turn", "undo.after_background", "decisions.kept"),
    }
)
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Quoted:
    """Someone's own words as a value, which the front end must show as plain text."""

    text: str


def named(name: str) -> Quoted:
    """A person's name as a value. They chose it, so it is their words."""
    return Quoted(clip(name, _LONGEST_NAME))


class Phrase:
    """A sentence that is not yet in any language: its key and its values. `str` gives the English."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key, self.values = key, values

    def __str__(self) -> str:
        return Catalogue().render(self)


@dataclass(frozen=True)
class Catalogue:
    """The sentences for one reader. Calling it with a key and values gives the sentence."""

    language: str = "en"
    quote: Callable[[str], str] = printable
    word: str = "handoff"  # what a command starts with there
    actor: str = ""  # in a shared chat, who gave the command

    def __call__(self, key: str, /, **values: object) -> str:
        return self.render(Phrase(key, **values))

    def render(self, value: object) -> str:
        """The words of a Phrase, of a Quoted, or of a list of such. A confirmation ends with who asked for it."""
        is_signed = self.actor and isinstance(value, Phrase) and value.key in _CONFIRMATIONS
        return f"{self._words(value)}\n{self.asked_by}" if is_signed else self._words(value)

    @property
    def asked_by(self) -> str:
        """The sentence that names the actor; empty if there is none."""
        return self("common.asked_by", name=named(self.actor)) if self.actor else ""

    def _words(self, value: object) -> str:
        if isinstance(value, Phrase):
            return self._filled(value)
        if isinstance(value, list | tuple):
            return self("common.comma").join(map(self._words, value))
        return self.quote(value.text) if isinstance(value, Quoted) else str(value)

    def _filled(self, phrase: Phrase) -> str:
        language, template = LANGUAGES[self.language], entries(self.language)[phrase.key]
        values = {
            name: _Number(value, language.thousands) if isinstance(value, int) else self._words(value)
            for name, value in phrase.values.items()
        }
        if not isinstance(template, str):
            template = template[language.plural(int(str(phrase.values["count"])))]
        return template.format_map({"word": self.word, **values})


@dataclass(frozen=True)
class _Number:
    value: int
    thousands: str

    def __format__(self, specification: str) -> str:
        return format(self.value, specification).replace(",", self.thousands)


@functools.cache
def entries(language: str) -> Mapping[str, str | Mapping[str, str]]:
    """A language's templates by key; one with plurals by its forms. What its file leaves out is in English."""
    groups = tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8"))
    own = {f"{group}.{name}": template for group, names in groups.items() for name, template in names.items()}
    return own if language == "en" else {**entries("en"), **own}


def size(tokens: int) -> str:
    """A count of tokens, rounded: 950, 12K, 1.5M."""
    thousands = (tokens + 500) // 1000
    if tokens < 1000:
        return str(tokens)
    return f"{thousands}K" if thousands < 1000 else f"{tokens / 1e6:.1f}".removesuffix(".0") + "M"


def bar(share: float, width: int = 10, full: str = "▰", empty: str = "▱") -> str:
    """`share`, in percent, as a bar."""
    filled = min(width, round(share * width / 100))
    return full * filled + empty * (width - filled)
