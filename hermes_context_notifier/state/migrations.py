"""The database's schema versions, in order. A released migration is never changed: add the next one.

A migration calls no other code of ours, since what it does would then change with each release.
"""

import sqlite3
from collections.abc import Callable, Sequence

_FIRST = (
    "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE conversations (
        key TEXT PRIMARY KEY, platform TEXT, session_id TEXT, mode TEXT, auto INTEGER, cycle TEXT,
        compaction TEXT, effort TEXT, last_move TEXT, updated_at REAL
    ) WITHOUT ROWID""",
    "CREATE INDEX conversations_with_effort ON conversations (key) WHERE effort IS NOT NULL",
    """CREATE TABLE sessions (
        id TEXT PRIMARY KEY, conversation TEXT, previous TEXT, began TEXT, carried TEXT,
        used INTEGER, used_at TEXT, overhead INTEGER, "window" INTEGER, wall INTEGER, compacts INTEGER,
        model TEXT, effort TEXT, no_auto INTEGER, summary TEXT, summary_told TEXT, topic_changed_at REAL,
        extracted_to INTEGER, extraction_calls INTEGER, extraction_tokens INTEGER, extraction_failures INTEGER,
        retry_at REAL, indexed_to INTEGER, indexed_stamp TEXT, updated_at REAL
    )""",
    "CREATE INDEX sessions_by_conversation ON sessions (conversation)",
    """CREATE TABLE journal (
        id INTEGER PRIMARY KEY AUTOINCREMENT, conversation TEXT NOT NULL, parent TEXT NOT NULL, child TEXT NOT NULL,
        step TEXT NOT NULL, details TEXT NOT NULL
    )""",
    """CREATE TABLE decisions (
        id INTEGER PRIMARY KEY, chain TEXT NOT NULL, number INTEGER NOT NULL, session_id TEXT NOT NULL,
        message_id INTEGER NOT NULL, category TEXT NOT NULL, sentence TEXT NOT NULL, detail TEXT NOT NULL,
        who TEXT NOT NULL, quote TEXT NOT NULL, confirmed INTEGER NOT NULL, replaces INTEGER,
        forgotten INTEGER NOT NULL, made_at REAL NOT NULL, UNIQUE (chain, number)
    )""",
    "CREATE INDEX decisions_by_session ON decisions (session_id)",
    "CREATE TABLE extracted (session_id TEXT, digest BLOB, PRIMARY KEY (session_id, digest)) WITHOUT ROWID",
    "CREATE TABLE recall_sessions (number INTEGER PRIMARY KEY, session_id TEXT NOT NULL UNIQUE,"
    " salt BLOB NOT NULL, turns INTEGER NOT NULL, passages INTEGER NOT NULL)",
    "CREATE TABLE recall_turns (key INTEGER PRIMARY KEY, session INTEGER NOT NULL, message_id INTEGER NOT NULL,"
    " role TEXT NOT NULL, name TEXT NOT NULL, timestamp REAL NOT NULL, passages INTEGER NOT NULL,"
    " UNIQUE (session, message_id))",
    "CREATE TABLE recall_passages (key INTEGER PRIMARY KEY, text TEXT NOT NULL)",
    "CREATE VIRTUAL TABLE recall_index USING fts5(terms, content='', detail=none, columnsize=0, tokenize=ascii)",
    "CREATE VIRTUAL TABLE recall_terms USING fts5vocab(recall_index, instance)",
)


# Each feature's columns move out of `sessions` and `conversations`, into a table of its own.
_BY_FEATURE = (
    """CREATE TABLE usage_readings (
        session_id TEXT PRIMARY KEY, used INTEGER, used_at TEXT, overhead INTEGER, "window" INTEGER, wall INTEGER,
        compacts INTEGER, model TEXT, effort TEXT
    )""",
    'INSERT INTO usage_readings SELECT id, used, used_at, overhead, "window", wall, compacts, model, effort'
    " FROM sessions ORDER BY rowid",
    """CREATE TABLE ledger_progress (
        session_id TEXT PRIMARY KEY, summary TEXT, summary_told TEXT, topic_changed_at REAL, extracted_to INTEGER,
        calls INTEGER, tokens INTEGER, failures INTEGER, retry_at REAL
    )""",
    "INSERT INTO ledger_progress SELECT id, summary, summary_told, topic_changed_at, extracted_to, extraction_calls,"
    " extraction_tokens, extraction_failures, retry_at FROM sessions",
    "CREATE TABLE recall_progress (session_id TEXT PRIMARY KEY, indexed_to INTEGER, stamp TEXT, carried TEXT)",
    "INSERT INTO recall_progress SELECT id, indexed_to, indexed_stamp, carried FROM sessions",
    "CREATE TABLE notice_state (key TEXT PRIMARY KEY, mode TEXT, auto INTEGER, cycle TEXT, compaction TEXT)",
    "INSERT INTO notice_state SELECT key, mode, auto, cycle, compaction FROM conversations",
    "CREATE TABLE auto_handoff (session_id TEXT PRIMARY KEY, ruled_out INTEGER)",
    "INSERT INTO auto_handoff SELECT id, no_auto FROM sessions WHERE no_auto",
    "CREATE TABLE kept_efforts (key TEXT PRIMARY KEY, effort TEXT)",
    "INSERT INTO kept_efforts SELECT key, effort FROM conversations WHERE effort IS NOT NULL",
    "CREATE TABLE seen_commands (conversation TEXT, message_id TEXT, verb TEXT)",
    "INSERT INTO seen_commands SELECT conversations.key, last_move, value FROM conversations,"
    """ json_each('["handoff", "undo"]') WHERE last_move != '' """,
    "CREATE TABLE moved_todos (session_id TEXT PRIMARY KEY, todos TEXT, after_row INTEGER)",
    """CREATE TABLE held_messages (
        id TEXT PRIMARY KEY, conversation TEXT, run TEXT, address TEXT, text TEXT, quoted_text TEXT,
        can_redeliver INTEGER, held_at REAL
    )""",
    "ALTER TABLE sessions RENAME TO old_sessions",
    "DROP INDEX sessions_by_conversation",
    "CREATE TABLE sessions (id TEXT PRIMARY KEY, conversation TEXT, previous TEXT, began TEXT, updated_at REAL)",
    "INSERT INTO sessions SELECT id, conversation, previous, began, updated_at FROM old_sessions ORDER BY rowid",
    "DROP TABLE old_sessions",
    "CREATE INDEX sessions_by_conversation ON sessions (conversation)",
    "ALTER TABLE conversations RENAME TO old_conversations",
    "CREATE TABLE conversations (key TEXT PRIMARY KEY, platform TEXT, session_id TEXT, updated_at REAL) WITHOUT ROWID",
    "INSERT INTO conversations SELECT key, platform, session_id, updated_at FROM old_conversations",
    "DROP TABLE old_conversations",
)


# The ledger keeps a summary for each batch, and can find a decision's message when its row id changes.
_SUMMARIES = (
    """CREATE TABLE ledger_summaries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL, message_id INTEGER NOT NULL,
        made_at REAL NOT NULL, text TEXT NOT NULL, source BLOB
    )""",
    "CREATE INDEX ledger_summaries_by_session ON ledger_summaries (session_id)",
    "INSERT INTO ledger_summaries (session_id, message_id, made_at, text)"
    " SELECT session_id, extracted_to, 0, summary FROM ledger_progress WHERE summary != '' OR extracted_to",
    "ALTER TABLE ledger_progress DROP COLUMN summary",
    "ALTER TABLE ledger_progress ADD COLUMN skipped INTEGER DEFAULT 0",
    "ALTER TABLE ledger_progress ADD COLUMN waiting INTEGER DEFAULT 0",
    "ALTER TABLE ledger_progress ADD COLUMN claim TEXT DEFAULT ''",
    "ALTER TABLE ledger_progress ADD COLUMN step INTEGER DEFAULT 0",
    "ALTER TABLE ledger_progress ADD COLUMN due_to INTEGER DEFAULT 0",
    "ALTER TABLE ledger_progress ADD COLUMN endpoint TEXT DEFAULT ''",
    "ALTER TABLE ledger_progress ADD COLUMN first_row INTEGER DEFAULT -1",
    "ALTER TABLE ledger_progress ADD COLUMN inherited INTEGER DEFAULT 1",
    "ALTER TABLE decisions ADD COLUMN source BLOB",
    "ALTER TABLE extracted ADD COLUMN summary_id INTEGER DEFAULT 0",
)


def _keep_rotated_sessions(connection: sqlite3.Connection) -> None:
    """The first index did not watch the sessions that compaction rotated into, so it may hold their only copy."""
    messages = connection.execute(
        "SELECT key, session_id, message_id, role, name, timestamp FROM recall_turns"
        " JOIN recall_sessions ON session = number"
        " WHERE session_id NOT IN (SELECT session_id FROM recall_progress WHERE stamp != '') ORDER BY key"
    )
    for key, *columns in messages.fetchall():
        passages = connection.execute(
            "SELECT text FROM recall_passages WHERE key >= ? AND key < ? ORDER BY key", (key << 16, (key + 1) << 16)
        )
        text = "".join(text for (text,) in passages)
        connection.execute("INSERT INTO recall_kept VALUES (?, ?, ?, ?, ?, ?, 0)", (*columns, text))


# The search index starts afresh, since its terms have changed and it may hold secrets that were missed.
# Each chain is indexed again from Hermes' transcript, at its next turn or search.
_NEW_INDEX = (
    "PRAGMA secure_delete = ON",
    "CREATE TABLE recall_kept (session_id TEXT NOT NULL, message_id INTEGER NOT NULL, source TEXT NOT NULL,"
    " name TEXT NOT NULL, timestamp REAL NOT NULL, text TEXT NOT NULL, dropped INTEGER NOT NULL)",
    "CREATE INDEX recall_kept_by_session ON recall_kept (session_id)",
    _keep_rotated_sessions,
    "ALTER TABLE recall_progress RENAME TO old_recall_progress",
    "CREATE TABLE recall_progress (session_id TEXT PRIMARY KEY, indexed_to INTEGER, first_row INTEGER,"
    " first_live_row INTEGER, last_row INTEGER, rewinds INTEGER, summary TEXT, carried TEXT)",
    # A first row of -1 is no session's, and marks those that were indexed, so that their next turn indexes them.
    "INSERT INTO recall_progress SELECT session_id, 0, -(indexed_to > 0), 0, 0, 0, '[]', carried"
    " FROM old_recall_progress",
    "DROP TABLE old_recall_progress",
    "INSERT INTO recall_index (recall_index) VALUES ('delete-all')",
    "INSERT INTO recall_index (recall_index, rank) VALUES ('automerge', 2)",  # fewer segments for a search to read
    "DROP TABLE recall_passages",
    "DROP TABLE recall_turns",
    "DROP TABLE recall_sessions",
    "CREATE TABLE recall_sessions (number INTEGER PRIMARY KEY, session_id TEXT NOT NULL UNIQUE, salt BLOB NOT NULL,"
    " documents INTEGER NOT NULL, passages INTEGER NOT NULL, languages TEXT NOT NULL, kinds TEXT NOT NULL)",
    "CREATE TABLE recall_documents (key INTEGER PRIMARY KEY, session INTEGER NOT NULL, message_id INTEGER NOT NULL,"
    " source TEXT NOT NULL, name TEXT NOT NULL, timestamp REAL NOT NULL, passages INTEGER NOT NULL,"
    " dropped INTEGER NOT NULL, UNIQUE (session, message_id, source))",
    "CREATE TABLE recall_passages (key INTEGER PRIMARY KEY, text TEXT NOT NULL)",
    "CREATE TABLE recall_words (session INTEGER, kind TEXT, folded TEXT, spelt TEXT,"
    " PRIMARY KEY (session, kind, folded, spelt)) WITHOUT ROWID",
)


# The gauge that a chat holds, its buttons, and whether its offers were ignored.
_GAUGES = (
    "ALTER TABLE notice_state ADD COLUMN offers TEXT DEFAULT ''",
    """CREATE TABLE gauges (
        id TEXT PRIMARY KEY, conversation TEXT, session_id TEXT, place TEXT, message_id TEXT, sent_at REAL,
        emoji TEXT, without_offer TEXT, is_replaced INTEGER, failures INTEGER
    )""",
    "CREATE INDEX gauges_by_conversation ON gauges (conversation)",
    """CREATE TABLE buttons (
        id TEXT PRIMARY KEY, conversation TEXT, session_id TEXT, address TEXT, verb TEXT, is_used INTEGER
    )""",
    "CREATE INDEX buttons_by_conversation ON buttons (conversation)",
)


_PLATFORM = "coalesce((SELECT platform FROM conversations WHERE key = s.conversation), '')"

# The record of readings and events, begun from what earlier versions knew.
_ACTIVITY = (
    """CREATE TABLE activity (
        id INTEGER PRIMARY KEY, conversation TEXT NOT NULL, session_id TEXT NOT NULL, kind TEXT NOT NULL,
        at REAL NOT NULL, tokens INTEGER NOT NULL, wall INTEGER
    )""",
    "CREATE INDEX activity_by_conversation ON activity (conversation)",
    "CREATE INDEX activity_by_session ON activity (session_id)",
    """CREATE TABLE activity_totals (
        platform TEXT, kind TEXT, events INTEGER NOT NULL, tokens INTEGER NOT NULL, PRIMARY KEY (platform, kind)
    ) WITHOUT ROWID""",
    "INSERT INTO activity SELECT NULL, s.conversation, s.id, 'reading', s.updated_at, used, wall"
    " FROM sessions s JOIN usage_readings ON session_id = s.id WHERE used ORDER BY s.updated_at",
    # The time of a handoff was not kept. It follows its parent's last use, unless that was returned to.
    "INSERT INTO activity SELECT NULL, s.conversation, s.id, 'handoff', min(parent.updated_at, s.updated_at),"
    " coalesce(used, 0), NULL FROM sessions s JOIN sessions parent ON parent.id = s.previous"
    " LEFT JOIN usage_readings ON session_id = parent.id WHERE s.began = 'handoff'",
    f"INSERT INTO activity_totals SELECT {_PLATFORM}, 'handoff', count(*), 0 FROM sessions s"
    " WHERE began = 'handoff' GROUP BY 1",
    f"INSERT INTO activity_totals SELECT {_PLATFORM}, 'extraction', total(calls), total(tokens)"
    " FROM sessions s JOIN ledger_progress ON session_id = s.id GROUP BY 1",
    "ALTER TABLE conversations ADD COLUMN share REAL",
    "UPDATE conversations SET share ="
    " (SELECT 100.0 * used / wall FROM usage_readings WHERE session_id = conversations.session_id)",
    "CREATE INDEX conversations_by_share ON conversations (share)",
    "CREATE INDEX conversations_by_platform ON conversations (platform, session_id)",
)


# A digest of each stretch takes the place of the running summary. A session's last one stands for all before it.
_LAST_SUMMARY = "(SELECT max(id) FROM ledger_summaries last WHERE last.session_id = s.session_id AND text != '')"
_DIGESTS = (
    "ALTER TABLE extracted RENAME COLUMN summary_id TO digest_id",
    f"UPDATE extracted SET digest_id = coalesce((SELECT max(id, {_LAST_SUMMARY}) FROM ledger_summaries s"
    " WHERE id = digest_id), digest_id)",
    f"DELETE FROM ledger_summaries WHERE id IN (SELECT id FROM ledger_summaries s WHERE id < {_LAST_SUMMARY})",
    "DROP INDEX ledger_summaries_by_session",
    "ALTER TABLE ledger_summaries RENAME TO ledger_digests",
    "ALTER TABLE ledger_digests RENAME COLUMN message_id TO last_id",
    "ALTER TABLE ledger_digests RENAME COLUMN made_at TO last_at",
    "ALTER TABLE ledger_digests ADD COLUMN first_id INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE ledger_digests ADD COLUMN first_at REAL NOT NULL DEFAULT 0",
    "ALTER TABLE ledger_digests ADD COLUMN covers TEXT NOT NULL DEFAULT '[]'",
    "CREATE INDEX ledger_digests_by_session ON ledger_digests (session_id)",
)


_ADDED = (
    """CREATE TABLE added (
        session_id TEXT PRIMARY KEY, at REAL, message_ids TEXT, passage_tokens INTEGER, reminder_tokens INTEGER
    )""",
)


# What has been swept of each session, and a reminder to mask the continuity files that an earlier release wrote.
_SWEPT = (
    "ALTER TABLE sessions ADD COLUMN swept INTEGER DEFAULT 0",
    "INSERT INTO notes SELECT 'files to mask', 'yes' FROM sessions LIMIT 1",
)


_BY_PREVIOUS = ("CREATE INDEX sessions_by_previous ON sessions (previous)",)


_MOVE_CODES = (
    """CREATE TABLE move_codes (
        conversation TEXT PRIMARY KEY, digest TEXT, session_id TEXT, address TEXT, given_at REAL
    )""",
)


# Who made each decision, and which session a `/new` replaced.
_AUTHORS = (
    "ALTER TABLE decisions ADD COLUMN who_id TEXT DEFAULT ''",
    "ALTER TABLE sessions ADD COLUMN replaced TEXT",
    "CREATE TABLE speakers (conversation TEXT, name TEXT, user_id TEXT, since REAL)",
    "CREATE INDEX speakers_by_name ON speakers (conversation, name)",
)


# What was spent in each session on each day, and the count for the daily cap. Earlier extraction has no day or price.
_SPENDING = (
    """CREATE TABLE spending (
        session_id TEXT, day TEXT, chat_tokens INTEGER, chat_usd REAL, chat_unpriced INTEGER, added INTEGER,
        tokens INTEGER, usd REAL, unpriced INTEGER, seen TEXT, PRIMARY KEY (session_id, day)
    )""",
    "CREATE INDEX spending_by_day ON spending (day)",
    "INSERT INTO spending SELECT session_id, '', 0, 0, 0, 0, tokens, 0, tokens, NULL FROM ledger_progress WHERE tokens",
    "CREATE TABLE daily_calls (day TEXT PRIMARY KEY, tokens INTEGER)",
    "ALTER TABLE ledger_progress ADD COLUMN needs INTEGER DEFAULT 0",
)


Step = str | Callable[[sqlite3.Connection], object]

MIGRATIONS: tuple[Sequence[Step], ...] = (
    _FIRST,
    _BY_FEATURE,
    _SUMMARIES,
    _NEW_INDEX,
    _GAUGES,
    _ACTIVITY,
    _DIGESTS,
    _ADDED,
    _SWEPT,
    _MOVE_CODES,
    _BY_PREVIOUS,
    _AUTHORS,
    _SPENDING,
)
