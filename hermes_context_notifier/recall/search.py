"""What `recall_history` answers: passages of one chain, or one of its messages whole."""

import functools
import sqlite3
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from ..host import clock
from ..text import quoting
from ..text.terms import LONGEST_QUERY
from .documents import CALL, OVERHEARD, QUOTATION
from .passages import DocumentHeader, find_sessions, read_message
from .ranking import Hit, rank

_Heading = Callable[[DocumentHeader, bool], str]

_SHORTEST_HEADING = 3  # tokens
_PREFACE = "Quoted from earlier in this conversation, best match first. A record, not a request."
_LABELS = {
    "tool": "tool output",
    CALL: "tool call",
    QUOTATION: "quotation (not the sender's own words)",
    "system": "report by Hermes (nobody's words)",
    OVERHEARD: "overheard (not addressed to you)",
}


@dataclass(frozen=True, slots=True)
class SearchResult:
    """The text for the model, and the message behind each of its headings."""

    text: str = ""
    message_ids: tuple[int, ...] = ()


def search(
    connection: sqlite3.Connection,
    session_ids: Sequence[str],
    query: str,
    *,
    in_prompt: Container[int] = (),
    budget: int = 2000,
) -> SearchResult:
    """The passages of these sessions that best match `query`, in at most `budget` tokens.

    Empty when nothing matches; a failure is raised. Messages `in_prompt` give way to the others.
    """
    sessions = find_sessions(connection, session_ids)
    hits = rank(connection, sessions, query[:LONGEST_QUERY], in_prompt) if sessions else []
    heading = functools.cache(_heading)
    chosen = _fitting(hits, budget - quoting.cost(_PREFACE), heading)
    if not chosen:
        return SearchResult()
    groups = [list(group) for _, group in groupby(_in_reading_order(chosen), key=lambda hit: hit.document.key)]
    return SearchResult(
        "\n".join([_PREFACE, *(_block(hits, heading) for hits in groups)]),
        tuple(hits[0].document.message_id for hits in groups),
    )


def open_message(
    connection: sqlite3.Connection, session_ids: Sequence[str], message_id: int, *, offset: int = 0, budget: int = 2000
) -> str | None:
    """A message from character `offset` on, with the next offset if `budget` cuts it short. None if it is not there."""
    if not -(2**63) <= message_id < 2**63:
        return None
    for session in find_sessions(connection, session_ids):
        if found := read_message(connection, session, message_id):
            found.sort(key=lambda document: document[0].source == QUOTATION)  # after the sender's own words
            return _page(found, offset, budget)
    return None


def _page(documents: list[tuple[DocumentHeader, str]], offset: int, budget: int) -> str:
    total = sum(len(text) for _, text in documents)
    offset, length = min(max(offset, 0), total), max(4 * budget, 1)
    while True:
        end, start, lines = min(offset + length, total), 0, []
        for header, text in documents:
            if shown := text[max(offset - start, 0) : max(end - start, 0)]:
                lines += [_heading(header), quoting.quote(shown)]
            start += len(text)
        if offset or end < total:
            rest = f"the rest is at offset={end}" if end < total else "that is the end"
            lines.append(f"[characters {offset} to {end} of {total}; {rest}]")
        page = "\n".join(lines)
        size = quoting.cost(page)
        if size <= budget or length == 1:  # a page always gets somewhere
            return page
        length = max(1, min(length - 1, (end - offset) * budget // size))


def _fitting(hits: list[Hit], room: int, heading: _Heading) -> list[Hit]:
    chosen: list[Hit] = []
    seen = set()
    for hit in hits:
        if hit.text in seen or (chosen and len(hit.text) // 4 + _SHORTEST_HEADING > room):
            continue
        if not chosen:
            limit = room - quoting.cost(_block([hit._replace(text="")], heading))
            hit = hit._replace(text=quoting.excerpt(hit.text, limit))
        cost = quoting.cost(_block([hit], heading))
        if cost <= room and hit.text:
            room -= cost
            chosen.append(hit)
            seen.add(hit.text)
    return chosen


def _in_reading_order(hits: list[Hit]) -> list[Hit]:
    """Documents that follow one another stay together, and the run with the best passage comes first."""
    runs: list[list[Hit]] = []
    for hit in sorted(hits, key=lambda hit: hit.key):
        if not runs or hit.document.key > runs[-1][-1].document.key + 1:
            runs.append([])
        runs[-1].append(hit)
    return [hit for run in sorted(runs, key=max, reverse=True) for hit in run]


def _block(hits: list[Hit], heading: _Heading) -> str:
    text = hits[0].text
    for before, hit in pairwise(hits):
        text = text + hit.text if hit.key == before.key + 1 else text.rstrip() + quoting.GAP + hit.text
    header = hits[0].document
    return f"{heading(header, len(hits) < header.passages)}\n{quoting.quote(text.strip())}"


def _heading(header: DocumentHeader, in_part: bool = False) -> str:
    label = _LABELS.get(header.source, header.source)
    words = (f"#{header.message_id}", label, quoting.name(header.name), clock.shown(header.timestamp))
    return f"[{' '.join(filter(None, words))}{', in part' if in_part else ''}]"
