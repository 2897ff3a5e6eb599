import argparse
import errno
import io
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from unit.strategies import JSON

from hermes_context_notifier.admin import packets
from hermes_context_notifier.base.errors import Refusal
from hermes_context_notifier.base.files import MAX_BYTES
from hermes_context_notifier.carry.work import WorkState
from hermes_context_notifier.handoff.export import session_packet
from hermes_context_notifier.packets import repository
from hermes_context_notifier.packets.packet import read_packet, write_packet

ROOT = Path(__file__).parents[3]
SAMPLES = sorted((ROOT / "tests" / "samples").glob("*-handoff.json"))
SAMPLE = json.loads(SAMPLES[0].read_text())
KEY = "sk-Zq8xV3nT7bK1mW5rY9cL2dF6"
PEM = "-----BEGIN OPENSSH PRIVATE KEY-----\nZq8xV3nT7bK1mW5rY9cL2dF6"
TEXT_FLAGS = ["--goal", "--next", "--in-progress", *packets._REPEATABLE]


def run(verb, *arguments):
    parser = argparse.ArgumentParser()
    getattr(packets, f"add_{verb}_arguments")(parser)
    getattr(packets, verb)(parser.parse_args([str(argument) for argument in arguments]))


def git(folder, *arguments):
    options = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *options, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def shape(value):
    return {key: shape(item) for key, item in value.items()} if isinstance(value, dict) else type(value)


@pytest.fixture
def repo(tmp_path, monkeypatch):
    folder = tmp_path / "my répo #1"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    return folder


@pytest.fixture
def create(repo, capsys):
    def create(*arguments):
        run("create", "--goal", "Ship it", "--next", "Test it", "--json", *arguments)
        return json.loads(Path(json.loads(capsys.readouterr().out)["json"]).read_text())

    return create


def test_create_prints_two_private_files(repo, capsys):
    run("create", "--goal", "Ship it", "--next", "Test it", "--blocker", "Uses ``` fences")
    twin, path = map(Path, re.fullmatch("markdown: (.*)\njson: (.*)\n", capsys.readouterr().out).groups())
    assert sorted((repo / ".hermes" / "handoffs").iterdir()) == [path, twin]
    packet = read_packet(path)
    created = datetime.fromisoformat(packet.created_at)
    assert created.utcoffset() == timedelta(0)
    assert path.name == f"{created:%Y%m%d-%H%M%S}-handoff.json"
    assert f"``````text\n{packet.resume_prompt}\n``````" in twin.read_text()
    assert {file.stat().st_mode & 0o777 for file in (twin, path)} == {0o600}


def test_a_packet_has_exactly_the_older_tools_keys_and_types(repo, create):
    git(repo, "init", "-b", "main")
    git(repo, "commit", "--allow-empty", "-m", "first")
    packet = create(*(word for flag in TEXT_FLAGS for word in (flag, f"text for {flag}")), "--completed", "more")
    assert shape(packet) == shape(SAMPLE)
    assert packet["task_state"]["completed_work"] == ["text for --completed", "more"]
    assert packet["verification"]["not_run_gates"] == ["text for --not-run"]
    assert all(f"text for {flag}" in packet["resume_prompt"] for flag in TEXT_FLAGS)


def test_git_state(repo, create, monkeypatch):
    git(repo, "init", "-b", "feature/x")
    assert create("--output-dir", "../out")["repo"].items() >= {"branch": "feature/x", "head": None}.items()
    for name in ("a.py", "old.py"):
        (repo / name).write_text(name)
    git(repo, "add", ".")
    git(repo, "commit", "-m", "first")
    git(repo, "mv", "old.py", "new name.py")
    (repo / "a.py").write_text("changed")
    (repo / "海岸.md").touch()
    head = git(repo, "rev-parse", "--short", "HEAD").strip()
    git(repo, "checkout", "--detach")
    monkeypatch.setenv("GIT_DIR", str(repo / "elsewhere"))
    assert create()["repo"] == {
        "path": str(repo),
        "git_available": True,
        "branch": None,
        "head": head,
        "status_short": " M a.py\nR  old.py -> new name.py\n?? 海岸.md",
        "changed_files": [
            {"path": "a.py", "status": "M"},
            {"path": "new name.py", "status": "R"},
            {"path": "海岸.md", "status": "??"},
        ],
    }


def test_an_incomplete_status_says_so(repo, create, monkeypatch):
    git(repo, "init")
    for name in "abc":
        (repo / name).touch()
    monkeypatch.setattr(repository, "MAX_CHANGED_FILES", 2)
    assert "first 2 of 3" in create()["resume_prompt"]
    (repo / ".git" / "index").write_text("broken")
    assert "git status failed" in create()["resume_prompt"]


