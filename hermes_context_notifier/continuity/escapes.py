"""Lets any text stand in a continuity file and come back unchanged, while ordinary text stays as it is."""

import re

from ..text.printable import UNPRINTABLE

GAP = r"[^\S\n]++"  # between the words of a heading; pasting can turn a space into a no-break one

# A line that could pass for structure gains a backslash, as does one that already looks escaped.
_STRUCTURE = rf"\\*+(?: {{0,3}}(?:##{GAP}|###{GAP}Exchange{GAP}@)|(?:USER|HERMES|ASSISTANT):)"
_TO_GUARD = re.compile(rf"\n(?={_STRUCTURE})", re.IGNORECASE)
_GUARDED = re.compile(rf"\n\\(?={_STRUCTURE})", re.IGNORECASE)
# Characters that an editor, or reading the file, would change become numeric references as in Markdown.
_FRAGILE = re.compile(rf"[{UNPRINTABLE}\u2028\u2029&](?:(?<!&)|(?=#[0-9]{{1,5}};))")
_REFERENCE = re.compile(r"&#([0-9]{1,5});")


def escape(text: str) -> str:
    text = _FRAGILE.sub(lambda match: _reference(match[0]), text)
    text = _reference(text[0]) + text[1:] if text[:1].isspace() else text
    return guard_lines(text[:-1] + _reference(text[-1]) if text[-1:].isspace() else text)


def _reference(character: str) -> str:
    return f"&#{ord(character)};"


def unescape(text: str) -> str:
    return _REFERENCE.sub(lambda match: chr(int(match[1])), _GUARDED.sub("\n", text))


def guard_lines(text: str) -> str:
    """For text that follows a label, so that its first line needs no guard."""
    return _TO_GUARD.sub(r"\n\\", text)
