"""A session's rows as messages: each once, in order, without what the user undid. Not yet masked.

A compaction inserts the session's head again, then a summary, then its tail again. Nothing marks
the copies, only some keep their timestamp, and their text may have been pruned. So they are found
by position: the rows before a summary repeat how the last generation began, and the rows after it
repeat how it ended. A row that merely looks like a summary has no such neighbours.
"""

import dataclasses
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..base.bounded_dict import BoundedDict
from ..base.text import Message
from . import content
from .database import Database

# Hidden rows were undone by the user or, on newer hosts, replaced by a copy.
State = Literal["live", "compacted", "hidden"]

_LONGEST_HEAD = 64
_SAME_WRITE = 0.005  # seconds; one insert stamps its rows a microsecond apart
_LONGEST_UNDO = 200
_SLACK = 4  # rows that Hermes may have merged or dropped when it replayed the session


class Row(NamedTuple):
    id: int
    role: str
    key: int  # equal for a row and its copies; a merged summary has the key of the message in it
    timestamp: float
    state: State
    summary: Literal["", "alone", "merged"]
    rotated: bool  # the first row of a session that a compaction opened


@dataclass
class Layout:
    summaries: set[int] = field(default_factory=set)
    copies: set[int] = field(default_factory=set)
    fate: dict[int, State] = field(default_factory=dict)  # of an original: the state of its last copy


# Extraction reads a backlog in batches, and each would otherwise lay the whole session out again.
_layouts: BoundedDict[tuple[object, ...], Layout] = BoundedDict(8)


def read(
    database: Database, lineage: Sequence[str], after: int = 0, without: Collection[int] = ()
) -> Iterator[Message]:
    """The messages of `lineage` (see Database.lineage) whose row is later than `after`, and not in `without`."""
    sessions = [session for session in map(database.session, lineage) if session]
    shared = any(session.shared for session in sessions)
    # Slack has no replies. Hermes puts a thread's first message, or its history, before each later one.
    threaded = any(session.platform == "slack" for session in sessions)
    layout = Layout()
    is_compacted = bool(database.compaction_mark(lineage[-1]))
    if is_compacted and (not after or _has_summary(database, lineage, after)):
        layout = _layout_of(database, lineage)
    names: dict[str, str] = {}  # tool call id -> tool, for results that do not name theirs
    for row in database.rows(lineage, after, without):
        state = layout.fate.get(row["id"]) or _state(row, lineage)
        text = content.text_of(row["content"])
        # `/retry` on 0.19 deletes the rows by which a compaction is known, and leaves its summary.
        is_orphan = not is_compacted and state != "hidden" and row["role"] != "tool" and content.is_whole_summary(text)
        if (is_orphan or row["id"] in layout.summaries) and (parts := content.split_summary(text)):
            text, summary = parts
            yield Message(row["id"], row["session_id"], "summary", summary, row["timestamp"], dropped=state != "live")
            if not text and not row["tool_calls"]:
                continue
        if row["id"] in layout.copies or state == "hidden":
            continue
        calls = content.calls_of(row["tool_calls"])
        if calls:
            names = {call.id: call.name for call in calls}
        words = content.words_of(text, shared=shared) if row["role"] == "user" else content.Words(text)
        if text.strip() or calls or row["role"] == "tool":
            message = Message(
                id=row["id"],
                session_id=row["session_id"],
                role="system" if row["role"] == "user" and not words.text.strip() else row["role"],
                text=words.text or text,
                timestamp=row["timestamp"],
                speaker=words.speaker,
                context=words.context,
                tool_name=row["tool_name"] or names.get(row["tool_call_id"], ""),
                tool_calls=tuple(calls),
                dropped=state != "live",
                call_id=row["tool_call_id"] or "",
                quoted=words.quoted,
                in_thread=threaded and bool(words.context),
                skills=words.skills,
                overheard=bool(dict(row).get("observed")),
            )
            yield message
            if message.role == "tool":
                yield from _said_within(message)


def undone(database: Database, lineage: Sequence[str]) -> frozenset[int]:
    """The rows that the user took back with `/undo`."""
    fate = _layout_of(database, lineage).fate if database.compaction_mark(lineage[-1]) else {}
    rows = database.rows(lineage)
    return frozenset(row["id"] for row in rows if (fate.get(row["id"]) or _state(row, lineage)) == "hidden")


