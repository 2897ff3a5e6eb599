import contextlib
import sqlite3

from hermes_context_notifier.memory import search
from hermes_context_notifier.state import migrations, store

KEY = "ghp_" + "q7Zk2VtB9xLm4RcW8nHs3YdF6gJp5TaE"


def write_format_1(home, sessions):
    """An index of `sessions`, the first of which was rotated into the others. The connection keeps the log alive."""
    home.store.path.parent.mkdir(parents=True)
    old = sqlite3.connect(home.store.path, isolation_level=None)
    for statement in ("PRAGMA journal_mode = WAL", *migrations._FIRST, "PRAGMA user_version = 1"):
        old.execute(statement)
    old.execute(
        "INSERT INTO sessions (id, conversation, began, carried, indexed_to, indexed_stamp, updated_at)"
        " VALUES (?, '', '', '[]', 99, '0:1', 1)",
        (next(iter(sessions)),),
    )
    for number, (session, messages) in enumerate(sessions.items(), 1):
        old.execute("INSERT INTO recall_sessions VALUES (?, ?, x'00', 0, 0)", (number, session))
        for key, (message_id, text) in enumerate(messages.items(), number << 22):
            old.execute("INSERT INTO recall_turns VALUES (?, ?, ?, 'user', '', 0, 2)", (key, number, message_id))
            halves = enumerate((text[:20], text[20:]), key << 16)
            old.executemany("INSERT INTO recall_passages VALUES (?, ?)", halves)
            old.execute("PRAGMA wal_checkpoint" if message_id == 1 else "SELECT 1")
    return contextlib.closing(old)


def files(home):
    home.store.empty_log()
    return b"".join(path.read_bytes() for path in home.store.path.parent.glob("state.sqlite3*"))


def test_the_index_is_built_again_and_no_missed_key_stays_in_the_files(home):
    texts = [f"The walrus has {KEY} " + "and more " * 900, f"The marmot has {KEY}"]
    home.chat("s", *texts)
    with write_format_1(home, {"s": dict(enumerate(texts, 1))}):
        assert home.store.rows("select 1 from recall_progress where session_id = 's' and first_row")
        assert KEY[-20:].encode() not in files(home)
        assert "The marmot has [REDACTED]" in search.run_tool(home, "s", {"query": "marmots"})
        assert KEY[-20:].encode() not in files(home)


def test_what_only_format_1_still_had_is_kept_and_masked(home):
    home.chat("s", "Before the rotation.")
    home.db.end_session("s", "compression")
    home.chat("t", f"The walrus has {KEY}", "The last word.", parent_session_id="s")
    home.db.replace_messages("t", home.db.get_messages_as_conversation("t")[1:])
    indexed = {2: f"The walrus has {KEY}", 3: "The last word.", 4: "The last word."}
    with write_format_1(home, {"s": {1: "Before the rotation."}, "t": indexed}):
        assert "The walrus has [REDACTED]" in search.run_tool(home, "t", {"message_id": 2})
        assert KEY[-20:].encode() not in files(home)
        assert [row[0] for row in home.store.rows("SELECT message_id FROM recall_kept")] == [2]


def test_any_upgrade_masks_kept_text_again(home, monkeypatch):
    for number in range(200):
        home.store.execute("INSERT INTO recall_kept VALUES ('s', ?, 'user', '', 0, ?, 0)", number, f"It has {KEY}")
    home.store.close()
    monkeypatch.setattr(store, "MIGRATIONS", (*migrations.MIGRATIONS, ()))
    kept = [tuple(row) for row in home.store.rows("SELECT message_id, text FROM recall_kept")]
    assert kept == [(number, "It has [REDACTED]") for number in range(200)]
    assert KEY[-20:].encode() not in files(home)
