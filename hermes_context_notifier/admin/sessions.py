"""The verbs on sessions: `weigh`, `export`, `brief`, `continue`, `chains`, `decisions` and `forget`."""

import argparse
import contextlib
import dataclasses
import sys
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from ..base import quoting
from ..base.errors import Refusal
from ..base.files import read_text
from ..base.messages import Catalogue, size
from ..base.text import printable
from ..chat import removal as removing
from ..chat.presenters import receipt
from ..chat.status import brief as brief_of
from ..chat.status import status_of
from ..handoff import engine, plan
from ..handoff.chains import Link, read_links
from ..handoff.engine import Handoff, export_session, run_headless_turn
from ..host import config, runs_terminals
from ..host.config import local_time
from ..host.database import Database, Label
from ..host.limits import configured_threshold
from ..host.sessions import writing
from ..memory import decisions as ledger
from ..state import history, usage
from ..state.home import Home
from ..state.masking import mask
from . import common
from .common import count
from .listing import shown

MAX_BRIEF_BYTES = 2**20
_LISTED = 20
_CARRY_COUNTS = (  # keys of `continue --json`
    *("user_total", "user_whole", "user_clipped", "user_omitted", "assistant_total", "assistant_carried"),
    *("decisions", "files", "commands", "errors"),
)
_TRANSCRIPT = "Hermes' database"
_EXPLANATION = f"""
The wall is where the session stops growing: Hermes' compaction threshold, or with compression off,
the window less the reserved output. Below {usage.GATE}% of it the verdict is STAY HERE, as it is when a
handoff would free less than a tenth of the wall. From 85% it is HAND OFF NOW, and so it is above {usage.GATE}%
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
        recent = database.recent_sessions(home.path, _LISTED + 1) if args.list else {}
        ids = [*recent][:_LISTED] if args.list else [common.choose_session(home, database, args.session_id)]
    continuations = _continuations(home, recent)
    reports = [_report(home, session_id, continuations.get(session_id)) for session_id in ids]
    if args.json:
        return common.print_json(reports if args.list else reports[0])
    for report in reports:
        drawn = common.gauge(report["percent"], 20)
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
    limits, live = reading.limits, weight.limits_source == usage.LIVE
    threshold, threshold_source = configured_threshold(home.config, session)
    worked_out = "Hermes' compressor, given the above" if limits.compacts else "the window less reserved output"
    if other := config.context_engine(home.config):
        worked_out = f"a guess, since the context engine {other} sets its own"
    inputs = {
        "model": (reading.model, usage.LIVE if live else _TRANSCRIPT),
        "window": (limits.window, weight.limits_source),
        "configured_threshold": (threshold, threshold_source),
        "effective_threshold": (round(limits.wall / limits.window, 3), "wall / window"),
        "wall": (limits.wall, usage.LIVE if live else worked_out),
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


def add_export_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("session", help="a session id")
    common.add_json(parser)


def export(args: argparse.Namespace) -> None:
    home = common.swept_home(args)
    with home.database() as database:
        session_id = database.require(args.session).id
    result = export_session(home, session_id, common.show_progress)
    counts = result.index["counts"]
    if args.json:
        return common.print_json({"folder": result.folder, **result.index})
    said = (("user_messages", "user message"), ("assistant_messages", "assistant message"), ("tool_calls", "tool call"))
    print(f"Exported {', '.join(count(counts[key], noun) for key, noun in said)} to {result.folder}")


def add_brief_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("session", nargs="?", help="a session id (default: the one used last)")
    common.add_json(parser)


def brief(args: argparse.Namespace) -> None:
    home = common.swept_home(args)
    with home.database() as database:
        session_id = common.choose_session(home, database, args.session)
    text = brief_of(home, session_id, plan.Request())
    if args.json:
        return common.print_json({"session_id": session_id, "brief": text})
    print(text, end="")


def add_hand_off_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("parent", help="the session to continue")
    parser.add_argument("--brief", metavar="FILE", help="notes to add to what is carried")
    parser.add_argument("--task", default="", metavar="TEXT", help="what the continuation starts on")
    parser.add_argument("--no-kickoff", action="store_true", help="carry the task as a note, and do not start it")
    parser.add_argument("--workdir", metavar="FOLDER", help="where the continuation works (default: the parent's)")
    parser.add_argument("--title", default="", metavar="TEXT", help="its title (default: the parent's, counted up)")
    parser.add_argument("--marker", metavar="WORD", help="the word to count with, in place of 'cont.'")
    parser.add_argument("--skills", default="", metavar="A,B", help="skills to load for the task")
    parser.add_argument(
        "--seed-turns", type=common.positive, metavar="N", help="iterations for reading, under read: full"
    )
    parser.add_argument(
        "--work-turns", type=common.positive, metavar="N", help="iterations for the task (default: the parent's)"
    )
    parser.add_argument("--force", action="store_true", help="hand off although the verdict is STAY HERE")
    parser.add_argument("--dry-run", action="store_true", help="say what would happen, and change nothing")
    common.add_json(parser)


def hand_off(args: argparse.Namespace) -> None:
    request, looking = _request(args), common.open_home(args, read_only=True)
    with looking.database() as database:
        parent = common.choose_session(looking, database, args.parent)
        _require_not_live(looking, database, parent)
        weight, chain = plan.measure(looking, database, parent)
        verdict, reasons = usage.verdict(weight.reading, weight.gain)
        needs_force = verdict is usage.Verdict.STAY and not args.force
        if args.dry_run:
            planned = plan.make_plan(looking, database, weight, chain, request)
            _warn_if_clipped(request.brief, planned)
            return _show_plan(args, planned, verdict, needs_force)
    if needs_force:
        raise Refusal(
            f"{parent} is at {int(weight.reading.share)}% and should stay ({Catalogue().render(reasons)});"
            " --force hands it off anyway"
        )
    home = common.open_home(args, read_only=False)
    with writing(home.database_path) as writer:
        handoff = engine.hand_off_here(home, engine.Detached(writer, parent), request, common.show_progress)
    _warn_if_clipped(request.brief, handoff.plan)
    result = {
        **_facts(handoff.plan),
        "child": handoff.child,
        "export": handoff.export.folder,
        "verified": True,
        "reply": None,
    }
    if not args.json:
        closing = (
            f"session_id: {handoff.child}\nexport: {handoff.export.folder}\nresume: hermes --resume {handoff.child}"
        )
        print(receipt(Catalogue(), handoff, closing), flush=True)
    if args.task and not args.no_kickoff:
        result["reply"] = _kick_off(home, handoff, args)
    if args.json:
        common.print_json(result)
    elif result["reply"]:
        print(f"\n{result['reply']}")


def _request(args: argparse.Namespace) -> plan.Request:
    brief = read_text(Path(args.brief).expanduser(), MAX_BRIEF_BYTES).strip() if args.brief else ""
    if args.brief and not brief:
        raise Refusal(f"--brief {args.brief} is empty")
    if args.task and args.no_kickoff:
        brief = f"{brief}\n\nThe next task, not yet started: {args.task}".strip()
    if (args.skills or args.work_turns) and runs_terminals():
        raise Refusal("this Hermes takes no --skills or --work-turns for a stored session")
    workdir = Path(args.workdir).expanduser().absolute() if args.workdir else None
    if workdir and not workdir.is_dir():
        raise Refusal(f"--workdir {workdir} is not a folder")
    return plan.Request(args.task, brief, args.title, args.marker, str(workdir or ""), "cli", args.seed_turns)


def _warn_if_clipped(brief: str, planned: plan.Plan) -> None:
    if brief and quoting.quote(mask(brief).text.strip()) not in planned.seed:
        print("warning: the brief is clipped to fit the carry; shorten it, or raise carry_budget", file=sys.stderr)


def _require_not_live(home: Home, database: Database, parent: str) -> None:
    lineage = database.lineage(parent)
    keys = {session.key for session in map(database.session, lineage) if session and session.key}
    still_open = not database.require(parent).end_reason
    routed = any(database.routed_session(key) in (*lineage, *([None] if still_open else [])) for key in keys)
    if routed and config.gateway_pids(home.path):
        raise Refusal(
            f'{parent} is a live chat of the running gateway; write "handoff" in that chat, or stop the gateway'
        )


def _kick_off(home: Home, handoff: Handoff, args: argparse.Namespace) -> str:
    settings = dataclasses.replace(
        handoff.run_settings, skills=args.skills, max_turns=args.work_turns or handoff.run_settings.max_turns
    )
    try:
        return run_headless_turn(home, handoff.child, args.task, settings)
    except Refusal as refusal:
        raise Refusal(f"{handoff.child} is seeded, but its task failed: {refusal}") from refusal


def _facts(planned: plan.Plan) -> dict[str, Any]:
    work = planned.carry.work
    counts = {name: getattr(planned.carry, name) for name in _CARRY_COUNTS}
    return {
        "parent": planned.weight.session.id,
        "title": planned.title,
        "tokens_before": planned.weight.reading.used,
        "tokens_after": planned.size,
        "carry": {
            **counts,
            "changed_files": len(work.changed),
            "open_todos": len(work.open_todos),
            "masked": planned.masked,
        },
    }


def _show_plan(args: argparse.Namespace, planned: plan.Plan, verdict: str, needs_force: bool) -> None:
    if args.json:
        return common.print_json({**_facts(planned), "dry_run": True, "verdict": verdict, "needs_force": needs_force})
    carry = planned.carry
    print(f"Would continue {planned.weight.session.id} as: {printable(planned.title)}")
    print(f"Size: {size(planned.weight.reading.used)} now, about {size(planned.size)} after")
    print(f"Carry: {carry.user_whole} of {carry.user_total} user messages whole, {carry.decisions} decisions")
    print(f"Verdict: {verdict}{'; a real run needs --force' if needs_force else ''}. Nothing was changed.")


def add_chains_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_json(parser)


def chains(args: argparse.Namespace) -> None:
    home = common.swept_home(args, for_chats=True)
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
        labels = database.labels(session_ids)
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
    date = local_time(link.time.timestamp(), "%Y-%m-%d %H:%M") if link.time else ""
    return printable(f"{link.child} {link.title} [{', '.join(filter(None, facts))}] {date}")


def add_decisions_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--session-id", metavar="ID", help="the session (default: the one used last)")
    parser.add_argument("--all", action="store_true", help="include the decisions that were replaced")
    common.add_json(parser)


def decisions(args: argparse.Namespace) -> None:
    home = common.swept_home(args)
    with home.database() as database:
        session_id = common.choose_session(home, database, args.session_id)
        chain = history.chain_of(home.store, database, session_id)
    current = ledger.current(home.store, chain)
    chosen = [each for each in ledger.everything(home.store, chain) if not each.forgotten] if args.all else current
    if args.json:
        return common.print_json([{**dataclasses.asdict(each), "current": each in current} for each in chosen])
    for decision in chosen:
        print(printable(decision.line()) + ("" if decision in current else " [replaced]"))
        print(f'    "{printable(decision.quote)}"')
    if not chosen:
        print(f"No decisions are recorded for {session_id}.")


def add_forget_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("conversation", nargs="?", help="a conversation's key, or the id of any session in it")
    what.add_argument("--older-than", type=common.positive, metavar="DAYS", help="all that has been unused this long")
    parser.add_argument("--dry-run", action="store_true", help="list it, and remove nothing")
    common.add_json(parser)


def forget(args: argparse.Namespace) -> None:
    home = common.open_home(args, read_only=True)
    if args.older_than:
        removal = removing.older_than(home, datetime.now() - timedelta(days=args.older_than), keeps_notes=False)
    else:
        removal = removing.conversation(home, args.conversation)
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
