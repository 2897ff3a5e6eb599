"""Reads Hermes' state.db: read-only, through SQLite alone, and by the columns that it finds."""

import contextlib
import json
import sqlite3
import weakref
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ..base.errors import Refusal, at
from ..base.files import sqlite_uri
from . import content, imported, is_local_key, located
from .config import root_of

_REQUIRED = {
    "sessions": {"id", "source", "model", "model_config", "parent_session_id", "started_at", "end_reason", "title"},
    "messages": {
        "id",
        "session_id",
        "role",
        "content",
        "tool_calls",
        "tool_call_id",
        "timestamp",
        "active",
        "compacted",
    },
}
_AUTOMATIC_ENDS = {"idle", "daily", "suspended", "resume_pending_expired"}
_IDLE_GAP = 600
# A chat goes on after these: Hermes reopens its session, or has moved it to another.
_SURVIVED = "('agent_close', 'ws_orphan_reap', 'compression', 'session_switch')"
_ORIGIN = "CASE WHEN json_valid(origin_json) THEN CAST(json_extract(origin_json, '$.{}') AS TEXT) END"


class Fork(NamedTuple):
    """Where a session in one chat took up the chain of another, which may have gone on since."""

    origin: str
    last_row: int  # the last message that they share
    returns_to: str  # the session that its own chat was on before; empty in a side thread


@dataclass(frozen=True)
class Session:
    """A row of Hermes' `sessions` table."""

    id: str
    platform: str
    title: str
    model: str
    provider: str
    base_url: str
    model_config: dict[str, Any]
    parent: str | None
    end_reason: str
    expired: bool
    key: str  # the gateway's session key; empty in a terminal
    user_id: str
    chat_type: str
    workdir: str
    api_calls: int
    rewinds: int
    started_at: float = 0.0

    @property
    def handed_off_from(self) -> str | None:
        parent = self.model_config.get("_handoff_from")
        return parent if isinstance(parent, str) else None

    @property
    def fork(self) -> "Fork | None":
        match self.model_config.get("_forked_from"):
            case [str(origin), int(last_row), str(returns_to)]:
                return Fork(origin, last_row, returns_to)
        return None

    @property
    def branched_from(self) -> str | None:
        origin = self.model_config.get("_branched_from")  # `parent` is cleared when the origin is deleted
        return origin and (self.parent or str(origin))

    @property
    def ended_by_itself(self) -> bool:
        """Whether an automatic reset ended it, not `/new`."""
        return self.end_reason in _AUTOMATIC_ENDS or self.expired

    @property
    def is_in_group(self) -> bool:
        """Whether more than one person may have read along. Hermes calls Slack's group chats "dm" too."""
        return self.chat_type not in ("", "dm") or any(f":slack:dm:{kind}" in self.key for kind in "CG")

    @property
    def shared(self) -> bool:
        """Whether several people write in it, so that Hermes puts a name before each message."""
        return self.chat_type not in ("", "dm") and not (self.user_id and self.key.endswith(f":{self.user_id}"))


@dataclass(frozen=True)
class Activity:
    """How much has happened in a session."""

    live_rows: int = 0
    archived_rows: int = 0
    tool_calls: int = 0
    active_seconds: float = 0.0
    elapsed_seconds: float = 0.0


class Label(NamedTuple):
    """What a session is known by. Nothing in it is masked."""

    key: str = ""
    platform: str = ""
    user: str = ""  # empty in a terminal
    chat: str = ""  # the name of a group or channel
    title: str = ""
    is_ended: bool = False
    started_at: float = 0.0


