"""Format 3: the ledger keeps a summary for each batch, and can find a decision's message when its row id changes."""

STEPS = (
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
