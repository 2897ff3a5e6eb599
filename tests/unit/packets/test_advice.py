import argparse
import json
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from hermes_context_notifier.admin import cli, packets
from hermes_context_notifier.packets import advice, repository
from support import CHECKOUT, fingerprint

KEY = "sk-Zq8xV3nT7bK1mW5rY9cL2dF6"
PEM = "-----BEGIN OPENSSH PRIVATE KEY-----\nZq8xV3nT7bK1mW5rY9cL2dF6"
BOTH = ["--goal", "Ship it", "--next", "Test it"]
TEXT_FLAGS = ["--goal", "--next", "--in-progress", "--verified", "--failing", "--not-run"]
SHARED_KEYS = "level summary recommendation reasons blockers signals safe_create_command verification "
SHARED_KEYS += "task_state_available dialogue_context "


def git(*arguments):
    options = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *options, *arguments], check=True, capture_output=True)


def commit_notes(text):
    Path("PROGRESS.md").write_text(text)
    git("add", ".")
    git("commit", "-m", "notes")


@pytest.fixture
def repo(tmp_path, monkeypatch):
    folder = tmp_path / "my répo #1"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    git("init")
    return folder


@pytest.fixture
def run(repo, capsys, monkeypatch):
    """Gives the exit status and all that was printed, having seen that nothing was written and no secret shown."""
    monkeypatch.delitem(sys.modules, "hermes_cli.plugins", raising=False)  # outside Hermes, whatever was imported

    def run(verb, *arguments):
        parser, before = argparse.ArgumentParser(), fingerprint(repo.parent)
        getattr(packets, f"add_{verb}_arguments")(parser)
        status = getattr(packets, verb)(parser.parse_args(arguments, argparse.Namespace(profile=None)))
        out, err = capsys.readouterr()
        assert fingerprint(repo.parent) == before and KEY[3:] not in out + err
        return status, out + err

    return run


@pytest.fixture
def report(run):
    def report(verb, *arguments):
        status, out = run(verb, "--json", *arguments)
        whole = json.loads(out)
        assert out == json.dumps(whole, indent=2, ensure_ascii=False) + "\n" and whole.pop("success") is True
        (found,) = [whole] if verb == "watch" else whole.values()
        assert status == (2 if found["level"] == "block" else 0)
        return found

    return report


@pytest.mark.parametrize(
    "arguments, level, signals",
    [
        ([], "observe", []),
        (["--verified", "lint", "--in-progress", "half", "--failing", " "], "observe", []),
        (["--no-auto-task-state"], "observe", ["auto_task_state_disabled"]),
        (["--explicit-request"], "advise", ["explicit_request"]),
        (["--goal", "Ship it", "--next", " "], "advise", ["missing_required_prepare_input"]),
        (["--next", "Test it"], "advise", ["missing_required_prepare_input"]),
        ([*BOTH, "--failing", "lint"], "advise", ["failing_gates"]),
        ([*BOTH, "--not-run", "lint"], "advise", ["not_run_gates"]),
        ([*BOTH, "--repo", ".."], "advise", ["git_state_incomplete"]),
        ([*BOTH, "--repo", "missing"], "advise", ["git_state_incomplete"]),
        (BOTH, "prepare", []),
        ([*BOTH, "--explicit-request"], "prepare", ["explicit_request"]),
    ],
)
def test_levels(report, arguments, level, signals):
    found = report("doctor", *arguments)
    assert (found["level"], found["signals"], len(found["reasons"])) == (level, signals, len(signals))
    assert set(found) == {*SHARED_KEYS.split(), "repo", "redaction_count"} and found["dialogue_context"] == {}
    assert (found["safe_create_command"] is not None) == (level == "prepare")


def test_a_tree_that_is_dirty_or_unread_is_not_ready(report, repo, monkeypatch):
    (repo / "new.py").touch()
    found = report("doctor", *BOTH)
    assert (found["level"], found["signals"]) == ("advise", ["dirty_git_state"])
    assert found["repo"]["changed_files"] == [{"path": "new.py", "status": "??"}]
    real = repository._git
    monkeypatch.setattr(repository, "_git", lambda *arguments: None if "status" in arguments else real(*arguments))
    found = report("doctor", *BOTH)
    assert (found["level"], found["signals"]) == ("advise", ["git_state_incomplete"])


