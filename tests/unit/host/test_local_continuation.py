"""`continue` on a Hermes whose terminal is a client of the gateway. Its rules are stood in for, from its source."""

import json
import subprocess

import pytest

from hermes_context_notifier.admin.cli import main
from hermes_context_notifier.host import config


@pytest.fixture
def launches(home, monkeypatch):
    """The jobs given to Hermes, for a terminal's session `s` that a running gateway routes."""
    jobs = []

    def run(command, input, **_):
        jobs.append(json.loads(input))
        overrides = set(jobs[-1]["arguments"]) - {"query", "resume", "quiet"}
        return subprocess.CompletedProcess(command, 2 if overrides else 0, "done", "")

    home.chat("s", "The codeword is heliotrope.", "Noted.", user_id="uid:7", session_key="agent:main:local:dm:s")
    for part in ("admin", "host"):
        monkeypatch.setattr(f"hermes_context_notifier.{part}.sessions.runs_terminals", lambda: True)
    monkeypatch.setattr(config, "gateway_pids", lambda home: {1})
    monkeypatch.setattr("hermes_context_notifier.host.sessions.subprocess.run", run)
    return jobs


def test_it_is_no_live_chat_and_its_continuation_can_be_resumed(home, launches, capsys):
    assert main(["continue", "s", "--force", "--task", "Go on.", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    row = home.db.get_session(result["child"])
    assert result["reply"] == "done" and launches[0]["arguments"]["resume"] == result["child"]
    assert (row["source"], row["model"], row["user_id"], row["session_key"]) == ("cli", "m", None, None)


def test_a_chat_is_still_live(home, launches, capsys):
    home.chat("t", "Hello.", source="telegram", session_key="agent:local:telegram:dm:1")
    assert main(["continue", "t", "--force"]) == 2 and "is a live chat" in capsys.readouterr().err


def test_what_that_hermes_cannot_do_is_refused(home, launches, capsys, monkeypatch):
    assert main(["continue", "s", "--force", "--task", "Go on.", "--work-turns", "3"]) == 2
    assert "--work-turns" in capsys.readouterr().err
    monkeypatch.setenv("HERMES_CONTEXT_NOTIFIER_READ", "full")
    assert main(["continue", "s", "--force"]) == 2
    assert "set read to seeded" in capsys.readouterr().err and not launches
