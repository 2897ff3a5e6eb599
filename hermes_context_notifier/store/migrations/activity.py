"""Format 6: the record of readings and events, begun from what earlier formats knew."""

_PLATFORM = "coalesce((SELECT platform FROM conversations WHERE key = s.conversation), '')"

STEPS = (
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
