"""Finds names, which are what cannot be guessed: identifiers, files and long numbers."""

import functools
import re

from ..text.touched_files import KNOWN_EXTENSION

_WORD = re.compile(r"\w+")
_ONLY_WORDS = bytes(byte if _WORD.match(chr(byte)) else ord(" ") for byte in range(256))
# A file's name is found by its ending, which is far quicker than trying every word.
_FILE_END = re.compile(rf"\.(?<=\w\.)(?:{KNOWN_EXTENSION.pattern})(?![\w(-]|\.[\w-])")
_REVERSED_STEM = re.compile(r"[\w-]+(?:\.[\w-]+)*")
_CODED = re.compile(r"[a-z][A-Z]|[^\W_]_[^\W_]|[A-Za-z]\d\d|^\d{4,}$")
_KEYWORDS = frozenset(("def", "class", "function", "func", "fn", "interface", "struct", "enum", "type", "const"))
_DEFINES = re.compile(
    rf"\b(?:{'|'.join(sorted(_KEYWORDS))}) (?:\([^()]*\) )?(\w{{3,60}})(?= ?[(:={{<]| struct| extends| interface)"
)


def words_in(text: str) -> list[str]:
    """The runs of letters, digits and underscores in `text`."""
    return text.encode().translate(_ONLY_WORDS).decode().split() if text.isascii() else _WORD.findall(text)


def names_in(text: str) -> set[str]:
    """The names that `text` has."""
    words = set(words_in(text))
    names = set(filter(_is_coded, words))
    if "." in text:
        names.update(map(_file_name, _FILE_END.finditer(text)))
    if not _KEYWORDS.isdisjoint(words):
        names.update(_DEFINES.findall(text))
    return names


def defines(line: str) -> bool:
    """Whether `line` defines a function, a type or a constant."""
    return not _KEYWORDS.isdisjoint(words_in(line)) and _DEFINES.search(line) is not None


def _file_name(end: re.Match[str]) -> str:
    stem = _REVERSED_STEM.match(end.string[max(0, end.start() - 100) : end.start()][::-1])
    assert stem
    return stem[0][::-1] + end[0]


@functools.lru_cache(maxsize=2**15)
def _is_coded(word: str) -> bool:
    return len(word) <= 64 and _CODED.search(word) is not None
