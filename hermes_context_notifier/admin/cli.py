"""The command line: `hermes-handoff <verb>`, and the same as `hermes carry <verb>`."""

import argparse
import importlib
import io
import os
import sqlite3
import sys
from collections.abc import Sequence
from typing import NoReturn

from ..base.errors import Refusal, cause, place_of

# Each verb's module, its function there, and its help. Modules load on use, so `create` needs no Hermes.
VERBS = {
    "list": ("listing", "show", "the live conversations, fullest first, and what the plugin has done"),
    "weigh": ("sessions", "weigh", "how full a session is, and whether to hand it off"),
    "export": ("sessions", "export", "write a session out as files"),
    "brief": ("sessions", "brief", "print a chain as one Markdown document, for a person or another agent"),
    "continue": ("sessions", "hand_off", "hand a session off to a fresh one"),
    "chains": ("sessions", "chains", "show which session continues which"),
    "decisions": ("sessions", "decisions", "list the decisions of a session's chain"),
    "create": ("packets", "create", "write a handoff packet for a repository"),
    "resume": ("packets", "resume", "print a packet's resume prompt"),
    "doctor": ("packets", "doctor", "say whether work in a repository is ready for a packet"),
    "prepare": ("packets", "prepare", "preview a packet without writing it"),
    "watch": ("packets", "watch", "say whether the work so far calls for a packet"),
    "check": ("check", "check", "find out whether the plugin works, and what to do if not"),
    "install-tab": ("check", "install", "put the Context tab in Hermes' dashboard, after installing a wheel"),
    "forget": ("sessions", "forget", "remove what the plugin has stored"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message} (see {self.prog} --help)")


def build_parser(prog: str, verbs: Sequence[str] = tuple(VERBS)) -> argparse.ArgumentParser:
    """Only `verbs` get their arguments."""
    parser = _Parser(prog=prog, description="Weigh, export and hand off Hermes sessions.", allow_abbrev=False)
    parser.add_argument("-p", "--profile", metavar="NAME", help="a Hermes profile")
    subparsers = parser.add_subparsers(dest="verb", metavar="VERB", required=True)
    for verb, (module_name, function, meaning) in VERBS.items():
        own = subparsers.add_parser(
            verb, help=meaning, description=f"{meaning[0].upper()}{meaning[1:]}.", allow_abbrev=False
        )
        if verb in verbs:
            module = importlib.import_module(f".{module_name}", __package__)
            getattr(module, f"add_{function}_arguments")(own)
            own.add_argument("-p", "--profile", metavar="NAME", default=argparse.SUPPRESS, help="a Hermes profile")
            own.set_defaults(run=getattr(module, function))
    return parser


def main(argv: Sequence[str] | None = None, prog: str = "hermes-handoff") -> int:
    arguments = sys.argv[1:] if argv is None else list(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        args = build_parser(prog, [verb for verb in VERBS if verb in arguments]).parse_args(arguments)
        status: int | None = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        print(f"error: {' '.join(_describe(error).split())}", file=sys.stderr)
        return 2
    return status or 0


def _describe(error: Exception) -> str:
    from ..state.masking import mask

    if isinstance(error, ModuleNotFoundError):
        return f"this needs Hermes, and {error.name} is not installed here; run it as `hermes carry`"
    if place := place_of(error):
        return f"{place}: {getattr(error, 'strerror', None) or cause(error)}"
    expected = isinstance(error, Refusal | OSError | sqlite3.Error)
    return mask(str(cause(error)) if expected else f"unexpected {type(error).__name__}: {error}").text
