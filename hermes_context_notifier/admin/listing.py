"""The live conversations of a home, for `list` and the dashboard. All text in them is masked, and on one line."""

import argparse
import contextlib
import dataclasses
import json
import math
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, Literal, TypedDict, get_args

from ..base.errors import Refusal
from ..base.messages import size
from ..base.text import printable
from ..chat import notices
from ..chat.policy import Cycle
from ..chat.presenters import at_cap
from ..host import config
from ..host.database import Database, Label
from ..memory import progress
from ..memory.terms import fold
from ..state import activity, conversations, spending, usage
from ..state.conversations import Conversation
from ..state.home import Home
from ..state.masking import mask
from ..state.store import StoreUnusable
from ..state.usage import URGENT, weigh
from . import common
from .common import count

LIMIT = 30
Order = Literal["fullest", "forecast", "recent", "user", "platform", "title"]
ORDERS = get_args(Order)
_SPENT, _DAYS_PRINTED = ("CHAT", "OF IT ADDED", "EXTRACTION"), 7
_HEADINGS = ("WHO", "PLATFORM", "TITLE", "CONTEXT", "FORECAST", "ACTIVE", "NOTICES", *_SPENT, "SESSION")
UNTITLED = "Untitled"
_WIDEST = {"WHO": 24, "TITLE": 32}


class DatabaseUnusable(Refusal):
    """Hermes' database is missing or damaged."""


class Listed(TypedDict):
    """A conversation, on the session that it is on now."""

    key: str
    platform: str
    user: str  # empty in a terminal
    chat: str  # the name of a group or channel
    who: str  # the two as they are shown
    title: str
    session_id: str
    model: str
    used: int
    wall: int
    percent: int  # of the wall, or of the limit on messages where that is nearer
    estimated: bool  # `used` is not the provider's count
    growth: int | None  # tokens a turn
    turns_left: int | None
    last_active: str
    notices: str  # "on", "quiet", "mute", or "off" by the settings
    muted: bool
    spent: spending.Spent


class Spending(TypedDict):
    """What was spent on each of the last days, and how the whole profile stands with its cap."""

    days: dict[str, spending.Spent]
    daily_tokens: int | None
    used_today: int
    waiting: str  # why the cap holds up extraction; empty if it does not


class Listing(TypedDict):
    """Some of the live conversations, and figures for all of them."""

    conversations: list[Listed]
    matching: int  # more than are listed, if the limit has shortened the list
    live: int  # on the chosen platform, as are the next two
    near_wall: int
    totals: activity.Totals
    platforms: dict[str, int]  # the live conversations of each
    spending: Spending


def add_show_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--platform", default="", metavar="NAME", help="only this platform, such as telegram")
    parser.add_argument(
        "--search", default="", metavar="WORDS", help="only names and titles with these words, or an id"
    )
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
        _print_table(_HEADINGS, map(_cells, listed))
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
    spent = listing["spending"]
    if days := [(day, *_spent_cells(each)) for day, each in spent["days"].items()]:
        print("\nTokens spent:")
        _print_table(("DAY", *_SPENT), days[:_DAYS_PRINTED])
    if (cap := spent["daily_tokens"]) is not None:
        print(f"Today's cap: {spent['used_today']:,} of {cap:,} tokens used. {spent['waiting']}".rstrip())


