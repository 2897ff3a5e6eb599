"""A session's rows as messages: each once, in order, without what the user undid. Not yet masked."""

import dataclasses
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Literal

from ..text.transcript import Message
from . import content
from .compaction import Layout, Row, State, lay_out
from .database import Database


def read(database: Database, lineage: Sequence[str], after: int = 0) -> Iterator[Message]:
    """The messages of `lineage` (see Database.lineage) whose row is later than `after`."""
    sessions = [session for session in map(database.session, lineage) if session]
    shared = any(session.shared for session in sessions)
    # Slack has no replies. Hermes puts a thread's first message, or its history, before each later one.
    threaded = any(session.platform == "slack" for session in sessions)
    layout = Layout()
    is_compacted = bool(database.compaction_mark(lineage[-1]))
    if is_compacted and (not after or _has_summary(database, lineage, after)):
        layout = lay_out(list(_outline(database, lineage)))
    names: dict[str, str] = {}  # tool call id -> tool, for results that do not name theirs
    for row in database.rows(lineage, after):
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
    fate = lay_out(list(_outline(database, lineage))).fate if database.compaction_mark(lineage[-1]) else {}
    rows = database.rows(lineage)
    return frozenset(row["id"] for row in rows if (fate.get(row["id"]) or _state(row, lineage)) == "hidden")


def live_texts(database: Database, session_id: str) -> Iterator[str]:
    """The text of each row in a session's prompt, with its tool calls, as the provider counted it."""
    for row in database.rows([session_id]):
        if row["active"] != 0:
            yield content.text_of(row["content"]) + "".join(c.arguments for c in content.calls_of(row["tool_calls"]))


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
