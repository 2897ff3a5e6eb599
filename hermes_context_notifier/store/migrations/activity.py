"""Format 6: the record of readings and events."""

STEPS = (
    """CREATE TABLE activity (
        id INTEGER PRIMARY KEY, conversation TEXT NOT NULL, session_id TEXT NOT NULL, kind TEXT NOT NULL,
        at REAL NOT NULL, tokens INTEGER NOT NULL
    )""",
)