@pytest.mark.parametrize("git_installed", [True, False])
def test_without_a_repository_or_without_git(repo, create, monkeypatch, git_installed):
    if not git_installed:
        git(repo, "init")
        monkeypatch.setenv("PATH", str(repo))
    assert create()["repo"] == json.loads(SAMPLES[1].read_text())["repo"] | {"path": str(repo)}


def test_both_verbs_work_without_hermes(repo):
    script = (
        "import argparse, sys, glob\n"
        "sys.modules.update(dict.fromkeys(['agent', 'gateway', 'hermes_cli', 'hermes_constants']))\n"
        "from hermes_context_notifier.admin import packets\n"
        "parser = argparse.ArgumentParser(); packets.add_create_arguments(parser)\n"
        "packets.create(parser.parse_args())\n"
        "packets.resume(argparse.Namespace(file=glob.glob('.hermes/*/*.json')[0], markdown=False))"
    )
    command = [sys.executable, "-c", script, "--goal", f"Rotate {KEY}", "--next", b"caf\xe9"]
    out = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, check=True).stdout
    assert b"Rotate [REDACTED]" in out and out.endswith("caf\ufffd".encode())


def test_secrets_are_masked_and_counted_once(repo, create):
    git(repo, "init")
    (repo / KEY).touch()
    packet = create(*(word for flag in TEXT_FLAGS for word in (flag, f"{flag[2:]} {KEY}")))
    assert packet["safety"] == {"redaction_count": len(TEXT_FLAGS) + 1, "blocked": False, "blocked_reason": None}
    assert not any(KEY[3:] in file.read_text() for file in repo.glob(".hermes/handoffs/*"))


@pytest.mark.parametrize("flag", TEXT_FLAGS)
def test_a_private_key_stops_it_with_nothing_written(repo, create, capsys, flag):
    with pytest.raises(Refusal, match=f"^{flag} holds a private key"):
        create(f"{flag}={PEM}")
    assert list(repo.iterdir()) == [] and capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--goal", " "], "--goal must not be blank"),
        (["--next", ""], "--next must not be blank"),
        (["--repo", "missing"], "does not exist"),
        (["--repo", "file"], "is not a folder"),
        (["--output-dir", "file/below"], "is not a folder"),
    ],
)
def test_bad_arguments(repo, create, arguments, message):
    (repo / "file").touch()
    with pytest.raises(Refusal, match=message):
        create(*arguments)
    assert list(repo.iterdir()) == [repo / "file"]


def test_creates_in_one_second_keep_the_name_pattern_and_every_packet(tmp_path):
    packet = read_packet(SAMPLES[0])
    (tmp_path / "20261225-084953-handoff.json").write_text("the older tool's")
    with ThreadPoolExecutor(4) as pool:
        written = list(pool.map(lambda _: write_packet(packet, tmp_path)[1].name, range(12)))
    assert len(set(written)) == 12 and all(re.fullmatch(r"\d{8}-\d{6}-handoff\.json", name) for name in written)
    assert (tmp_path / "20261225-084953-handoff.json").read_text() == "the older tool's"