@contextlib.contextmanager
def reading(path: Path, *, traceless: bool = False) -> Iterator["Database"]:
    """Open Hermes' database to read, or refuse by name. `traceless` leaves no side file behind."""
    if not path.is_file():
        raise Refusal.of("no_database", path=path)
    uri = sqlite_uri(path, traceless=traceless)
    with at(path, sqlite3.Error), contextlib.closing(sqlite3.connect(uri, uri=True, timeout=5)) as connection:
        connection.row_factory = sqlite3.Row
        connection.text_factory = lambda data: data.decode("utf-8", "replace")
        try:
            for table, required in _REQUIRED.items():
                found = {row["name"] for row in connection.execute(f"PRAGMA table_info({table})")}
                if absent := required - found:
                    raise Refusal.of("database_layout", path=path, column=f"{table}.{min(absent)}")
        except sqlite3.DatabaseError as error:
            if "locked" in str(error):
                raise
            raise Refusal.of("database_unreadable", path=path, detail=error) from error
        database = Database(path, connection, found)
        try:
            yield database
        finally:
            for cursor in list(database.unfinished):  # or SQLite keeps the file open until they are collected
                cursor.close()


def choose_journal_mode(connection: sqlite3.Connection, name: str) -> None:
    """Put a database of ours in WAL mode where Hermes would: not on every file system, nor against its setting."""
    # Without Hermes it keeps SQLite's default, which is safe everywhere. Another process may be choosing too.
    with contextlib.suppress(ImportError, sqlite3.OperationalError):
        support = imported("sqlite_support" if located("persistence_assembly") else "hermes_state")
        support.apply_wal_with_fallback(connection, db_label=name)


