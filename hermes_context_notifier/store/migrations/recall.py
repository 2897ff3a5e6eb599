"""Format 4: the search index starts afresh, since its terms have changed and it may hold secrets that were missed.

Each chain is indexed again from Hermes' transcript, at its next turn or search. Format 1 dropped a session whose
first row Hermes had deleted, so it could find nothing that the transcript lacks, with one exception: it did not
watch the sessions that compaction rotated into. Their text is kept, masked again, until it can be compared.
"""

import sqlite3


def _keep_rotated_sessions(connection: sqlite3.Connection) -> None:
    from ...masking import mask  # today's rules are the ones wanted; imported late, since few databases need them

    messages = connection.execute(
        "SELECT key, session_id, message_id, role, name, timestamp FROM recall_turns"
        " JOIN recall_sessions ON session = number"
        " WHERE session_id NOT IN (SELECT session_id FROM recall_progress WHERE stamp != '') ORDER BY key"
    )
    for key, *columns in messages.fetchall():
        passages = connection.execute(
            "SELECT text FROM recall_passages WHERE key >= ? AND key < ? ORDER BY key", (key << 16, (key + 1) << 16)
        )
        text = mask("".join(text for (text,) in passages)).text
        connection.execute("INSERT INTO recall_kept VALUES (?, ?, ?, ?, ?, ?, 0)", (*columns, text))


STEPS = (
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
