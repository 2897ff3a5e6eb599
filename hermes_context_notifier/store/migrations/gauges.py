"""Format 5: the gauge that a chat holds, its buttons, and whether its offers were ignored."""

STEPS = (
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
