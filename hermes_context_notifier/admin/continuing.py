"""`continue`: the engine, headless."""

import argparse
import dataclasses
import sys
from pathlib import Path
from typing import Any

from ..base import quoting
from ..base.errors import Refusal
from ..base.files import read_text
from ..base.messages import Catalogue, size
from ..base.text import printable
from ..chat.presenters import receipt
from ..handoff import engine, plan
from ..handoff.engine import Child, run_headless_turn
from ..host import config, local
from ..host.database import Database
from ..host.sessions import writing
from ..state import history, usage
from ..state.home import Home
from ..state.masking import mask
from . import common

MAX_BRIEF_BYTES = 2**20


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
            planned = plan.make_plan(looking, database, weight, chain, request, history.read(database, chain.parts))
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
    child = handoff.child
    _warn_if_clipped(request.brief, child.plan)
    result = {
        **_facts(child.plan),
        "child": child.id,
        "export": child.export.folder,
        "verified": True,
        "reply": None,
    }
    if not args.json:
        closing = f"session_id: {child.id}\nexport: {child.export.folder}\nresume: hermes --resume {child.id}"
        print(receipt(Catalogue(), handoff, closing), flush=True)
    if args.task and not args.no_kickoff:
        result["reply"] = _kick_off(home, child, args)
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
    if (args.skills or args.work_turns) and local.runs_terminals():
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


def _kick_off(home: Home, child: Child, args: argparse.Namespace) -> str:
    settings = dataclasses.replace(
        child.run_settings, skills=args.skills, max_turns=args.work_turns or child.run_settings.max_turns
    )
    try:
        return run_headless_turn(home, child.id, args.task, settings)
    except Refusal as refusal:
        raise Refusal(f"{child.id} is seeded, but its task failed: {refusal}") from refusal


def _facts(planned: plan.Plan) -> dict[str, Any]:
    counts = {name: value for name, value in dataclasses.asdict(planned.carry).items() if isinstance(value, int)}
    return {
        "parent": planned.weight.session.id,
        "title": planned.title,
        "tokens_before": planned.weight.reading.used,
        "tokens_after": planned.size,
        "carry": {**counts, "masked": planned.masked},
    }


def _show_plan(args: argparse.Namespace, planned: plan.Plan, verdict: str, needs_force: bool) -> None:
    if args.json:
        return common.print_json({**_facts(planned), "dry_run": True, "verdict": verdict, "needs_force": needs_force})
    carry = planned.carry
    print(f"Would continue {planned.weight.session.id} as: {printable(planned.title)}")
    print(f"Size: {size(planned.weight.reading.used)} now, about {size(planned.size)} after")
    print(f"Carry: {carry.user_whole} of {carry.user_total} user messages whole, {carry.decisions} decisions")
    print(f"Verdict: {verdict}{'; a real run needs --force' if needs_force else ''}. Nothing was changed.")
