"""Keeps a Hermes home as text in `home/`, and makes a working home from that again.

A database is kept as `<name>.sql`. The scratch folder and the model's address differ on each run, so
markers stand in for them.
"""

import contextlib
import sqlite3
from pathlib import Path

from rig import dm, group

HERE = Path(__file__).parent
SAVED = HERE / "home"

PLANNER = dm(2000)  # a compaction, a handoff, an undone one, decisions, /reasoning high, auto on
QUIET = dm(2001)  # quiet, and told of 50%
MUTED = group(1)  # mute, auto off
KILLED_BEFORE_SWITCH, KILLED_AFTER_SWITCH = dm(2002), dm(2003)

# Invented. Format 1 left it in clear in the index and the export of PLANNER's first session.
MISSED_SECRET = "q7Zk2VtB9xLm4RcW8nHs3YdF6gJp5TaE"


def mark(text, home, model_url):
    """Put markers in place of what differs on each run. `home` is `<root>/home/hermes`, as on the rig."""
    return text.replace(str(home.parent.parent), "@ROOT@").replace(model_url, "@MODEL@")


def unmark(text, home, model_url):
    return text.replace("@ROOT@", str(home.parent.parent)).replace("@MODEL@", model_url)


def unpack(home, model_url):
    """Write the saved files and databases into `home`."""
    (home.parent.parent / "work").mkdir(parents=True, exist_ok=True)
    for saved in filter(Path.is_file, SAVED.rglob("*")):
        path, text = home / saved.relative_to(SAVED), unmark(saved.read_bytes().decode(), home, model_url)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".sql":
            with contextlib.closing(sqlite3.connect(path.with_suffix(""))) as connection:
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