def test_blockers_in_the_notes_advise_but_do_not_prevent(report):
    commit_notes("## Done\n- the parser\n")
    assert report("doctor")["level"] == "observe"
    commit_notes("## Blockers\n- no {0} \x1b[2Jdisk\n## Do Not Touch\n- legacy/\n")
    found = report("doctor")
    assert (found["level"], found["task_state_available"], found["blockers"]) == ("advise", True, [])
    assert found["signals"] == ["task_state_available", "known_blockers", "safety_boundaries"]
    assert found["reasons"][1] == "The notes list blockers: no {0} [2Jdisk"
    assert report("doctor", *BOTH)["level"] == "prepare"
    assert report("doctor", "--no-auto-task-state")["level"] == "observe"


@pytest.mark.parametrize("flag", TEXT_FLAGS)
def test_a_secret_in_typed_text_blocks(report, run, repo, flag):
    found = report("doctor", *BOTH, flag, f"use {KEY}")
    assert (found["level"], found["redaction_count"], found["safe_create_command"]) == ("block", 1, None)
    assert (found["blockers"], found["repo"]["path"]) == ([f"There is a secret in: {flag}"], str(repo))
    found = report("watch", *BOTH, "--tool-calls", "9", f"{flag}={PEM}")
    assert (found["level"], found["preview"]) == ("block", None)
    assert "private_key_detected" in found["recommendation"]["signals"]
    assert found["recommendation"]["repo"] == {"path": "[REDACTED]", "git_available": False, "changed_files": []}
    assert run("prepare", flag, KEY)[0] == 2


def test_a_secret_in_the_notes_or_in_gits_metadata_blocks(report, run, repo):
    for secret, signal in ((KEY, "sensitive_value_redacted"), (PEM, "private_key_detected")):
        commit_notes(f"## Done\n- set {secret}\n")
        found = report("doctor", *BOTH)
        assert (found["level"], found["signals"][-1], found["repo"]["path"]) == ("block", signal, str(repo))
        assert found["blockers"][0].endswith("PROGRESS.md")
    assert report("doctor", *BOTH, "--no-auto-task-state")["level"] == "prepare"
    git("checkout", "-b", KEY)
    assert report("doctor", "--no-auto-task-state")["blockers"] == ["There is a secret in: the branch"]
    (repo / "docs").mkdir()
    (repo / "docs" / f"{KEY}.md").write_text(f"## Done\n- set {KEY}\n")
    (repo / "docs" / f"b {KEY}.md").symlink_to(repo.parent)
    assert "warning: skipped: " in run("doctor")[1]
    (repo / "docs" / f"b {KEY}.md").unlink()
    (repo / PEM).touch()
    assert report("doctor")["repo"]["path"] == "[REDACTED]"


def test_the_preview(report, repo):
    found = report("prepare", *BOTH, "--verified", "lint")
    own = "proposed_goal proposed_next_task repo_path output_dir "
    assert set(found) == set(f"{SHARED_KEYS}{own}safety_status safety verification_status would_write".split())
    assert [found[key] for key in own.split()] == ["Ship it", "Test it", str(repo), f"{repo}/.hermes/handoffs"]
    assert (found["safety_status"], found["would_write"]) == ("safe", False)
    assert list(found["dialogue_context"]) == ["found", "session_title", "message_count", "summary"]
    gates = ["--verified", "a", "--not-run", "b", "--failing", "c"]
    statuses = [report("prepare", *gates[:count])["verification_status"] for count in (0, 2, 4, 6)]
    assert statuses == ["not_provided", "verified", "not_run", "failing"]
    assert report("prepare")["level"] == "advise"
    blocked = report("prepare", *BOTH, "--verified", KEY)
    assert [blocked[key] for key in (*own.split(), "safe_create_command")] == [None] * 5
    assert blocked["safety"] == {"blocked": True, "blockers": blocked["blockers"], "redaction_count": 1}
    assert (blocked["safety_status"], blocked["verification"]["verified_gates"]) == ("blocked", ["[REDACTED]"])


