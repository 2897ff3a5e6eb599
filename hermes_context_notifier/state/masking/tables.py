"""Finds the cells under a heading that names a secret, in CSV and in Markdown's and databases' tables."""

import re
from collections.abc import Iterator

from . import names
from .names import Kind
from .shapes import Span
from .values import Look, has_every_kind, look

_ENDINGS = ("assword", "ASSWORD", "ecret", "key", "Key", "oken", "PIN")
_HEADING_END = re.compile(rf"""(?:{"|".join(_ENDINGS)})(?=["*]{{0,2}} *(?:[,;|\t]|\r?\n))""")
_HEADING = re.compile(r"(?:[\w()/#-]++ ?){0,4}")
_CODE = re.compile(r"^\s[^|]*$|[,;]\s*$|[,;] (?![A-Z])|\([^)]*$|^[^(]*\)")  # arguments, or a list's items
_ROW = re.compile(r'(?:[^\n]{0,300}"(?:content|output)": ?")?(?: *\d+\|(?! ))?(?P<cells>[^\n]{0,2000}+)')
_CELLS = {mark: re.compile(rf' *+(?:"([^"]*+)"(?=[{mark}\r]|$)|([^{mark}"\r]*+))[{mark}]?') for mark in "|\t,;"}
_LEAST = {Kind.PASSWORD: Look.MIXED, Kind.CODE: Look.PHRASE, Kind.TOKEN: Look.UUID}


def find(text: str) -> Iterator[Span]:
    """Yield the span of each such cell that looks like a secret."""
    done = 0
    if not any(map(text.__contains__, _ENDINGS)):  # ten times quicker than the pattern
        return
    while found := _HEADING_END.search(text, done):
        before = max(done, found.start() - 300)
        row = _ROW.match(text, max(before, text.rfind("\n", before, found.start()) + 1))
        assert row
        done = max(row.end(), found.end())
        if not text.startswith("\n", done) or not (
            cell := next((cell for mark, cell in _CELLS.items() if mark in row["cells"]), None)
        ):
            continue
        headings = [(each[1] or each[2] or "").strip(" *") for each in cell.finditer(row["cells"])]
        if not all(map(_HEADING.fullmatch, headings)) or _CODE.search(row["cells"]):
            continue
        least = {
            at: _LEAST.get(kind, Look.RANDOM)
            for at, heading in enumerate(headings)
            for kind, _, end in names.find(heading)
            if end == len(heading) and kind is not Kind.FIELD
        }
        while least and text.startswith("\n", done) and (row := _ROW.match(text, done + 1)):
            cells = list(cell.finditer(text, *row.span("cells")))
            if len(cells) < len(headings) and row["cells"].strip("-+=|: "):
                break
            done = row.end()
            for at in least.keys() & range(len(cells)):
                group = cells[at].lastindex or 0
                value = cells[at][group].strip(" `")
                if look(value, literal=False) >= least[at] or has_every_kind(value):
                    start = text.index(value, cells[at].start(group))
                    yield start, start + len(value)
