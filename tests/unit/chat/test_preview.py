"""What fills a session, and the preview of its handoff."""

import dataclasses

import pytest

from hermes_context_notifier.base.errors import Refusal
from hermes_context_notifier.chat import commands
from hermes_context_notifier.chat.status import status_of, terminal_command
from hermes_context_notifier.handoff import engine, plan
from hermes_context_notifier.handoff.plan import Request
from hermes_context_notifier.host.limits import Limits
from hermes_context_notifier.host.sessions import SessionWriter
from hermes_context_notifier.host.work_state import LiveWork
from hermes_context_notifier.state import usage
from hermes_context_notifier.state.home import Home
from hermes_context_notifier.state.usage import Contents
from support import fingerprint

KEY = "ghp_" + "a1B2" * 9


def work(home, used=None, overhead=0):
    """A system prompt of 3K, 1K of talk and 9K of tool output."""
    home.chat("s", "word " * 400, "word " * 400, system_prompt="word " * 2400)
    call = {"id": "c", "function": {"name": "read_file", "arguments": ""}}
    home.db.append_message("s", "assistant", "", tool_calls=[call])
    home.db.append_message("s", "tool", "word " * 7200, tool_call_id="c")
    if used:
        usage.record(home.store, usage.Reading("s", used, Limits(200_000, 150_000, True)), "", overhead)


@pytest.mark.parametrize(
    ("used", "overhead", "expected"),
    [
        (18_000, 8_000, Contents(3000, 5000, 1000, 9000)),
        (28_000, 8_000, Contents(3000, 5000, 2000, 18_000)),
        (6_500, 0, Contents(1500, 0, 500, 4500)),
        (None, 0, Contents(0, 0, 1002, 9017)),
    ],
)
def test_the_parts_add_up_to_the_reading(home, used, overhead, expected):
    work(home, used, overhead)
    status = status_of(home, "s")
    assert dataclasses.astuple(status.contents) == pytest.approx(dataclasses.astuple(expected), rel=0.01)
    assert sum(dataclasses.astuple(status.contents)) == status.weight.reading.used


def test_a_new_continuation_is_measured_by_the_prompt_of_an_earlier_session(home):
    work(home, 18_000, 8_000)
    child = engine.hand_off_here(home, engine.Detached(SessionWriter(home.db), "s"), Request()).child
    assert dataclasses.astuple(status_of(home, child).contents)[:2] == (3000, 5000)


def test_the_preview_is_what_the_handoff_then_does_and_changes_nothing(home):
    work(home, 18_000, 8_000)
    home.db.append_message("s", "user", f"my token is {KEY}")
    home.db.close()
    home.store.close()
    before = fingerprint(home.path)
    preview = plan.preview(Home(home.path, read_only=True, traceless=True), "s", Request())
    assert fingerprint(home.path) == before
    assert plan.preview(home, "s", Request()) == preview
    home.store.close()
    assert {p: d for p, d in fingerprint(home.path).items() if not p.name.endswith(("-wal", "-shm"))} == before
    assert preview.masked == 1 and KEY not in preview.seed
    home.db = type(home.db)(db_path=home.database_path)
    child = engine.hand_off_here(home, engine.Detached(SessionWriter(home.db), "s"), Request())
    assert (preview.seed, preview.title, preview.size) == (child.plan.seed, child.plan.title, child.size)


def test_the_preview_names_the_live_work(home, caller):
    work(home, 18_000, 8_000)
    todos = ({"id": "1", "content": "paint", "status": "pending"},)
    live = LiveWork(todos, "finish", has_yolo=True)
    lines = commands.run(caller(live_work=lambda: live), commands.Command("preview")).splitlines()
    assert "Would go along: the goal, 1 open to-do." in lines
    assert "Would leave: /yolo, tool output (except what the work needs)." in lines


def test_an_empty_session_has_no_preview(home):
    home.chat("empty")
    with pytest.raises(Refusal, match="nothing has been said"):
        plan.preview(home, "empty", Request())


def test_the_terminal_command_names_the_profile_where_there_are_several(tmp_path):
    assert terminal_command(Home(tmp_path), "a b") == "hermes --resume 'a b'"
    (tmp_path / "profiles" / "work").mkdir(parents=True)
    assert terminal_command(Home(tmp_path), "s") == "hermes -p default --resume s"
    assert terminal_command(Home(tmp_path / "profiles" / "work"), "s") == "hermes -p work --resume s"