def _layout_of(database: Database, lineage: Sequence[str]) -> Layout:
    key = (database.path, *map(database.shape, lineage))
    layout = _layouts[key] = _layouts.get(key) or lay_out(list(_outline(database, lineage)))
    return layout


def lay_out(rows: Sequence[Row]) -> Layout:
    """Which rows are copies. `rows`: a session and those that compaction rotated it into, oldest first."""
    layout = Layout()
    source: dict[int, int] = {}  # a copy's position -> the position it was copied from
    start = 0
    edges = [at for at in range(1, len(rows)) if _is_edge(rows, at)]
    for at, row in enumerate(rows):
        if not row.summary or at in source or _is_in_a_later_head(rows, start, at):
            continue
        edge = max((e for e in edges if start < e <= at <= e + _LONGEST_HEAD), default=None)
        head = _head(rows, start, at, edge)
        end = at - len(head) if edge is None else edge
        tail = _tail(rows, start, end, at)
        if head or tail or edge is not None:
            source |= head | tail
            layout.summaries.add(row.id)
            start = end
            edges = [e for e in edges if e != edge]
    _match_without_summaries(rows, edges, source)
    for at in sorted(source):
        original = source[at] = source.get(source[at], source[at])
        layout.copies.add(rows[at].id)
        layout.fate[rows[original].id] = rows[at].state
    return layout


def _is_edge(rows: Sequence[Row], at: int) -> bool:
    """Whether a generation certainly begins here: a rotation, or the first live row after compacted ones."""
    if rows[at].rotated or rows[at].state != "live":
        return rows[at].rotated
    before = at - 1
    while before > 0 and rows[before].state == "hidden":
        before -= 1
    # Rows that were copied and then undone stand between the true edge and this one.
    undone_copies = any(rows[between].summary for between in range(before + 1, at))
    return rows[before].state == "compacted" and not undone_copies


def _same(copy: Row, original: Row) -> bool:
    if copy.role != original.role:
        return False
    # Platforms stamp users' messages in whole seconds, which two of them can share.
    return copy.key == original.key or (copy.timestamp == original.timestamp and copy.timestamp % 1 != 0)