class Database:
    """Queries on Hermes' sessions and messages."""

    def __init__(self, path: Path, connection: sqlite3.Connection, message_columns: set[str]) -> None:
        self.path, self.connection, self._message_columns = path, connection, message_columns
        self.unfinished: weakref.WeakSet[sqlite3.Cursor] = weakref.WeakSet()

    def _value(self, sql: str, *arguments: object) -> Any:
        row = self.connection.execute(sql, arguments).fetchone()
        return row[0] if row else None

    def session(self, session_id: str) -> Session | None:
        found = self.connection.execute("SELECT * FROM sessions WHERE id = ?", (session_id,)).fetchone()
        if found is None:
            return None
        row = {name: value for name, value in dict(found).items() if value is not None}
        return Session(
            id=session_id,
            platform=row.get("source", ""),
            title=row.get("title", ""),
            model=row.get("model", ""),
            provider=row.get("billing_provider", ""),
            base_url=row.get("billing_base_url", ""),
            model_config=_object(row.get("model_config")),
            parent=row.get("parent_session_id"),
            end_reason=row.get("end_reason", ""),
            expired=bool(row.get("expiry_finalized")),
            key="" if is_local_key(row.get("session_key", "")) else row.get("session_key", ""),
            user_id=row.get("user_id", ""),
            chat_type=row.get("chat_type", ""),
            workdir=row.get("cwd", ""),
            api_calls=row.get("api_call_count", 0),
            rewinds=row.get("rewind_count", 0),
            started_at=row["started_at"],
        )

    def require(self, session_id: str) -> Session:
        session = self.session(session_id)
        if session is None:
            raise Refusal.of("no_such_session", session=repr(session_id))
        return session

    def lineage(self, session_id: str) -> list[str]:
        """The sessions that compaction rotated into this one, oldest first, and this one."""
        lineage = [session_id]
        while (parent := self._compacted_parent(lineage[0])) and parent not in lineage:
            lineage.insert(0, parent)
        return lineage

    def _compacted_parent(self, session_id: str) -> str | None:
        # Subagents, branches and (on newer hosts) `/new` set a parent too.
        session = self.session(session_id)
        parent = self.session(session.parent) if session and session.parent else None
        if not session or not parent or parent.end_reason != "compression" or session.platform == "subagent":
            return None
        return None if {"_delegate_from", "_branched_from"} & session.model_config.keys() else parent.id

    def newest_in_lineage(self, session_id: str) -> str:
        sql = "SELECT id FROM sessions WHERE parent_session_id = ? ORDER BY started_at DESC"
        seen = set()
        while session_id not in seen:
            seen.add(session_id)
            children = self.connection.execute(sql, (session_id,)).fetchall()
            session_id = next((row["id"] for row in children if self._compacted_parent(row["id"])), session_id)
        return session_id

    def branches_of(self, session_id: str) -> list[str]:
        """The sessions that `/branch` copied from this one."""
        sql = "SELECT id FROM sessions WHERE parent_session_id = ? AND instr(model_config, '_branched_from')"
        return [row["id"] for row in self.connection.execute(sql, (session_id,))]

    def rewinds(self, lineage: Sequence[str]) -> int:
        return sum(session.rewinds for session in map(self.session, lineage) if session)

    def compaction_mark(self, session_id: str) -> str:
        """A value that changes with each compaction. Empty if there has been none."""
        row = self._value(self._last_compacted("id", "?"), session_id)
        return f"{session_id}:{row or 0}" if row or self._compacted_parent(session_id) else ""

    def compaction_marks(self) -> dict[str, str]:
        """The `compaction_mark` of each session that was compacted in place."""
        sql = f"SELECT id, ({self._last_compacted('id', 's.id')}) AS row FROM sessions s WHERE row"
        return {session_id: f"{session_id}:{row}" for session_id, row in self.connection.execute(sql)}

    def compacted_at(self, session_id: str) -> float:
        """When the session was last compacted: the time of the first row that is newer than all it replaced."""
        newest = self._value(self._last_compacted("timestamp", "?"), session_id)
        sql = "SELECT min(timestamp) FROM messages WHERE session_id = ? AND active = 1 AND timestamp > ?"
        return float(self._value(sql, session_id, newest) or newest or self.require(session_id).started_at)

    def _last_compacted(self, column: str, session: str) -> str:
        kind = "display_kind" if "display_kind" in self._message_columns else "NULL"
        return (
            f"SELECT {column} FROM messages WHERE session_id = {session} AND active = 0 AND compacted = 1"
            f" AND {kind} IS NOT 'content_refused'"  # newer hosts put a refused message away as if it were compacted
            " ORDER BY timestamp DESC LIMIT 1"
        )

    def row_span(self, session_id: str, *, live: bool = False) -> tuple[int, int]:
        """The first and last row id; zeros for an empty session."""
        sql = "SELECT min(id), max(id) FROM messages WHERE session_id = ?" + (" AND active = 1" if live else "")
        first, last = self.connection.execute(sql, (session_id,)).fetchone()
        return first or 0, last or 0

    def once_held(self, row_id: int, at: float) -> bool:
        """Whether this database had given out `row_id` by the time `at`. One that was started afresh since had not."""
        sql = "SELECT timestamp FROM messages WHERE id <= ? AND role != ? ORDER BY id DESC LIMIT 1"
        written = self._value(sql, row_id, "user") or self._value(sql, row_id, "")  # a user's has the platform's clock
        given = self._value("SELECT seq FROM sqlite_sequence WHERE name = 'messages'") or 0
        return given >= row_id and (written or 0) <= at

    def absent(self, session_ids: Collection[str]) -> set[str]:
        """Those of these sessions that it does not have."""
        sql = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT id FROM sessions)"
        return {row[0] for row in self.connection.execute(sql, (json.dumps([*session_ids]),))}

    def holds(self, row_id: int, *, standing: bool) -> bool:
        """Whether the row is there. If `standing`, nothing but a compaction may have hidden it."""
        return bool(self._value("SELECT active OR compacted OR NOT ? FROM messages WHERE id = ?", standing, row_id))

    def last_asked(self, session_id: str, count: int) -> list[str]:
        """How the prompt's last `count` rows in the user's role begin, the latest first."""
        sql = "SELECT substr(content, 1, 100) FROM messages WHERE session_id = ? AND role = 'user' AND active = 1"
        return [row[0] or "" for row in self.connection.execute(f"{sql} ORDER BY id DESC LIMIT ?", (session_id, count))]

    def last_row(self) -> int:
        """The latest row id of any session."""
        return int(self._value("SELECT max(id) FROM messages") or 0)

    def rows_after(self, session_id: str, row_id: int) -> int:
        return int(self._value("SELECT count(*) FROM messages WHERE session_id = ? AND id > ?", session_id, row_id))

    def live_tokens(self, session_id: str) -> int:
        """The live transcript's size by the rule of `transcript.tokens`. Images are not counted."""
        characters, size = self.connection.execute(
            "SELECT total(length(text)), total(length(CAST(text AS BLOB))) FROM"
            " (SELECT coalesce(content, '') || coalesce(tool_calls, '') AS text FROM messages"
            "  WHERE session_id = ? AND active = 1 AND role != 'session_meta') WHERE length(text) > 0",
            (session_id,),
        ).fetchone()
        return int(characters + (size - characters) * 1.5) // 4

    def activity(self, session_id: str) -> Activity:
        rows = self.connection.execute(
            "SELECT timestamp, active, role = 'tool' FROM messages WHERE session_id = ? AND role != 'session_meta'"
            " AND (active = 1 OR compacted = 1) ORDER BY timestamp",
            (session_id,),
        ).fetchall()
        if not rows:
            return Activity()
        gaps = (later[0] - earlier[0] for earlier, later in zip(rows, rows[1:], strict=False))
        live = sum(row[1] for row in rows)
        calls = sum(1 for row in rows if row[1] and row[2])
        return Activity(
            live, len(rows) - live, calls, sum(gap for gap in gaps if gap < _IDLE_GAP), rows[-1][0] - rows[0][0]
        )

    def session_titled(self, title: str) -> Session | None:
        return self.session(self._value("SELECT id FROM sessions WHERE title = ?", title) or "")

    def routed_session(self, key: str) -> str | None:
        """The session that a restarted gateway would give this conversation, where the database says."""
        try:
            entry = self._value(
                "SELECT entry_json FROM gateway_routing WHERE session_key = ? ORDER BY updated_at DESC", key
            )
        except sqlite3.OperationalError:  # no such table
            return None
        return _object(entry).get("session_id")

    def undelivered_results(self, session_id: str) -> int:
        """Finished delegations whose results have not reached the session yet."""
        sql = "SELECT count(*) FROM async_delegations WHERE parent_session_id = ? AND delivery_state = 'pending'"
        try:
            return int(self._value(sql, session_id))
        except sqlite3.OperationalError:  # no such table
            return 0

    def queued_turns(self, session_id: str) -> int:
        """The messages in Hermes' durable queue that it has not answered yet, and would drop if the chat moved."""
        sql = (
            "SELECT count(*) FROM session_admissions WHERE status IN ('queued', 'started')"
            " AND target_session_id IN (SELECT value FROM json_each(?))"
        )
        try:
            return int(self._value(sql, json.dumps(self.lineage(session_id))))
        except sqlite3.OperationalError:  # no such table
            return 0

    def sessions_of(self, key: str) -> list[str]:
        return [row["id"] for row in self.connection.execute("SELECT id FROM sessions WHERE session_key = ?", (key,))]

    def labels(self, session_ids: Collection[str]) -> dict[str, Label]:
        """The labels of those of the sessions that exist."""
        rows = self.connection.execute(
            f"SELECT id, session_key, source, coalesce(nullif({_ORIGIN.format('user_name')}, ''), user_id),"
            f" CASE WHEN chat_type != 'dm' THEN coalesce({_ORIGIN.format('chat_name')}, chat_id) END, title,"
            " end_reason, started_at FROM sessions WHERE id IN (SELECT value FROM json_each(?))",
            (json.dumps([*session_ids]),),
        )
        return {
            session_id: Label(key or "", platform, user or "", chat or "", title or "", bool(end), started_at)
            for session_id, key, platform, user, chat, title, end, started_at in rows
        }

    def continuing_sessions(self) -> tuple[set[str], set[str]]:
        """The sessions whose conversation has not been closed, reset or deleted, and those of them that it has left."""
        ids, left = self.connection.execute(
            "SELECT json_group_array(id), json_group_array(id) FILTER (WHERE end_reason IN"
            " ('compression', 'session_switch')) FROM sessions WHERE expiry_finalized IS NOT 1"
            f" AND (end_reason IS NULL OR (session_key != '' AND end_reason IN {_SURVIVED}))"
        ).fetchone()
        return set(json.loads(ids)), set(json.loads(left))

    def recent_sessions(self, home: Path, limit: int) -> dict[str, float]:
        """The sessions of `home`'s people that have messages, with the time of the last one, the latest first."""
        if self.path.parent != home:  # 0.19 keeps multiplexed profiles in the root's, each under its own name
            own = "instr(session_key, 'agent:' || :profile || ':') = 1"
        elif root_of(home) == home:
            own = "(coalesce(session_key, '') NOT GLOB 'agent:*:*' OR session_key GLOB 'agent:main:*')"
        else:
            own = "true"
        rows = self.connection.execute(
            "SELECT id, (SELECT max(timestamp) FROM messages WHERE session_id = s.id) AS used FROM sessions s"
            f" WHERE source NOT IN ('cron', 'subagent', 'tool') AND end_reason IS NOT 'compression' AND {own}"
            " AND used IS NOT NULL ORDER BY used DESC LIMIT :limit",
            {"profile": home.name, "limit": limit},
        )
        return {row["id"]: row["used"] for row in rows}

    def sizes(self, session_ids: Sequence[str]) -> Iterator[tuple[str, int, int]]:
        """Each row's session, id and bytes, newest first."""
        sql = (
            "SELECT session_id, id, ifnull(length(CAST(content AS BLOB)), 0) + ifnull(length(tool_calls), 0)"
            " FROM messages WHERE session_id = ? ORDER BY id DESC"
        )
        for session_id in reversed(session_ids):
            yield from self.connection.execute(sql, (session_id,)).fetchall()

    def backlog(self, session_ids: Sequence[str], after: int = 0) -> int:
        """The characters to read after row `after`, with 200 for each row itself. It counts 10,000 rows at most."""
        sql = (
            "SELECT total(size) FROM (SELECT 200 + ifnull(length(content), 0) + ifnull(length(tool_calls), 0) AS size"
            " FROM messages WHERE session_id IN (SELECT value FROM json_each(?)) AND id > ? LIMIT 10000)"
        )
        return int(self._value(sql, json.dumps(session_ids), after))

    def shape(self, session_id: str) -> tuple[object, ...]:
        """Differs once a row of the session is added, deleted, hidden or compacted."""
        sql = "SELECT max(id), count(*), total(id * active), total(compacted), total(timestamp) FROM messages"
        return session_id, *self.connection.execute(f"{sql} WHERE session_id = ?", (session_id,)).fetchone()

    def last_request(self, session_id: str) -> int:
        """The session's last row in the user's role; 0 if it has none."""
        return self._value("SELECT max(id) FROM messages WHERE session_id = ? AND role = 'user'", session_id) or 0

    def schema_version(self) -> int:
        return int(self._value("SELECT max(version) FROM schema_version") or 0)

    def talk(self, session_id: str) -> list[tuple[int, str]]:
        """The id and role of each row in the prompt that is only words, in order."""
        rows = self.connection.execute(
            "SELECT id, role, CAST(substr(content, 1, 80) AS TEXT) FROM messages WHERE session_id = ? AND active = 1"
            " AND role IN ('user', 'assistant') AND tool_calls IS NULL",
            (session_id,),
        )
        return sorted((row, role) for row, role, opening in rows if content.is_bare(opening or ""))

    def rows(self, session_ids: Sequence[str], after: int = 0, without: Collection[int] = ()) -> Iterator[sqlite3.Row]:
        """The sessions' messages after row `after`, in order."""
        observed = "observed" if "observed" in self._message_columns else "0 AS observed"
        for session_id in session_ids:
            # Ids first: sorting whole rows would hold a large session in SQLite's memory.
            cursor = self.connection.execute(
                "SELECT id, session_id, role, content, tool_call_id, tool_calls, tool_name, timestamp, active,"
                f" compacted, {observed} FROM messages"
                " WHERE id IN (SELECT id FROM messages WHERE session_id = ? AND id > ?"
                " AND id NOT IN (SELECT value FROM json_each(?)))"
                " AND role IN ('user', 'assistant', 'tool') ORDER BY id",
                (session_id, after, json.dumps([*without])),
            )
            self.unfinished.add(cursor)
            # Not from the cursor itself: a dropped generator would close it, which fails once the connection is closed.
            yield from iter(cursor.fetchone, None)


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


def _object(text: str | None) -> dict[str, Any]:
    try:
        value = json.loads(text or "{}")
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