def listing_of(
    home: Home,
    *,
    platform: str = "",
    search: str = "",
    order: Order = "fullest",
    reverse: bool = False,
    limit: int = LIMIT,
) -> Listing:
    """The first `limit` live conversations. Only those are weighed, so a large home is hardly slower."""
    store, platform = home.store, platform.strip().lower()
    require_records(home)
    with store.reading():
        totals, known = activity.totals(store, platform), conversations.sessions_by_platform(store)
        spent = _spending(home, platform)
        if not known and not home.database_path.exists():  # Hermes makes it with its first chat
            return Listing(
                conversations=[], matching=0, live=0, near_wall=0, totals=totals, platforms={}, spending=spent
            )
        with hermes_database(home) as database:
            continuing, left = database.continuing_sessions()
            platforms = +Counter({name: len(ids & continuing) for name, ids in sorted(known.items())})
            live = platforms[platform] if platform else platforms.total()
            last_on = set().union(*known.values())
            marks = {id_: mark for id_, mark in database.compaction_marks().items() if id_ in last_on}
            compacted = {id_ for id_, seen in usage.stored_readings(store, marks).items() if _is_old(seen, marks[id_])}
            changed = (last_on & left) | (compacted & continuing)  # since their last turn
            choice = conversations.Choice(platform, (last_on - continuing) | changed)
            moved = conversations.on_sessions(store, platform, changed)
            now_on = {c.session_id: _moved_to(database, c) if c.session_id in left else c.session_id for c in moved}
            shrunk = {old for old, new in now_on.items() if unrecorded_compaction(home, database, old, new)}
            totals["compactions"] += len(shrunk)
            unranked = [
                dataclasses.replace(c, share=weigh(home, database, now_on[c.session_id]).reading.share)
                if c.session_id in shrunk
                else c
                for c in _with_shares(home, conversations.unranked(store, choice) + moved, now_on)
            ]
            near_wall = conversations.count_from(store, choice, URGENT) + sum(_share(c) >= URGENT for c in unranked)
            # The default order reads only its first rows. Reading all of 10,000 would double its time.
            is_plain = order == "fullest" and not reverse and not search.strip()
            # A terminal whose session was rotated has two keys for it, and is listed once.
            found = conversations.fullest(store, choice, 2 * limit if is_plain else -1) + unranked
            found = list({c.session_id: c for c in sorted(found, key=_share)}.values())[::-1]
            if not is_plain:
                found = _arranged(home, database, found, now_on, shrunk, search, order)[:: -1 if reverse else 1]
            listed = describe(home, database, found[:limit])
    if order == "fullest":  # an estimate may differ from the share that it was ranked by
        listed.sort(key=lambda row: (row["percent"], row["used"] / row["wall"]), reverse=not reverse)
    matching = live if is_plain else len(found)
    return Listing(
        conversations=listed,
        matching=matching,
        live=live,
        near_wall=near_wall,
        totals=totals,
        platforms={**platforms},
        spending=spent,
    )


def require_records(home: Home) -> None:
    """Refuse a database of ours that has lost its contents, which would pass for a new one."""
    if home.store.path.exists() and not home.store.path.stat().st_size and home.database_path.exists():
        with hermes_database(home) as database:
            if database.recent_sessions(home.path, 1):
                raise StoreUnusable(
                    "the plugin's database is an empty file, although Hermes has chats",
                    "Stop Hermes, and restore the file or delete it to start afresh; chats themselves are safe.",
                )


def unrecorded_compaction(home: Home, database: Database, last_on: str, now_on: str) -> int:
    """The size from which Hermes has compacted a session since its last turn, or zero. `/compress` fires no hook."""
    seen = usage.stored_reading(home.store, last_on)
    is_compacted = last_on in database.lineage(now_on) and _is_old(seen, database.compaction_mark(now_on))
    return (seen.used or 0) if is_compacted else 0


def _is_old(seen: usage.StoredReading, mark: str) -> bool:
    return bool(seen.used and mark and seen.used_at != mark)


def _spending(home: Home, platform: str) -> Spending:
    store, cap = home.store, home.settings("").daily_tokens
    needs = max((row.needs for row in progress.held(store)), default=0)
    waiting = str(at_cap(cap or 0, needs)) if needs > spending.left_today(home) else ""
    return Spending(
        days=spending.days(store, platform), daily_tokens=cap, used_today=spending.used_today(store), waiting=waiting
    )


def gateway_state(home: Home) -> Literal["running", "stopped", "without_plugin"]:
    """Whether a gateway serves `home`, and has loaded the plugin."""
    running = config.gateway_pids(home.path)
    if not running:
        return "stopped"
    return "running" if json.loads(home.store.note("gateway") or "{}").get("pid") in running else "without_plugin"


@contextlib.contextmanager
def hermes_database(home: Home) -> Iterator[Database]:
    """Like `Home.database`, but raises DatabaseUnusable, also for damage that only a query finds."""
    with contextlib.ExitStack() as stack:
        try:
            database = stack.enter_context(home.database())
        except Refusal as refusal:
            raise DatabaseUnusable(*refusal.args) from refusal
        try:
            yield database
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.OperationalError):
                raise
            home.store.verify()  # the damage may be ours
            raise DatabaseUnusable.of("database_unreadable", path=database.path, detail=error) from error