def _head(rows: Sequence[Row], start: int, summary: int, edge: int | None) -> dict[int, int]:
    opening = range(start, min(summary, start + 4 * _LONGEST_HEAD))
    if edge is not None:
        earlier = [at for at in opening if at < edge]
        pairs = {}
        for at in range(edge, summary):
            match = next((o for o in earlier if _same(rows[at], rows[o])), None)
            if match is not None:
                pairs[at] = match
                earlier = [o for o in earlier if o > match]
        return pairs
    for length in range(min(_LONGEST_HEAD, (summary - start) // 2), 0, -1):
        copies = range(summary - length, summary)
        for originals in (list(opening), [at for at in opening if rows[at].state != "hidden"]):
            pairs = dict(zip(copies, originals, strict=False))
            if len(pairs) == length and all(_is_head_copy(rows, c, o, summary) for c, o in pairs.items()):
                return pairs
    return {}


def _is_head_copy(rows: Sequence[Row], copy: int, original: int, summary: int) -> bool:
    stamp, beside = rows[copy].timestamp, rows[summary]
    same_write = abs(stamp - beside.timestamp) < _SAME_WRITE or (
        beside.summary == "merged" and stamp > beside.timestamp
    )
    return original < copy and _same(rows[copy], rows[original]) and (stamp == rows[original].timestamp or same_write)


def _is_in_a_later_head(rows: Sequence[Row], start: int, at: int) -> bool:
    """An earlier summary can itself be copied, as part of the head."""
    later = range(at + 1, min(len(rows), at + 2 * _SLACK))
    return any(rows[other].summary and at in _head(rows, start, other, None) for other in later)


def _written_together(rows: Sequence[Row], start: int, end: int, summary: int) -> range:
    """The rows from the summary on that the compaction may have inserted."""
    earlier = max(rows[at].timestamp for at in range(start, end))
    now = max(rows[at].timestamp for at in range(end, summary + 1))
    stop = summary + 1
    while stop < len(rows) and not rows[stop].rotated:
        if now <= earlier:
            now = max(now, rows[stop].timestamp)
        if rows[stop].timestamp > max(now + _SAME_WRITE, earlier):
            break
        stop += 1
    return range(summary if rows[summary].summary == "merged" else summary + 1, stop)


def _tail(rows: Sequence[Row], start: int, end: int, summary: int) -> dict[int, int]:
    if end <= start:
        return {}
    block = _written_together(rows, start, end, summary)
    # The tail ends with the generation's last row. What follows that in the block is new.
    everything = range(end - 1, start - 1, -1)
    visible = [at for at in everything if rows[at].state != "hidden"]
    best: dict[int, int] = {}
    best_score = (0, 0)
    for originals in (visible, everything):  # hidden rows count only if they fit better than leaving them out
        for skipped in range(min(_SLACK, len(originals))):
            for anchor in (at for at in block if _same(rows[at], rows[originals[skipped]])):
                pairs, fit = _align(rows, range(anchor, block.start - 1, -1), originals[skipped:])
                if (fit, -skipped) > best_score:
                    best, best_score = pairs, (fit, -skipped)
    return best


def _align(rows: Sequence[Row], copies: range, originals: Sequence[int]) -> tuple[dict[int, int], int]:
    """Pair copies with originals, both newest first. Also returns a score for how well they fit."""
    pairs, fit, position = {}, 0, 0
    for copy in copies:
        ahead = list(_within_reach(rows, originals, position))
        same = [at for at in ahead if _same(rows[copy], rows[originals[at]])]
        stamped = [at for at in same if rows[copy].timestamp == rows[originals[at]].timestamp]
        # Failing that, the same message with altered text, such as an image stripped.
        altered = [at for at in ahead[:1] if rows[originals[at]].role == rows[copy].role]
        fit += 2 if stamped else 1 if same else -1
        if matches := stamped or same or altered:
            pairs[copy], position = originals[matches[0]], matches[0] + 1
    return pairs, fit


def _within_reach(rows: Sequence[Row], originals: Sequence[int], position: int) -> Iterator[int]:
    """The next few positions in `originals`, and past any undone turn that lies between."""
    visible = 0
    for at in range(position, min(len(originals), position + _LONGEST_UNDO)):
        yield at
        visible += rows[originals[at]].state != "hidden"
        if visible == _SLACK:
            return


def _match_without_summaries(rows: Sequence[Row], edges: Sequence[int], source: dict[int, int]) -> None:
    """Copies out of position, and those of context engines that leave no summary we know."""
    for edge in edges:
        earlier = {rows[at].key: at for at in range(edge) if rows[at].state != "hidden"}
        for at in range(edge, _written_together(rows, 0, edge, edge).stop):
            if rows[at].key in earlier:
                source.setdefault(at, earlier.pop(rows[at].key))
    stamped: dict[tuple[int, float], int] = {}
    for at, row in enumerate(rows):
        twin = stamped.get((row.key, row.timestamp))
        if twin is not None and row.timestamp % 1 != 0 and not row.summary:
            source.setdefault(at, twin)
        if row.state != "live":
            stamped[row.key, row.timestamp] = at


def _said_within(result: Message) -> Iterator[Message]:
    answer, steer = content.answers_in(result.tool_name, result.text), content.steering_in(result.text)
    if text := "\n".join(filter(None, (answer.text, steer))):
        yield dataclasses.replace(
            result,
            role="user",
            text=text,
            context=answer.context,
            quoted=answer.quoted,
            tool_name="",
            call_id="",
            steered=bool(steer),
        )


def _state(row: sqlite3.Row, lineage: Sequence[str]) -> State:
    if row["active"] != 0:
        return "live" if row["session_id"] == lineage[-1] else "compacted"
    return "compacted" if row["compacted"] else "hidden"


def _has_summary(database: Database, lineage: Sequence[str], after: int) -> bool:
    return any(content.split_summary(content.text_of(row["content"])) for row in database.rows(lineage, after))


def _outline(database: Database, lineage: Sequence[str]) -> Iterator[Row]:
    session_id = lineage[0]
    for row in database.rows(lineage):
        role, text = row["role"], content.text_of(row["content"]).strip()
        text = content.without_todos(text).strip() if role == "user" else text
        summary: Literal["", "alone", "merged"] = ""
        if role != "tool" and (parts := content.split_summary(text)):
            summary = "merged" if parts[0] or row["tool_calls"] else "alone"
            text = parts[0] if summary == "merged" else text
        # Compaction prunes tool output and arguments, but keeps the ids of the calls.
        ids = tuple(call.id for call in content.calls_of(row["tool_calls"]))
        key = hash((role, row["tool_call_id"] if role == "tool" else text, ids))
        yield Row(
            row["id"], role, key, row["timestamp"], _state(row, lineage), summary, row["session_id"] != session_id
        )
        session_id = row["session_id"]
