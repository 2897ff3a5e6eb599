"""`doctor`, `prepare` and `watch`: whether work is ready for a packet. They need no Hermes, and write nothing."""

import argparse
import io
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..packets.advice import Advice

_GATES = {"--verified": "passed", "--failing": "fails", "--not-run": "was not run"}


def add_prepare_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--repo", default=".", metavar="FOLDER", help="where the work is (default: here)")
    parser.add_argument("--goal", default="", metavar="TEXT", help="what the work is for")
    parser.add_argument("--next", default="", metavar="TEXT", help="the task to take up next")
    parser.add_argument("--in-progress", default="", metavar="TEXT", help="work that is half done")
    for flag, result in _GATES.items():
        parser.add_argument(
            flag, action="append", default=[], metavar="TEXT", help=f"a check that {result}; repeatable"
        )
    parser.add_argument(
        "--auto-task-state",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="read PROGRESS.md, README.md and docs/*.md (default: yes)",
    )
    parser.add_argument("--locale", choices=("en", "zh-TW"), default="zh-TW", help="of plain output (default: zh-TW)")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_doctor_arguments(parser: argparse.ArgumentParser) -> None:
    add_prepare_arguments(parser)
    parser.add_argument("--explicit-request", action="store_true", help="the user has asked for a handoff")


def add_watch_arguments(parser: argparse.ArgumentParser) -> None:
    add_doctor_arguments(parser)
    parser.add_argument("--tool-calls", type=int, default=0, metavar="N", help="tool calls made so far")
    parser.add_argument("--elapsed-minutes", type=int, default=0, metavar="N", help="minutes worked so far")
    parser.add_argument(
        "--dirty-threshold", type=int, default=1, metavar="N", help="changed files that raise a signal (default: 1)"
    )


def doctor(args: argparse.Namespace) -> int:
    advice = _advise(args, args.explicit_request)
    return _print(args, "doctor", advice, {"recommendation": advice.recommendation()})


def prepare(args: argparse.Namespace) -> int:
    advice = _advise(args, explicit=True)
    return _print(args, "prepare", advice, {"preview": advice.preview()})


def watch(args: argparse.Namespace) -> int:
    advice = _advise(args, args.explicit_request)
    advice.watch(args.tool_calls, args.elapsed_minutes, args.dirty_threshold)
    report = {
        "level": advice.level,
        "watch_signals": advice.watch_signals,
        "recommendation": advice.recommendation(),
        "preview": advice.preview() if advice.level == "prepare" else None,
        "would_write": False,
    }
    return _print(args, "watch", advice, report)


def _advise(args: argparse.Namespace, explicit: bool) -> "Advice":
    from ..packets.advice import StatedWork, advise  # late: building the parser must not load pydantic

    folder = Path(os.path.abspath(os.path.expanduser(args.repo)))
    gates = {"verified_gates": args.verified, "failing_gates": args.failing, "not_run_gates": args.not_run}
    return advise(StatedWork(folder, args.goal, args.next, args.in_progress, gates, args.auto_task_state, explicit))


def _print(args: argparse.Namespace, verb: str, advice: "Advice", report: dict[str, Any]) -> int:
    for reason in advice.skipped:
        print(f"warning: skipped: {reason}", file=sys.stderr)
    if args.json:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # JSON is UTF-8, whatever the console is
        print(json.dumps({"success": True, **report}, indent=2, ensure_ascii=False))
    else:
        print(advice.prose(verb, args.locale))
    return 2 if advice.level == "block" else 0