def describe(home: Home, database: Database, chosen: list[Conversation]) -> list[Listed]:
    """The rows of these conversations. One whose session Hermes has deleted is left out."""
    labels = database.labels([conversation.session_id for conversation in chosen])
    stored = usage.stored_readings(home.store, labels)
    return [_row(home, database, c, labels[c.session_id], stored) for c in chosen if c.session_id in labels]


def shown(text: str) -> str:
    """Someone's text, fit for a list: without secrets or controls, and on one line."""
    return mask(printable(mask(text).text)).text if text else ""


def moment(seconds: float) -> str:
    """A time as JSON has it."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _row(
    home: Home,
    database: Database,
    conversation: Conversation,
    label: Label,
    stored: Mapping[str, usage.StoredReading],
) -> Listed:
    key, session_id = conversation.key, conversation.session_id
    if label.is_ended:
        moved_to = _moved_to(database, conversation)
        if moved := database.labels([moved_to]).get(moved_to):
            session_id, label = moved_to, label._replace(title=moved.title)
    seen = stored.get(session_id)
    if seen and seen.used and seen.wall and seen.used_at == database.compaction_mark(session_id):
        used, wall, model, is_counted = seen.used, seen.wall, seen.model, True
        share = _share(conversation) if session_id == conversation.session_id else 0
    else:
        weight = weigh(home, database, session_id)
        reading, is_counted = weight.reading, weight.is_counted
        used, wall, model, share = reading.used, reading.limits.wall, reading.model, reading.share
    platform, chosen = conversation.platform or label.platform, notices.state_of(home.store, key)
    cycle, settings = _cycle(chosen, session_id) if is_counted else Cycle(), home.settings(platform)
    by_messages, user, chat = _by_messages(share, used, wall), shown(label.user), shown(label.chat)
    return Listed(
        key=key,
        platform=shown(platform),
        user=user,
        chat=chat,
        who=_who(key, user, chat),
        title=shown(label.title),
        session_id=session_id,
        model=shown(model),
        used=used,
        wall=wall,
        percent=int(share) if by_messages else 100 * used // wall,
        estimated=not is_counted,
        growth=cycle.growth,
        turns_left=None if by_messages else cycle.turns_left(used, wall),
        last_active=moment(conversation.updated_at),
        notices=chosen.mode_under(settings) if settings.notices else "off",
        muted=chosen.mode == "mute",
        spent=spending.of_conversation(home.store, database, key, session_id),
    )


def _who(key: str, user: str, chat: str) -> str:
    return common.who(user, chat) or ("Terminal" if key.startswith(conversations.terminal_key("")) else "Unknown")


def _by_messages(share: float, used: int, wall: int) -> bool:
    """Whether the gateway's limit on messages is the nearer one."""
    return share > 100 * used / wall + 1


def _moved_to(database: Database, conversation: Conversation) -> str:
    """`/compress`, `/resume` and `/branch` move a chat between two turns."""
    return database.newest_in_lineage(database.routed_session(conversation.key) or conversation.session_id)


def _cycle(chosen: notices.NoticeState, session_id: str) -> Cycle:
    cycle = Cycle.load(chosen.cycle)
    return cycle if cycle.session_id == session_id else Cycle()


def _share(conversation: Conversation) -> float:
    return conversation.share or 0.0


def _with_shares(home: Home, unranked: list[Conversation], now_on: Mapping[str, str]) -> list[Conversation]:
    """These have moved since their last turn. A session that was returned to has a reading."""
    stored = usage.stored_readings(home.store, [*(c.session_id for c in unranked), *now_on.values()])
    shares = {id_: 100 * seen.used / seen.wall for id_, seen in stored.items() if seen.used and seen.wall}
    return [dataclasses.replace(c, share=shares.get(now_on.get(c.session_id, c.session_id))) for c in unranked]