def test_a_full_disk_leaves_neither_file(tmp_path, monkeypatch):
    def full(path, text):
        if path.suffix == ".json":
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("hermes_context_notifier.packets.packet.write_text", full)
    with pytest.raises(Refusal, match="the disk is full"):
        write_packet(read_packet(SAMPLES[0]), tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_auto_task_state_follows_what_was_typed(repo, create):
    (repo / "PROGRESS.md").write_text(f"# Done\n- A\n- B {KEY}\n# In Progress\n- C\n# Next Step\n- D\n- E")
    assert create()["task_state"]["completed_work"] == []
    packet = create("--auto-task-state", "--completed", "Z", "--completed", "A", "--in-progress", "Y")
    assert packet["task_state"] == {
        "completed_work": ["Z", "A", "B [REDACTED]"],
        "in_progress": "Y\nC",
        "known_blockers": [],
        "do_not_touch": [],
        "next_recommended_task": "Test it",
    }
    assert packet["safety"]["redaction_count"] == 1
    assert create("--auto-task-state", "--next", "")["task_state"]["next_recommended_task"] == "D"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_resume_prints_the_older_tools_prompt_exactly(sample, encoding, tmp_path, capsysbinary):
    path = tmp_path / "packet.json"
    path.write_bytes(sample.read_text().replace("\n", "\r\n").encode(encoding))
    prompt = json.loads(sample.read_text())["resume_prompt"].encode()
    run("resume", path)
    assert tuple(capsysbinary.readouterr()) == (prompt, b"")
    run("resume", path, "--markdown")
    assert capsysbinary.readouterr().out == b"## Resume Prompt\n\n" + prompt
    assert list(tmp_path.iterdir()) == [path]


@given(st.text().filter(str.strip))
def test_any_prompt_reaches_a_windows_console_unchanged(prompt):
    console = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", newline="\r\n")
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        Path(folder, "p.json").write_text(json.dumps(SAMPLE | {"resume_prompt": prompt}))
        patch.setattr(sys, "stdout", console)
        run("resume", Path(folder, "p.json"))
    assert console.buffer.getvalue() == prompt.encode()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not valid JSON"),
        ("[]", "not a JSON object"),
        ("[" * 100_000, "nested deeper"),
        ({"schema_version": "0.2.0"}, "schema_version should be '0.1.0'"),
        ({"source": KEY}, "source should be 'hermes-handoff'$"),
        ({"created_at": "May"}, "created_at must be an ISO 8601 time"),
        ({"current_goal": " ", "resume_prompt": ""}, "current_goal must not be blank"),
        ({"repo": []}, "repo should be an object"),
        ({"repo": {}}, "repo.path is missing; .* and 3 more"),
        ({"repo": SAMPLE["repo"] | {"changed_files": [7] * 100_001}}, "more than the limit of 100,000 items"),
        ({"resume_prompt": 7}, "resume_prompt should be a valid string"),
        ({"resume_prompt": " \n"}, "blank resume_prompt"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_broken_packet_is_one_line_and_no_output(tmp_path, capsys, content, message):
    (tmp_path / "p.json").write_text(content if isinstance(content, str) else json.dumps(SAMPLE | content))
    with pytest.raises(Refusal, match=message) as refusal:
        run("resume", tmp_path / "p.json")
    assert "\n" not in str(refusal.value) and capsys.readouterr().out == ""


def test_every_key_is_required(tmp_path):
    nested = [(key, inner) for key, value in SAMPLE.items() if isinstance(value, dict) for inner in value]
    for *outer, key in [(key,) for key in SAMPLE] + nested:
        packet = json.loads(json.dumps(SAMPLE))
        del (packet[outer[0]] if outer else packet)[key]
        (tmp_path / "p.json").write_text(json.dumps(packet))
        with pytest.raises(Refusal, match=f"{key} is missing"):
            read_packet(tmp_path / "p.json")


def test_what_is_not_a_packet_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    twin, _ = write_packet(read_packet(SAMPLES[0]), tmp_path)
    cases = {"pipe": "regular file", ".": "regular file", "no": "not exist", "huge": "16 MiB", twin: "the packet is"}
    for name, message in cases.items():
        with pytest.raises(Refusal, match=message):
            read_packet(tmp_path / name)


@given(st.text(), st.text())
def test_a_session_packet_is_always_valid(title, task):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.delattr(subprocess, "run")
        packet = session_packet(WorkState(), title=title, task=task, seed="The record", workdir=KEY, redactions=2)
        Path(folder, "handoff.json").write_text(json.dumps(packet))
        read = read_packet(Path(folder, "handoff.json"))
    assert read.safety.redaction_count >= 3 and read.repo.path == "[REDACTED]"
    assert read.resume_prompt.startswith("The record")


@given(
    st.sampled_from(
        [(key,) for key in SAMPLE]
        + [(key, inner) for key in SAMPLE if isinstance(SAMPLE[key], dict) for inner in SAMPLE[key]]
    ),
    JSON,
)
def test_any_value_in_a_packet_is_read_or_its_field_is_named(tmp_path_factory, keys, value):
    packet = json.loads(json.dumps(SAMPLE))
    (packet[keys[0]] if keys[1:] else packet)[keys[-1]] = value
    path = tmp_path_factory.getbasetemp() / "any-packet.json"
    path.write_text(json.dumps(packet))
    try:
        assert read_packet(path).resume_prompt == packet["resume_prompt"]
    except Refusal as refusal:
        assert keys[-1] in str(refusal)


def test_work_in_progress_may_be_a_list(tmp_path, capsys):
    path = tmp_path / "packet.json"
    path.write_text(json.dumps(SAMPLE | {"task_state": SAMPLE["task_state"] | {"in_progress": ["Search", "Import"]}}))
    run("resume", path)
    assert capsys.readouterr().out == SAMPLE["resume_prompt"]
    assert read_packet(path).task_state.in_progress == "Search\nImport"
    path.write_text(json.dumps(SAMPLE | {"task_state": SAMPLE["task_state"] | {"in_progress": [7]}}))
    with pytest.raises(Refusal, match="task_state.in_progress should be a valid string"):
        read_packet(path)