def test_the_command_gives_create_the_same_words_through_a_shell(report, repo):
    plain = shlex.split(report("doctor", *BOTH, "--in-progress", "half", "--verified", "a")["safe_create_command"])
    rest = ["--in-progress", "half", "--auto-task-state", "--verified", "a"]
    assert plain == ["hermes-handoff", "create", "--repo", str(repo), *BOTH, *rest]
    goal = 'it\'s $(echo 交接) `x`;\n"y"'
    found = report("doctor", "--goal", goal, "--next=--fix", "--verified=-q", "--no-auto-task-state")
    script = found["safe_create_command"].replace("hermes-handoff", r"printf '%s\0'", 1)
    arguments = subprocess.check_output(["sh", "-c", script], encoding="utf-8").split("\0")[:-1]
    args = cli.build_parser("x", ["create"]).parse_args(arguments)
    assert (args.goal, args.next, args.verified, args.auto_task_state) == (goal, "--fix", ["-q"], False)


def test_watch(report, repo):
    def watched(*arguments):
        found = report("watch", *arguments)
        assert list(found) == ["level", "watch_signals", "recommendation", "preview", "would_write"]
        inner = found["recommendation"]
        assert inner["level"] == found["level"] and (found["preview"] is None) == (found["level"] != "prepare")
        assert all(signal in inner["signals"] and signal in inner["reasons"] for signal in found["watch_signals"])
        return found["level"], found["watch_signals"]

    assert watched("--tool-calls", "4", "--elapsed-minutes", "29", "--dirty-threshold", "0") == ("observe", [])
    assert watched("--tool-calls", "-9", "--elapsed-minutes", "-99") == ("observe", [])
    assert watched("--tool-calls", "5") == ("advise", ["watch_tool_calls_threshold"])
    assert watched("--elapsed-minutes", "30", *BOTH) == ("prepare", ["watch_elapsed_minutes_threshold"])
    (repo / "new.py").touch()
    assert watched() == ("advise", ["watch_dirty_threshold"])
    assert watched("--dirty-threshold", "2") == ("advise", [])


@pytest.mark.parametrize(
    ("config", "title"),
    [("", "Handoff check: "), ("{broken", "Handoff check: "), ("display: {language: klingon}", "Handoff check: "),
     ("display: {language: zh-TW}", "交接檢查："), ("display: {language: zh}", "交接检查："),
     ("display: {language: german}", "Übergabeprüfung: ")],
)  # fmt: skip
def test_plain_output_is_in_hermes_language_unless_another_is_asked_for(run, home, config, title):
    (home.path / "config.yaml").write_text(config)
    assert run("doctor")[1].startswith(f"{title}observe\n\n")
    parts = run("watch", "--locale", "en", "--tool-calls", "5", *BOTH)[1].split("\n\n")
    assert parts[0] == "Handoff watch: prepare" and parts[4].startswith("Command:\nhermes-handoff create --repo '")
    assert parts[2:4] == ["Reasons:\n- Many tool calls have been made.", "Signals:\n- watch_tool_calls_threshold"]


def test_all_locales_have_every_sentence():
    english, *others = (
        {(group, key): text.count("{}") for group in words.keys() - {"separator"} for key, text in words[group].items()}
        for words in tomllib.loads(Path(advice.__file__).with_suffix(".toml").read_text(encoding="utf-8")).values()
    )
    assert others == [english] * (len(advice.LOCALES) - 1)


def test_it_needs_no_hermes_and_its_json_is_utf_8_on_any_console(repo):
    code = (
        "import argparse, sys\n"
        "sys.modules.update(dict.fromkeys(['agent', 'gateway', 'hermes_cli', 'hermes_constants']))\n"
        "from hermes_context_notifier.admin import packets as advice\n"
        "advice.add_prepare_arguments(parser := argparse.ArgumentParser())\n"
        "advice.prepare(parser.parse_args(['--json', '--goal', '\\u4ea4\\udcff']))"
    )
    env = os.environ | {"PYTHONPATH": str(CHECKOUT), "PYTHONIOENCODING": "ascii"}
    out = subprocess.check_output([sys.executable, "-c", code], env=env)
    assert json.loads(out)["preview"]["proposed_goal"] == "交\ufffd"
