"""Looks sentences up by key, and fills them in."""

import functools
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any


class Phrase:
    """A sentence that is not yet in any language: its key and its values. `str` gives the English."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key, self.values = key, values

    def __str__(self) -> str:
        return Catalogue().render(self)


class Catalogue:
    """The sentences of one language. Calling it with a key and values gives the sentence."""

    def __init__(self, language: str = "en") -> None:
        self._entries = _load(language)

    def __call__(self, key: str, /, **values: object) -> str:
        """An entry with plural forms is chosen by the value `count`. A value may be a Phrase."""
        group, name = key.split(".")
        entry = self._entries[group][name]
        template: str = entry if isinstance(entry, str) else entry["one" if values["count"] == 1 else "other"]
        return template.format_map({k: self.render(v) if isinstance(v, Phrase) else v for k, v in values.items()})

    def render(self, phrase: Phrase | str) -> str:
        """The words of `phrase`."""
        return self(phrase.key, **phrase.values) if isinstance(phrase, Phrase) else phrase


@functools.cache
def _load(language: str) -> Mapping[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8"))
