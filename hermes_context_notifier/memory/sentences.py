"""Splits text into sentences, and compares them by their words.

Where a boundary is in doubt there is none: a sentence that is too long says all that its author said.
"""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ..base.quoting import excerpt
from .terms import fold, passage_terms, query_terms

TERSE = 3  # a sentence with fewer telling words than this needs its context

_MARKER = re.compile(r"\s*(?:(?:(?P<title>#{1,6})|[-*+•–—]|\(?(?P<label>\d{1,2}|[a-h]|[A-H](?=\)))[.)])\s+|[•・])")
_STOP = re.compile(r"[.!?؟।。！？][\"'”’»)*_]*\Z")
_END = re.compile(r"""[.!?؟।]+["'”’»)*]*\s+|[。！？]+[」』”）]*\s*""")
_ABBREVIATION = re.compile(
    r"(?:(?<!\w)(?:\w|\d\d|[A-Z][b-df-hj-np-tv-xz]{1,3}(?<!Al)(?<!Ed)(?<!Ann)|Prof|Sra|Dra|Mme|Mlle|Rev|Gen|Capt|Sen"
    r"|Gov|Dott|Sig|etc|vs|incl|excl|bzw|ca)|\.\.)\.\s+\Z"
)
_SHORT_NAME = re.compile(r"(?<!\w)[A-Z][a-z]{1,3}\.\s+\Z")  # "Anna." ends a sentence; "Fig. 3" and "Inc. and" do not
_NOT_WORDS = re.compile(r"[!-@\[-`{-~]")
_QUESTION = re.compile(r"[?？؟]\W*\Z")
_SAME_MARKS = str.maketrans("‘’“”–—", "''\"\"--", "*`")
_LONGEST_HEADING = 150  # tokens


class Sentence(NamedTuple):
    text: str
    line: int  # the same for the sentences of one line
    is_listed: bool


class _Line(NamedTuple):
    text: str
    indent: int
    marker: str  # "-" for any bullet, "1" for any number or letter, a title's "#"s, or nothing
    number: int
    after_gap: bool

    @property
    def is_item(self) -> bool:
        return self.marker in ("-", "1")

    @property
    def is_title(self) -> bool:
        return self.marker.startswith("#")

    @property
    def has_colon(self) -> bool:
        return self.text.rstrip("*_").endswith((":", "："))

    @property
    def has_stop(self) -> bool:
        return bool(_STOP.search(self.text[-10:]))

    def introduces(self, following: "_Line") -> bool:
        if self.is_title:
            return not following.is_title or following.marker > self.marker
        if self.has_colon:
            return not self.is_item or following.indent >= self.indent
        is_outer = not self.is_item or (self.marker, following.marker) == ("1", "-")
        return following.is_item and following.indent - self.indent >= (-1 if is_outer else 2)


@dataclass
class _Heading:
    text: str  # with the headings above it
    line: _Line
    first: _Line  # the first line under it, which shows what its items look like

    def governs(self, line: _Line, following: _Line | None) -> bool:
        own, first = self.line, self.first
        is_heading = following is not None and line.introduces(following)
        if line is first:
            return True
        if line.is_title:
            return line.marker > own.marker if own.is_title else first.is_title and line.marker >= first.marker
        if line.indent > (own.indent if own.is_item else first.indent) or first.is_title:
            return True
        if own.is_item:  # its items are not indented
            is_next = line.marker == own.marker and (is_heading or first.marker != own.marker)
            return line.is_item and line.indent == first.indent == own.indent and not is_next
        if line.is_item or (own.is_title and (is_heading or not first.is_item)):
            return True
        if is_heading and following:  # the next list's heading, unless it is a remark between two items
            is_between = line.has_stop and line.after_gap == following.after_gap
            is_remark = following.number > 1 if following.number else is_between
            return is_remark or (first.has_colon and not first.is_item)
        return not first.is_item and (not line.after_gap or (first.after_gap and not (first.has_stop or line.has_stop)))


def split(text: str) -> list[str]:
    """The sentences of `text`. An item of a list starts with the lines that introduce it."""
    return [sentence.text for sentence in outline(text)]


def outline(text: str) -> list[Sentence]:
    """As `split`, with where each sentence stands."""
    found: list[Sentence] = []
    above: list[_Heading] = []
    for place, (line, following) in enumerate(pairwise([*_lines(text), None])):
        assert line is not None
        while above and not above[-1].governs(line, following):
            above.pop()
        heading, said = above[-1].text if above else "", _within_line(line.text)
        is_listed = line.is_item or any(each.first.is_item for each in above[-3:])
        if following and line.introduces(following):
            above.append(_Heading(excerpt(f"{heading} {_lead(said)}".lstrip(), _LONGEST_HEADING), line, following))
            if line.has_colon or len(telling(said[-1])) < TERSE:
                said.pop()  # it says nothing without its items
            if not line.marker and not line.indent and above[:-1] and above[-2].first.is_item:
                heading = ""  # a remark between two items is not one of them
        found += [Sentence(f"{heading} {each}".lstrip(), place, is_listed) for each in said]
    return found


def _lead(said: list[str]) -> str:
    """What a line says about the list under it: its last sentence, and the one before if that says little."""
    lead = " ".join(said[-2:]) if len(telling(said[-1])) < TERSE else said[-1]
    return f"{lead}:" if lead[-1].isalnum() else lead


def _lines(text: str) -> list[_Line]:
    """Its lines that are not blank, with one that only continues the line before joined to it."""
    joined: list[list[str]] = [[""]]
    for line in text.expandtabs(4).splitlines():
        before = joined[-1][-1].rstrip()[-1:]
        if (before.isalnum() or before == ",") and line.lstrip()[:1].islower() and not _MARKER.match(line):
            joined[-1].append(line)
        else:
            joined.append([line])
    lines = []
    for before, line in pairwise(map(" ".join, joined)):
        mark = _MARKER.match(line)
        label = (mark and mark["label"]) or ""
        marker = (mark["title"] or ("1" if label else "-")) if mark else ""
        number = int(label) if label.isdigit() else " abcdefgh".index(label.lower())
        if words := line[mark.end() if mark else 0 :].strip():
            lines.append(_Line(words, len(line) - len(line.lstrip()), marker, number, not before.strip()))
    return lines


def _within_line(line: str) -> list[str]:
    said, start = [], 0
    for end in _END.finditer(line):
        span = max(start, end.start() - 5), end.end()
        goes_on = _SHORT_NAME.search(line, *span) and not line[end.end() : end.end() + 1].isupper()
        if not goes_on and not _ABBREVIATION.search(line, *span):
            said.append(line[start : end.end()])
            start = end.end()
    return [" ".join(sentence.split()) for sentence in (*said, line[start:]) if sentence.strip()]


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text[-20:]))


def is_prose(line: str) -> bool:
    """Whether `line` is mostly words, as a line of code or of a log is not."""
    return 5 * len(_NOT_WORDS.findall(line)) < len(line.strip()) and not line.startswith(("    ", "\t"))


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
