"""The verbs on a repository's packets, which need no Hermes. Of them only `create` writes."""

import argparse
import contextlib
import io
import json
import os
import sys
from pathlib import Path
from typing import Any

from ..base.errors import Refusal
from ..packets.advice import LOCALES, Advice, advise
from ..packets.packet import PacketMasker, TaskState, Verification, new_packet, read_packet, write_packet
from ..packets.repository import NotedTasks, find_task_state, read_repo

_REPEATABLE = {
    "--completed": "work that is finished",
    "--verified": "a check that passed",
    "--failing": "a check that fails",
    "--not-run": "a check that was not run",
    "--blocker": "something in the way",
    "--do-not-touch": "something to leave alone",
}
_GATES = {"--verified": "passed", "--failing": "fails", "--not-run": "was not run"}


def add_create_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--goal", required=True, metavar="TEXT", help="what the work is for")
    parser.add_argument("--next", required=True, metavar="TEXT", help="the task to take up next")
    parser.add_argument("--repo", default=".", metavar="FOLDER", help="where the work is (default: here)")
    parser.add_argument("--in-progress", default="", metavar="TEXT", help="work that is half done")
    for flag, meaning in _REPEATABLE.items():
        parser.add_argument(flag, action="append", default=[], metavar="TEXT", help=f"{meaning}; repeatable")
    parser.add_argument(
        "--auto-task-state", action="store_true", help="add bullets from PROGRESS.md, README.md and docs/*.md"
    )
    parser.add_argument("--output-dir", metavar="FOLDER", help="where to write (default: <repo>/.hermes/handoffs)")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def create(args: argparse.Namespace) -> None:
    folder = _path(args.repo)
    if not os.path.isdir(folder):
        raise Refusal(f"--repo {folder} {'is not a folder' if os.path.exists(folder) else 'does not exist'}")
    screen = PacketMasker()
    goal = screen(args.goal.strip(), "--goal")
    if not goal:
        raise Refusal("--goal must not be blank")
    found = find_task_state(folder, screen) if args.auto_task_state else NotedTasks()

    def items(flag: str, field: str = "") -> list[str]:
        given = getattr(args, flag[2:].replace("-", "_"))
        texts = dict.fromkeys(text.strip() for text in ([given] if isinstance(given, str) else given))
        typed = [screen(text, flag) for text in texts if text]
        return typed + [item for item in found.items.get(field, []) if item not in typed]

    next_tasks = items("--next", "next_recommended_task")
    if not next_tasks:
        raise Refusal("--next must not be blank, unless --auto-task-state finds a next step")
    state = TaskState(
        completed_work=items("--completed", "completed_work"),
        in_progress="\n".join(items("--in-progress", "in_progress")),
        known_blockers=items("--blocker", "known_blockers"),
        do_not_touch=items("--do-not-touch", "do_not_touch"),
        next_recommended_task=next_tasks[0],
    )
    gates = Verification(
        verified_gates=items("--verified"), failing_gates=items("--failing"), not_run_gates=items("--not-run")
    )
    repo = read_repo(folder, screen)
    twin, path = write_packet(
        new_packet(goal, repo, state, gates, screen.secrets),
        _path(args.output_dir) if args.output_dir else folder / ".hermes" / "handoffs",
    )
    for reason in found.skipped:
        print(f"warning: skipped: {reason}", file=sys.stderr)
    if args.json:
        print(json.dumps({"markdown": str(twin), "json": str(path), "redaction_count": screen.secrets}, indent=2))
    else:
        print(f"markdown: {twin}\njson: {path}")


def add_resume_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="a packet's JSON file")
    parser.add_argument("--markdown", action="store_true", help="put a Markdown heading first")


def resume(args: argparse.Namespace) -> None:
    path = Path(os.path.expanduser(args.file))
    if (real := path.resolve()).name == "handoff.json" and os.path.isfile(real.with_name("04-index.json")):
        from ..handoff.sweeping import require_standing  # only a chat's packet needs Hermes' database

        require_standing(real)
    prompt = read_packet(path).resume_prompt
    text = f"## Resume Prompt\n\n{prompt}" if args.markdown else prompt
    if not hasattr(sys.stdout, "buffer"):
        sys.stdout.write(text)
        return
    # As bytes, since the text layer would translate line ends and lose what the console's encoding lacks.
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode("utf-8", "replace"))
    sys.stdout.buffer.flush()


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
    parser.add_argument(
        "--locale", choices=LOCALES.values(), metavar="CODE", help="of plain output (default: Hermes' language, or en)"
    )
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


def _advise(args: argparse.Namespace, explicit: bool) -> Advice:
    gates = {"verified_gates": args.verified, "failing_gates": args.failing, "not_run_gates": args.not_run}
    return advise(
        _path(args.repo),
        args.goal,
        args.next,
        args.in_progress,
        gates,
        reads_notes=args.auto_task_state,
        explicit=explicit,
    )


def _print(args: argparse.Namespace, verb: str, advice: Advice, report: dict[str, Any]) -> int:
    for reason in advice.skipped:
        print(f"warning: skipped: {reason}", file=sys.stderr)
    if args.json:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # JSON is UTF-8, whatever the console is
        print(json.dumps({"success": True, **report}, indent=2, ensure_ascii=False))
    else:
        print(advice.prose(verb, args.locale or _locale(args)))
    return 2 if advice.level == "block" else 0


def _locale(args: argparse.Namespace) -> str:
    """The language of Hermes' terminal, or else English."""
    with contextlib.suppress(ImportError, Refusal):  # there may be no Hermes, and `check` names a broken file
        from ..host import config
        from ..state.settings import Configuration
        from .common import home_path

        home = home_path(args)
        configuration = Configuration(config.load(home), config.Variables(home, lambda _: None))
        return LOCALES[configuration.settings("cli").language or "en"]
    return "en"


def _path(text: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(text)))
