"""Format 1. It is released, so it never changes."""

STEPS = (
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
