"""`export`, `chains` and `decisions`."""

import argparse
import dataclasses
from collections import defaultdict

from ..commands.decisions import list_of
from ..handoff.chains import Link, read_links
from ..handoff.engine import export_session
from ..messages.numbers import size
from ..text.printable import printable
from . import common
from .common import count


def add_export_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("session", help="a session id")
    common.add_json(parser)


def export(args: argparse.Namespace) -> None:
    home = common.open_home(args, read_only=True)
    with home.database() as database:
        session_id = database.require(args.session).id
    result = export_session(home, session_id, common.show_progress)
    counts = result.index["counts"]
    if args.json:
        return common.print_json({"folder": result.folder, **result.index})
    said = (("user_messages", "user message"), ("assistant_messages", "assistant message"), ("tool_calls", "tool call"))
    print(f"Exported {', '.join(count(counts[key], noun) for key, noun in said)} to {result.folder}")


def add_chains_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_json(parser)


def chains(args: argparse.Namespace) -> None:
    links = read_links(common.open_home(args, read_only=True).chains_file)
    if args.json:
        return common.print_json([dataclasses.asdict(link) for link in links])
    children: defaultdict[str, list[Link]] = defaultdict(list)
    for link in links:
        children[link.parent].append(link)
    continued = {link.child for link in links}
    fork, end, down = ("├─ ", "└─ ", "│  ") if common.can_draw() else ("|- ", "`- ", "|  ")
    for root in sorted(children, key=lambda parent: parent in continued):
        if root not in children:
            continue
        print(printable(root))
        stack = _branches(children.pop(root), "")
        while stack:
            link, indent, is_last = stack.pop()
            print(f"{indent}{end if is_last else fork}{_describe(link)}")
            stack += _branches(children.pop(link.child, []), indent + ("   " if is_last else down))
    if not links:
        print("No handoffs yet.")


def _branches(links: list[Link], indent: str) -> list[tuple[Link, str, bool]]:
    return [(link, indent, link is links[-1]) for link in reversed(links)]


def _describe(link: Link) -> str:
    verified = {True: "verified", False: "NOT verified", None: "verification unknown"}[link.verified]
    facts = (f"left at {size(link.weight)}" if link.weight else "", verified, "undone" if link.undone else "")
    return printable(f"{link.child} {link.title} [{', '.join(filter(None, facts))}]")


def add_decisions_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--session-id", metavar="ID", help="the session (default: the one used last)")
    parser.add_argument("--all", action="store_true", help="include the decisions that were replaced")
    common.add_json(parser)


def decisions(args: argparse.Namespace) -> None:
    home = common.open_home(args, read_only=True)
    with home.database() as database:
        session_id = common.choose_session(database, args.session_id)
    listed = list_of(home, session_id)
    current, shown = listed.current, listed.with_replaced if args.all else listed.current
    if args.json:
        return common.print_json([{**dataclasses.asdict(each), "current": each in current} for each in shown])
    for decision in shown:
        print(printable(decision.line(detailed=True)) + ("" if decision in current else " [replaced]"))
        print(f'    "{printable(decision.quote)}"')
    if not shown:
        print(f"No decisions are recorded for {session_id}.")
