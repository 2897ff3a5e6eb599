"""Keeps a Hermes home as text in `<format>/home/`, and makes a working home from that again.

A database is kept as `<name>.sql`. The scratch folder and the model's address differ on each run, so
markers stand in for them.
"""

import contextlib
import hashlib
import json
import sqlite3
from pathlib import Path

from hermes_context_notifier.state.store import mask_again
from rig import dm, group

HERE = Path(__file__).parent
FORMATS = sorted(int(path.parent.name) for path in HERE.glob("*/released.json"))
STORE = "plugin-data/hermes-context-notifier/state.sqlite3"

PLANNER = dm(2000)  # a compaction, a handoff, an undone one, decisions, /reasoning high, auto on
QUIET = dm(2001)  # quiet, and told of 50%
MUTED = group(1)  # mute, auto off
KILLED_BEFORE_SWITCH, KILLED_AFTER_SWITCH = dm(2002), dm(2003)  # from format 2, each holds a message
OFFERED = dm(2004)  # from format 2: a gauge with its buttons
CONTINUED = dm(2005)  # from format 2: a receipt with its button, and a to-do that went along

# Invented. Format 1 left it in clear in the index and the export of PLANNER's first session.
MISSED_SECRET = "q7Zk2VtB9xLm4RcW8nHs3YdF6gJp5TaE"


def saved(number):
    return HERE / str(number) / "home"


def released(number):
    """What the release of this format printed, showed and did."""
    return json.loads((HERE / str(number) / "released.json").read_bytes())


def mark(text, home, model_url):
    """Put markers in place of what differs on each run. `home` is `<root>/home/hermes`, as on the rig."""
    return text.replace(str(home.parent.parent), "@ROOT@").replace(model_url, "@MODEL@")


def unmark(text, home, model_url):
    return text.replace("@ROOT@", str(home.parent.parent)).replace("@MODEL@", model_url)


def unpack(number, home, model_url):
    """Write a format's saved files and databases into `home`."""
    (home.parent.parent / "work").mkdir(parents=True, exist_ok=True)
    for source in filter(Path.is_file, saved(number).rglob("*")):
        path, text = home / source.relative_to(saved(number)), unmark(source.read_bytes().decode(), home, model_url)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".sql":
            with contextlib.closing(sqlite3.connect(path.with_suffix(""))) as connection:
                connection.execute("PRAGMA synchronous = OFF")
                connection.executescript(text)
        else:
            path.write_bytes(text.encode())


def dump(path, *, with_index):
    """SQL that rebuilds a database. Without `with_index`, its triggers must refill the full-text tables."""
    with contextlib.closing(sqlite3.connect(path)) as connection:
        kinds = {row[1]: row[2] for row in connection.execute("PRAGMA main.table_list")}
        lines = [
            f"PRAGMA {name} = {connection.execute(f'PRAGMA {name}').fetchone()[0]};"
            for name in ("auto_vacuum", "journal_mode", "user_version", "application_id")
        ]
        lines.append("BEGIN;")
        for name, sql in connection.execute("SELECT name, sql FROM sqlite_schema WHERE sql NOT NULL ORDER BY rowid"):
            if kinds.get(name) != "shadow" and not name.startswith("sqlite_"):
                lines.append(f"{sql};")
        for table in sorted(kinds, key=lambda name: (name == "sqlite_sequence", name)):
            if table != "sqlite_schema" and kinds[table] in ("table", "shadow" if with_index else ""):
                values = " || ',' || ".join(
                    f'quote("{column[1]}")' for column in connection.execute(f"PRAGMA table_info({table})")
                )
                if kinds[table] == "shadow" or table == "sqlite_sequence":
                    lines.append(f"DELETE FROM {table};")
                rows = connection.execute(f"SELECT {values} FROM {table}")
                lines += [f"INSERT INTO {table} VALUES ({row});" for (row,) in rows]
    return "\n".join([*lines, "COMMIT;\n"])


def statements(migrations):
    """Each migration's SQL. None stands for a step that is a function."""
    return [[None if callable(step) else " ".join(step.split()) for step in steps] for steps in migrations]


def migrated(number, migrations):
    """The size and digest of each table, once `migrations` have run on a format's saved store."""
    with contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        connection.executescript((saved(number) / f"{STORE}.sql").read_bytes().decode())
        connection.row_factory = sqlite3.Row
        if number == 1:  # as for a session that compaction rotated into, whose text a migration keeps
            connection.execute(
                "UPDATE sessions SET indexed_stamp = '' WHERE id = ?", [released(1)["sessions"]["first"]]
            )
        for steps in migrations[connection.execute("PRAGMA user_version").fetchone()[0] :]:
            for step in steps:
                step(connection) if callable(step) else connection.execute(step)
        mask_again(connection)
        tables = {}
        for _, table, kind, *_ in connection.execute("PRAGMA main.table_list").fetchall():
            if kind == "table" and not table.startswith("sqlite_"):
                rows = sorted(repr(dict(row)) for row in connection.execute(f"SELECT * FROM {table}"))
                tables[table] = f"{len(rows)} rows, {hashlib.sha256(''.join(rows).encode()).hexdigest()[:16]}"
        return tables
