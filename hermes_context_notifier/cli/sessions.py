"""`export`, `chains` and `decisions`."""

import argparse
import contextlib
import dataclasses
from collections import defaultdict

from ..commands.decisions import list_of
from ..commands.listing import shown
from ..core.errors import Refusal
from ..handoff.chains import Link, read_links
from ..handoff.engine import export_session
from ..home import Home
from ..host import clock, overview
from ..host.overview import Label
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
    home = common.open_home(args, read_only=True, for_chats=True)
    links = [dataclasses.replace(link, title=shown(link.title)) for link in read_links(home.chains_file)]
    owners = _owners(home, {link.parent for link in links})
    if args.json:
        return common.print_json([dataclasses.asdict(link) | owners[link.parent] for link in links])
    children: defaultdict[str, list[Link]] = defaultdict(list)
    for link in links:
        children[link.parent].append(link)
    continued = {link.child for link in links}
    fork, end, down = ("├─ ", "└─ ", "│  ") if common.can_draw() else ("|- ", "`- ", "|  ")
    for root in sorted(children, key=lambda parent: parent in continued):
        if root not in children:
            continue
        owner = owners[root]
        where = " on ".join(filter(None, (common.who(owner["user"], owner["chat"]), owner["platform"])))
        print(printable(f"{root} ({where})" if where else root))
        stack = _branches(children.pop(root), "")
        while stack:
            link, indent, is_last = stack.pop()
            print(f"{indent}{end if is_last else fork}{_describe(link)}")
            stack += _branches(children.pop(link.child, []), indent + ("   " if is_last else down))
    if not links:
        print("No handoffs yet.")


def _owners(home: Home, session_ids: set[str]) -> dict[str, dict[str, str]]:
    labels: dict[str, Label] = {}
    with contextlib.suppress(Refusal), home.database() as database:  # the tree needs only its own file
        labels = overview.labels(database, session_ids)
    return {
        session_id: {"key": of.key, "platform": shown(of.platform), "user": shown(of.user), "chat": shown(of.chat)}
        for session_id in session_ids
        for of in [labels.get(session_id, Label())]
    }


def _branches(links: list[Link], indent: str) -> list[tuple[Link, str, bool]]:
    return [(link, indent, link is links[-1]) for link in reversed(links)]


def _describe(link: Link) -> str:
    verified = {True: "verified", False: "NOT verified", None: "verification unknown"}[link.verified]
    facts = (f"left at {size(link.weight)}" if link.weight else "", verified, "undone" if link.undone else "")
    date = clock.shown(link.time.timestamp(), "%Y-%m-%d %H:%M") if link.time else ""
    return printable(f"{link.child} {link.title} [{', '.join(filter(None, facts))}] {date}")


def add_decisions_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--session-id", metavar="ID", help="the session (default: the one used last)")
    parser.add_argument("--all", action="store_true", help="include the decisions that were replaced")
    common.add_json(parser)


def decisions(args: argparse.Namespace) -> None:
    home = common.open_home(args, read_only=True)
    with home.database() as database:
        session_id = common.choose_session(home, database, args.session_id)
    listed = list_of(home, session_id)
    current, chosen = listed.current, listed.with_replaced if args.all else listed.current
    if args.json:
        return common.print_json([{**dataclasses.asdict(each), "current": each in current} for each in chosen])
    for decision in chosen:
        print(printable(decision.line(detailed=True)) + ("" if decision in current else " [replaced]"))
        print(f'    "{printable(decision.quote)}"')
    if not chosen:
        print(f"No decisions are recorded for {session_id}.")
