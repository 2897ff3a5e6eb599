"""The parts of a session's prompt, as far as Hermes' database holds them."""

import sqlite3
from collections.abc import Iterator

from . import content
from .database import Database, Session


def system_prompt(database: Database, session: Session) -> str:
    """The session's system prompt. Until it has one, that of a recent session on its platform; else empty."""
    columns = {row["name"] for row in database.connection.execute("PRAGMA table_info(sessions)")}
    sql = "system_prompt" if "system_prompt" in columns else "NULL"
    if "system_prompt_hash" in columns:  # newer hosts store each prompt once
        sql = f"coalesce((SELECT prompt FROM system_prompts WHERE hash = system_prompt_hash), {sql})"
    for where, value in (("id = ?", session.id), ("source = ? ORDER BY started_at DESC LIMIT 20", session.platform)):
        rows: Iterator[sqlite3.Row] = database.connection.execute(f"SELECT {sql} FROM sessions WHERE {where}", (value,))
        if found := next((row[0] for row in rows if row[0]), None):
            return str(found)
    return ""


def live_parts(database: Database, session_id: str) -> Iterator[tuple[str, str]]:
    """For each row in the prompt: what was said in it, and what it holds of tools' calls and results."""
    for row in database.rows([session_id]):
        if row["active"] != 0:
            text, calls = content.text_of(row["content"]), content.calls_of(row["tool_calls"])
            yield ("", text) if row["role"] == "tool" else (text, "".join(call.arguments for call in calls))
