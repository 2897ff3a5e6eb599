"""`weigh`: how full a session is, by which inputs, and what to do."""

import argparse
import contextlib
from typing import Any

from ..commands.listing import shown
from ..commands.status import status_of
from ..core.errors import Refusal
from ..handoff.chains import read_links
from ..home import Home
from ..host import overview
from ..host.limits import configured_threshold
from ..messages import Catalogue
from ..messages.numbers import bar, size
from ..usage import gain
from ..usage import weight as weighing
from . import common

_LISTED = 20
_TRANSCRIPT = "Hermes' database"
_EXPLANATION = f"""
The wall is where the session stops growing: Hermes' compaction threshold, or with compression off,
the window less the reserved output. Below {gain.GATE}% of it the verdict is STAY HERE, as it is when a
handoff would free less than a tenth of the wall. From 85% it is HAND OFF NOW, and so it is above {gain.GATE}%
with over 400 live rows, 250 tool calls, 4 active hours, or a change of topic."""


def add_weigh_arguments(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--session-id", metavar="ID", help="the session (default: the one used last)")
    which.add_argument("--list", action="store_true", help=f"the {_LISTED} sessions used last, a line each")
    parser.add_argument("--explain", action="store_true", help="add how the verdict is reached")
    common.add_json(parser)


def weigh(args: argparse.Namespace) -> None:
    home = common.open_home(args, read_only=True)
    with home.database() as database:
        recent = overview.recent_sessions(database, home.path, _LISTED + 1) if args.list else {}
        ids = [*recent][:_LISTED] if args.list else [common.choose_session(home, database, args.session_id)]
    continuations = _continuations(home, recent)
    reports = [_report(home, session_id, continuations.get(session_id)) for session_id in ids]
    if args.json:
        return common.print_json(reports if args.list else reports[0])
    for report in reports:
        drawn = bar(report["percent"], 20, *(("█", "░") if common.can_draw() else ("#", "-")))
        gauge = f"[{drawn}] {report['percent']:3d}%  {size(report['tokens'])}/{size(report['wall'])}"
        if args.list:
            print(f"{report['session_id']}  {gauge:40}  {report['verdict']:13}  {report['title']}")
            continue
        print(f"{report['session_id']}  {report['title']}\n{gauge}\n")
        for name, source in report["sources"].items():
            value = f"{report[name]:,}" if isinstance(report[name], int) else str(report[name] or "unknown")
            print(f"  {name.replace('_', ' '):22}{value:>12}  {source}")
        print(f"\n{report['verdict']}: {report['reason']}")
    if len(recent) > _LISTED:
        print(f"These are the {_LISTED} sessions used last. `list` shows the live conversations, fullest first.")
    if args.explain:
        print(_EXPLANATION)


def _continuations(home: Home, last_used: dict[str, float]) -> dict[str, str]:
    """The child of each of these sessions that was handed off, and has not been used since."""
    with contextlib.suppress(Refusal):  # `check` names a broken file
        return {
            link.parent: link.child
            for link in read_links(home.chains_file)
            if link.parent in last_used and not link.undone
            if link.time is None or link.time.timestamp() >= last_used[link.parent]
        }
    return {}


def _report(home: Home, session_id: str, child: str | None) -> dict[str, Any]:
    status = status_of(home, session_id)
    weight = status.weight
    reading, activity, session = weight.reading, weight.gain.activity, weight.session
    limits, live = reading.limits, weight.limits_source == weighing.LIVE
    threshold, threshold_source = configured_threshold(home.config, session)
    worked_out = "Hermes' compressor, given the above" if limits.compacts else "the window less reserved output"
    inputs = {
        "model": (reading.model, weighing.LIVE if live else _TRANSCRIPT),
        "window": (limits.window, weight.limits_source),
        "configured_threshold": (threshold, threshold_source),
        "effective_threshold": (round(limits.wall / limits.window, 3), "wall / window"),
        "wall": (limits.wall, weighing.LIVE if live else worked_out),
        "tokens": (reading.used, weight.tokens_source),
        "after_handoff": (weight.gain.after, "an estimate: overhead plus the carry"),
        "live_rows": (activity.live_rows, _TRANSCRIPT),
        "archived_rows": (activity.archived_rows, _TRANSCRIPT),
        "tool_calls": (activity.tool_calls, "live rows"),
        "api_calls": (session.api_calls, _TRANSCRIPT),
        "active_minutes": (round(activity.active_seconds / 60), "gaps under 10 minutes"),
        "elapsed_minutes": (round(activity.elapsed_seconds / 60), "first to last message"),
    }
    return {
        "session_id": session_id,
        "title": shown(session.title),
        "percent": int(reading.share),
        "verdict": "HANDED OFF" if child else status.verdict,
        "reason": f"it goes on in {child}" if child else Catalogue().render(status.reasons),
        "handed_off_to": child,
        "compacts": limits.compacts,
        **{name: value for name, (value, _) in inputs.items()},
        "sources": {name: source for name, (_, source) in inputs.items()},
    }
