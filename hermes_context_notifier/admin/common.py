"""What the verbs that work on a Hermes home share."""

import argparse
import contextlib
import json
import os
import sqlite3
import sys
from pathlib import Path
from typing import Any

from ..base.errors import Refusal
from ..base.messages import bar
from ..handoff import sweeping
from ..host import config
from ..host.database import Database
from ..state.home import Home


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, default=str))  # ASCII, so that it survives any console


def home_path(args: argparse.Namespace) -> Path:
    path = config.command_home().absolute()
    path = config.profile_home(path, args.profile) if args.profile else path
    os.environ["HERMES_HOME"] = str(path)  # for the parts of Hermes that are imported later
    return path


def require_home(args: argparse.Namespace) -> Path:
    path = home_path(args)
    if not path.is_dir():
        raise Refusal(f"there is no Hermes home at {path}")
    return path


def open_home(args: argparse.Namespace, *, read_only: bool, for_chats: bool = False) -> Home:
    home = Home(home_path(args), read_only=read_only, traceless=read_only)
    home.find_database(for_chats=for_chats)
    return home


def swept_home(args: argparse.Namespace, *, for_chats: bool = False) -> Home:
    """A home to read, once it has lost what was taken back. It is written to only if there is any such thing."""
    home = open_home(args, read_only=True, for_chats=for_chats)
    with contextlib.suppress(Refusal, OSError, sqlite3.Error):  # the verb names what it needs and cannot have
        if sweeping.is_due(home):
            sweeping.sweep(writable := open_home(args, read_only=False, for_chats=for_chats))
            writable.store.close()
    return home


def choose_session(home: Home, database: Database, session_id: str | None) -> str:
    """The named session where it goes on today, or the one used last."""
    if session_id:
        return database.newest_in_lineage(database.require(session_id).id)
    for newest in database.recent_sessions(home.path, 1):
        return newest
    raise Refusal("Hermes has no sessions yet")


def who(user: str, chat: str) -> str:
    return " in ".join(filter(None, (user, chat)))


def show_progress(done: int) -> None:
    print(f"exported {done:,} messages", file=sys.stderr, flush=True)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def can_draw() -> bool:
    return (sys.stdout.encoding or "").lower().replace("-", "") == "utf8"


def gauge(percent: int, width: int) -> str:
    return bar(percent, width, *("█░" if can_draw() else "#-"))


def positive(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= 100_000:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to 100000")
    return int(text)
