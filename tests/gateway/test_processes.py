"""What loading the plugin, and the Hermes process that it starts, leave as it was."""

import json
import re

import pytest

from rig import Reply
from support import PluginRig, on_newer_host


@pytest.fixture(scope="module")
def t():
    with PluginRig(start=False, config={"approvals": {"mode": "manual"}}) as rig:
        yield rig
        assert rig.blocked == []


def session_in(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return re.search(r"session_id: (\S+)", done.stderr)[1]


def test_a_continuation_inherits_no_approval_and_waits_for_none(t):
    parent = session_in(t.cli("chat", "-Q", "-q", "Hello."))
    folder = t.root / "work" / "kept"
    folder.mkdir()
    removal = Reply("", tool_calls=[("terminal", {"command": f"rm -rf {folder}"})])
    t.model.script(removal, Reply("stopped"), when="Clear up")
    t.env["HERMES_YOLO_MODE"] = "1"
    try:  # Hermes would wait for an answer for longer than the rig does
        done = t.carry("continue", parent, "--force", "--task", "Clear up.", "--json")
    finally:
        del t.env["HERMES_YOLO_MODE"]
    assert json.loads(done.stdout)["reply"].endswith("stopped"), done.stderr
    assert folder.is_dir() and "BLOCKED" in t.last_turn().messages[-1]["content"]


@pytest.mark.skipif(on_newer_host(), reason="it switches by itself, with no plugin installed")
def test_loading_it_does_not_switch_to_the_sticky_profile():
    with PluginRig(start=False) as r:
        work = r.home / "profiles" / "work"
        work.mkdir(parents=True)
        (work / "config.yaml").write_text(json.dumps(r.config))
        (r.home / "active_profile").write_text("work")
        session = session_in(r.run(r.python, "-m", "hermes_cli.main", "-p", "default", "chat", "-Q", "-q", "Hello."))
        assert r.db("select id from sessions")[0]["id"] == session
        assert r.state("select * from conversations") and not (work / "plugin-data").exists()
        assert not (work / "state.db").exists() and r.blocked == []
