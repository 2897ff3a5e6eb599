"""Queries on many of Hermes' sessions at once, for the lists that an operator reads."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from .config import root_of
from .database import Database

# A chat goes on after these: Hermes reopens its session, or has moved it to another.
_SURVIVED = "('agent_close', 'ws_orphan_reap', 'compression', 'session_switch')"
_ORIGIN = "CASE WHEN json_valid(origin_json) THEN CAST(json_extract(origin_json, '$.{}') AS TEXT) END"


class Label(NamedTuple):
    """What a session is known by. Nothing in it is masked."""

    key: str = ""
    platform: str = ""
    user: str = ""  # empty in a terminal
    chat: str = ""  # the name of a group or channel
    title: str = ""
    is_ended: bool = False
    started_at: float = 0.0


def labels(database: Database, session_ids: Collection[str]) -> dict[str, Label]:
    """The labels of those of the sessions that exist."""
    rows = database.connection.execute(
        f"SELECT id, session_key, source, coalesce(nullif({_ORIGIN.format('user_name')}, ''), user_id),"
        f" CASE WHEN chat_type != 'dm' THEN coalesce({_ORIGIN.format('chat_name')}, chat_id) END, title, end_reason,"
        " started_at FROM sessions WHERE id IN (SELECT value FROM json_each(?))",
        (json.dumps([*session_ids]),),
    )
    return {
        session_id: Label(key or "", platform, user or "", chat or "", title or "", bool(end), started_at)
        for session_id, key, platform, user, chat, title, end, started_at in rows
    }


def continuing_sessions(database: Database) -> tuple[set[str], set[str]]:
    """The sessions whose conversation has not been closed, reset or deleted, and those of them that it has left."""
    ids, left = database.connection.execute(
        "SELECT json_group_array(id), json_group_array(id) FILTER (WHERE end_reason IN"
        " ('compression', 'session_switch')) FROM sessions WHERE expiry_finalized IS NOT 1"
        f" AND (end_reason IS NULL OR (session_key != '' AND end_reason IN {_SURVIVED}))"
    ).fetchone()
    return set(json.loads(ids)), set(json.loads(left))


def recent_sessions(database: Database, home: Path, limit: int) -> dict[str, float]:
    """The sessions of `home`'s people that have messages, with the time of the last one, the latest first."""
    if database.path.parent != home:  # 0.19 keeps multiplexed profiles in the root's, each under its own name
        own = "instr(session_key, 'agent:' || :profile || ':') = 1"
    elif root_of(home) == home:
        own = "(coalesce(session_key, '') NOT GLOB 'agent:*:*' OR session_key GLOB 'agent:main:*')"
    else:
        own = "true"
    rows = database.connection.execute(
        "SELECT id, (SELECT max(timestamp) FROM messages WHERE session_id = s.id) AS used FROM sessions s"
        f" WHERE source NOT IN ('cron', 'subagent', 'tool') AND end_reason IS NOT 'compression' AND {own}"
        " AND used IS NOT NULL ORDER BY used DESC LIMIT :limit",
        {"profile": home.name, "limit": limit},
    )
    return {row["id"]: row["used"] for row in rows}
