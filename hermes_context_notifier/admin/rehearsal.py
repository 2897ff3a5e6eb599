"""A handoff, a search and an undo, through the real engine and Hermes' own writer, in a home that is then removed.

It runs in a process of its own, since Hermes notes its home on import, and keeps logs and databases open there.
"""

import os
import subprocess
import sys
from pathlib import Path

from ..base.errors import Refusal
from ..chat.readiness import describe
from ..handoff import engine
from ..handoff.plan import Request
from ..host import config, current_home, sessions
from ..memory import search
from ..state.home import Home

_SECONDS = 120
_PACKAGE = Path(__file__).parents[1]
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {_PACKAGE.name}.admin.rehearsal import main; main()"
_CODEWORD = "heliotrope"


def rehearse() -> str:
    """What failed, or "" if nothing did."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith(config.OUR_VARIABLES)}
    path = [*(os.path.abspath(entry) for entry in sys.path if entry), str(_PACKAGE.parent)]
    with sessions.scratch_folder() as scratch:
        home = scratch / "hermes"
        home.mkdir()
        variables |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(scratch))
        variables |= {"HERMES_HOME": str(home), "HERMES_DISABLE_LAZY_INSTALLS": "1", "PYTHONIOENCODING": "utf-8"}
        command = [sys.executable, "-P", "-B", "-c", _PROGRAM, *path]
        try:
            done = subprocess.run(
                command, env=variables, capture_output=True, encoding="utf-8", errors="replace", timeout=_SECONDS
            )
        except subprocess.TimeoutExpired:
            return f"it did not end within {_SECONDS} seconds"
    last_line = done.stderr.strip().rpartition("\n")[2]
    return (last_line or f"it ended with status {done.returncode}") if done.returncode else ""


def main() -> None:
    """The other process. On a failure its last line says which step failed, and why."""
    step, home = "writing a session", Home(current_home())
    try:
        with sessions.writing(home.database_path, is_new=True) as writer:
            parent = writer.make_up(f"The codeword is {_CODEWORD}.")
            step, switcher = "handing off", engine.Detached(writer, parent)
            handoff = engine.hand_off_here(home, switcher, Request())
            if handoff.warning or _CODEWORD not in str(writer.transcript(handoff.child)):
                raise Refusal("the new session is not whole")
            step = "searching the earlier session"
            if _CODEWORD not in search.run_tool(home, handoff.child, {"message_id": 1}):
                raise Refusal("its first message is not found")
            step = "undoing the handoff"
            engine.undo(home, switcher)
    except Exception as error:
        sys.exit(f"while {step}, {' '.join(describe(error).split())}")
