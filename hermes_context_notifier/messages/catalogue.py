"""Looks sentences up by key, and fills them in."""

import functools
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..text.printable import printable


@dataclass(frozen=True)
class Quoted:
    """Someone's own words as a value, which the front end must show as plain text."""

    text: str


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
        """An entry with plural forms is chosen by the value `count`."""
        group, name = key.split(".")
        entry = entries(self.language)[group][name]
        template: str = entry if isinstance(entry, str) else entry["one" if values["count"] == 1 else "other"]
        filled = {k: v if isinstance(v, int) else self.render(v) for k, v in values.items()}
        return template.format_map({"word": self.word, **filled})

    def render(self, value: object) -> str:
        """The words of a Phrase, of a Quoted, or of a list of such."""
        if isinstance(value, Phrase):
            return self(value.key, **value.values)
        if isinstance(value, list | tuple):
            return self("common.comma").join(map(self.render, value))
        return self.quote(value.text) if isinstance(value, Quoted) else str(value)


@functools.cache
def entries(language: str) -> Mapping[str, Any]:
    """A language's file, by group and name."""
    return tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8"))
