"""`list`: who is near the wall, and what the plugin has done."""

import argparse
import unicodedata
from datetime import UTC, datetime

from ..commands.listing import LIMIT, ORDERS, Listed, Listing, listing_of
from ..messages.numbers import bar, size
from ..text.printable import printable
from ..usage.gain import URGENT
from . import common
from .common import count

_HEADINGS = ("WHO", "PLATFORM", "TITLE", "CONTEXT", "FORECAST", "ACTIVE", "NOTICES", "SESSION")
_WIDEST_NAME, _WIDEST_TITLE = 24, 32


def add_show_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--platform", default="", metavar="NAME", help="only this platform, such as telegram")
    parser.add_argument("--search", default="", metavar="WORDS", help="only names, titles and keys with these words")
    parser.add_argument("--sort", choices=ORDERS, default=ORDERS[0], help="the order (default: %(default)s)")
    parser.add_argument(
        "--limit", type=common.positive, default=LIMIT, metavar="N", help="how many to list (default: %(default)s)"
    )
    common.add_json(parser)


def show(args: argparse.Namespace) -> None:
    common.require_home(args)
    home = common.open_home(args, read_only=True, for_chats=True)
    listing = listing_of(home, platform=args.platform, search=args.search, order=args.sort, limit=args.limit)
    if args.json:
        return common.print_json(listing)
    listed, matching, totals = listing["conversations"], listing["matching"], listing["totals"]
    if listed:
        _print_table([_HEADINGS, *map(_cells, listed)])
    else:
        print(_why_empty(listing, args))
    if matching > len(listed):
        print(f"Showing {len(listed):,} of {matching:,}; --limit {matching} shows all.")
    print(
        f"\n{count(listing['live'], 'live conversation')}, {listing['near_wall']:,} at {URGENT}% of the wall or more."
    )
    print(
        f"So far: {count(totals['notices'], 'notice')}, {count(totals['handoffs'], 'handoff')},"
        f" {count(totals['compactions'], 'compaction')}, {count(totals['extraction_tokens'], 'extraction token')}."
    )


def _why_empty(listing: Listing, args: argparse.Namespace) -> str:
    if not listing["platforms"]:
        return "No live conversations. One is listed from its first reply with the plugin enabled."
    if not listing["live"]:
        others = printable(", ".join(filter(None, listing["platforms"])))
        return f"No live conversations on {args.platform!r}. There are some on: {others}."
    return f"No live conversation matches {args.search!r}."


def _cells(row: Listed) -> tuple[str, ...]:
    drawn = bar(row["percent"], 10, *(("█", "░") if common.can_draw() else ("#", "-")))
    used = "~" * row["estimated"] + size(row["used"])
    forecast = "at the wall" if row["percent"] >= 100 else count(n, "turn") if (n := row["turns_left"]) else "-"
    return (
        _clip(common.who(row["user"], row["chat"]) or "-", _WIDEST_NAME),
        row["platform"],
        _clip(row["title"] or "-", _WIDEST_TITLE),
        f"{drawn} {row['percent']:3d}% {used}/{size(row['wall'])}",
        forecast,
        _ago(datetime.fromisoformat(row["last_active"])),
        "muted" if row["muted"] else row["notices"],
        printable(row["session_id"]),
    )


def _ago(then: datetime) -> str:
    seconds = (datetime.now(UTC) - then).total_seconds()
    units = ((86400, "d"), (3600, "h"), (60, "min"))
    return next((f"{int(seconds // length)} {unit} ago" for length, unit in units if seconds >= length), "just now")


def _print_table(rows: list[tuple[str, ...]]) -> None:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)).rstrip())


def _width(text: str) -> int:
    """In a terminal's columns."""
    visible = (each for each in text if unicodedata.category(each) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in visible)


def _clip(text: str, width: int) -> str:
    if _width(text) <= width:
        return text
    text = text[:width]
    while _width(text) > width - 3:
        text = text[:-1]
    return text.rstrip() + "..."
