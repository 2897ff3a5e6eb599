"""Format 2: each feature's columns move out of `sessions` and `conversations`, into a table of its own."""

STEPS = (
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