def _arranged(
    home: Home,
    database: Database,
    found: list[Conversation],
    now_on: Mapping[str, str],
    shrunk: set[str],
    search: str,
    order: str,
) -> list[Conversation]:
    """Those that show every word of `search`, or have it as their id, in `order`. Equals stay as they are."""
    words = fold(search).split()
    stored = usage.stored_readings(home.store, [c.session_id for c in found]) if order == "forecast" else {}
    needs_labels = words or order in ("user", "title")
    labels = database.labels([*(c.session_id for c in found), *now_on.values()]) if needs_labels else {}
    labels |= {
        old: labels[old]._replace(title=labels[new].title) for old, new in now_on.items() if {old, new} <= labels.keys()
    }

    def names(c: Conversation) -> tuple[str, str, str]:
        label = labels.get(c.session_id) or Label()
        return _who(c.key, label.user, label.chat), c.platform or label.platform, label.title or UNTITLED

    def has_words(c: Conversation) -> bool:
        texts, ids = names(c), (c.key.lower(), now_on.get(c.session_id, c.session_id).lower())
        wanted, unmasked = [word for word in words if word not in ids], fold(" ".join(texts))
        if not all(word in unmasked for word in wanted):  # masking is slow, so it comes second
            return False
        return all(any(word in fold(text) and word in fold(shown(text)) for text in texts) for word in wanted)

    def turns_left(c: Conversation) -> float:
        seen, share, left = stored.get(c.session_id), _share(c), None
        is_counted = c.session_id not in shrunk and now_on.get(c.session_id, c.session_id) == c.session_id
        if is_counted and seen and seen.used and seen.wall and not _by_messages(share, seen.used, seen.wall):
            left = _cycle(notices.state_of(home.store, c.key), c.session_id).turns_left(seen.used, seen.wall)
        return 0 if share >= 100 else left or (1 if share >= URGENT else math.inf)

    keys: dict[str, Callable[[Conversation], Any]] = {
        "fullest": lambda c: -_share(c),
        "forecast": turns_left,
        "recent": lambda c: -c.updated_at,
        "user": lambda c: fold(printable(names(c)[0])),
        "platform": lambda c: c.platform,
        "title": lambda c: fold(printable(names(c)[2])),
    }
    return sorted(filter(has_words, found) if words else found, key=keys[order])


def _why_empty(listing: Listing, args: argparse.Namespace) -> str:
    if not listing["platforms"]:
        return "No live conversations. One is listed from its first reply with the plugin enabled."
    if not listing["live"]:
        others = printable(", ".join(filter(None, listing["platforms"])))
        return f"No live conversations on {args.platform!r}. There are some on: {others}."
    return f"No live conversation matches {args.search!r}."


def _cells(row: Listed) -> tuple[str, ...]:
    used = "~" * row["estimated"] + size(row["used"])
    unknown = "near the wall" if row["percent"] >= URGENT else "-"
    forecast = "at the wall" if row["percent"] >= 100 else count(n, "turn") if (n := row["turns_left"]) else unknown
    return (
        row["who"],
        row["platform"],
        row["title"] or UNTITLED,
        f"{common.gauge(row['percent'], 10)} {row['percent']:3d}% {used}/{size(row['wall'])}",
        forecast,
        _ago(datetime.fromisoformat(row["last_active"])),
        "muted" if row["muted"] else row["notices"],
        *_spent_cells(row["spent"]),
        printable(row["session_id"]),
    )


def _spent_cells(spent: spending.Spent) -> tuple[str, str, str]:
    return spending.shown(spent["chat"]), f"~{size(spent['added_tokens'])}", spending.shown(spent["extraction"])


def _ago(then: datetime) -> str:
    seconds = (datetime.now(UTC) - then).total_seconds()
    units = ((86400, "d"), (3600, "h"), (60, "min"))
    return next((f"{int(seconds // length)} {unit} ago" for length, unit in units if seconds >= length), "just now")


def _print_table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    from rich.console import Console  # Hermes' own; late, since the dashboard and `check` draw no table
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        overflow: Literal["ellipsis", "crop"] = "ellipsis" if common.can_draw() else "crop"
        table.add_column(heading, max_width=_WIDEST.get(heading), no_wrap=True, overflow=overflow)
    for row in rows:
        table.add_row(*row)
    for line in Console(width=10_000, markup=False, emoji=False).render_lines(table, pad=False):
        print("".join(segment.text for segment in line).rstrip())
