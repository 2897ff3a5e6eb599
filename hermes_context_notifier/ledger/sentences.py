"""Splits text into sentences, and compares them by their words.

Where a boundary is in doubt there is none: a sentence that is too long says all that its author said.
"""

import re

from ..text.terms import fold, passage_terms, query_terms

_BULLET = re.compile(r"\s*(?:[-*•–]|\d{1,2}[.)])\s+")
_END = re.compile(r"""[.!?؟।]+["'”’»)*]*\s+|[。！？]+[」』”）]*\s*""")
_ABBREVIATION = re.compile(r"(?:(?<!\w)(?:\w|\d\d|[A-Z][a-z]{1,3}|etc|vs|incl|excl|bzw|ca)|\.\.)\.\s+\Z")
_CLAUSE_END = re.compile(r"[,;:.!?…]+(?:\s+|\Z)|[，、。！？；،؛؟\n]|\s[-–—]\s")
_QUESTION = re.compile(r"[?？؟]\W*\Z")
_SAME_MARKS = str.maketrans("‘’“”–—", "''\"\"--", "*`")


def split(text: str) -> list[str]:
    """The sentences of `text`. An item of a list starts with the line that introduces the list."""
    found: list[str] = []
    heading = ""
    for line in _unwrapped(text):
        bullet = _BULLET.match(line)
        said = _within_line(line[bullet.end() :] if bullet else line.strip())
        if said and said[-1].rstrip("*_").endswith((":", "：")):
            heading = f"{heading} {said.pop()}" if bullet and heading else said.pop()
            found += said
        elif said:
            found += [f"{heading} {sentence}".lstrip() for sentence in said]
        elif found and found[-1].startswith(heading):
            heading = ""  # a blank line ends a list that has begun
    return found


def _unwrapped(text: str) -> list[str]:
    """Its lines, with one that only continues the line before joined to it."""
    lines: list[list[str]] = []
    for line in text.splitlines():
        before = lines[-1][-1].rstrip() if lines else ""
        if before and line.lstrip()[:1].islower() and (before[-1].isalnum() or before[-1] == ","):
            lines[-1].append(line)
        else:
            lines.append([line])
    return [" ".join(pieces) for pieces in lines]


def _within_line(line: str) -> list[str]:
    said, start = [], 0
    for end in _END.finditer(line):
        if not _ABBREVIATION.search(line, max(start, end.start() - 5), end.end()):
            said.append(line[start : end.end()])
            start = end.end()
    return [" ".join(sentence.split()) for sentence in (*said, line[start:]) if sentence.strip()]


def clauses(text: str) -> list[str]:
    """The stretches of `text` between punctuation marks, made comparable."""
    return [clause for piece in _CLAUSE_END.split(text) if (clause := comparable(piece))]


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text[-20:]))


def comparable(text: str) -> str:
    """`text` without the differences of case, spacing and quotation marks that a model's copy may have."""
    return " ".join(fold(text).translate(_SAME_MARKS).split()).strip(" .。!¡\"'«»「」")


def share(claim: str, sources: str) -> float:
    """How many of the claim's telling words the sources have, from 0 to 1."""
    terms, known = telling(claim), passage_terms(sources)
    return len(terms & known) / len(terms) if terms else 0.0


def telling(text: str) -> set[str]:
    """The stems of the words that say what `text` is about."""
    return {term for term in query_terms(text) if " " not in term and not term.startswith("@")}
