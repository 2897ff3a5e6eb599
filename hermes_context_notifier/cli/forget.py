"""`forget`: remove what the plugin has stored."""

import argparse
from datetime import datetime, timedelta

from ..commands import forgetting
from . import common
from .common import count


def add_forget_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("conversation", nargs="?", help="a conversation's key, or the id of any session in it")
    what.add_argument("--older-than", type=common.positive, metavar="DAYS", help="all that has been unused this long")
    parser.add_argument("--dry-run", action="store_true", help="list it, and remove nothing")
    common.add_json(parser)


def forget(args: argparse.Namespace) -> None:
    home = common.open_home(args, read_only=True)
    if args.older_than:
        removal = forgetting.older_than(home, datetime.now() - timedelta(days=args.older_than))
    else:
        removal = forgetting.conversation(home, args.conversation)
    if not args.dry_run and not removal.is_empty:
        removal.home = common.open_home(args, read_only=False)
        removal.apply()
    if args.json:
        lists = {"conversations": removal.conversations, "sessions": removal.sessions, "paths": removal.paths}
        return common.print_json({"dry_run": args.dry_run, **lists})
    state = f"{count(len(removal.conversations), 'conversation')} and {count(len(removal.sessions), 'session')}"
    print(f"{'Would remove' if args.dry_run else 'Removed'} the plugin's state for {state}.")
    for path in removal.paths:
        print(f"  {path}")
    print("Hermes' own transcripts stay; `hermes sessions delete` removes those.")
