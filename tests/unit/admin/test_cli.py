import json
import os
import sqlite3
import subprocess
import sys
import time
from datetime import datetime

import pytest
from agent.context_compressor import ContextCompressor

from hermes_context_notifier import NAME
from hermes_context_notifier.admin.cli import main
from hermes_context_notifier.chat.turn import Turn, finish
from hermes_context_notifier.handoff import export, journal
from hermes_context_notifier.host.limits import Limits
from hermes_context_notifier.memory import continuity, continuity_format, continuity_paths, decisions, search
from hermes_context_notifier.state import conversations, history, usage
from hermes_context_notifier.state.home import Home
from support import CHECKOUT, fingerprint


def configure(home, **config):
    (home.path / "config.yaml").write_text(json.dumps(config))


@pytest.mark.parametrize(
    ("window", "reserved", "wall"),
    [(64_000, None, 54_400), (65_536, None, 64_000), (128_000, None, 96_000), (200_000, None, 150_000),
     (272_000, None, 204_000), (1_000_000, None, 500_000), (200_000, 32_000, 126_000)],
)  # fmt: skip
def test_the_wall_is_the_compressors(home, run, window, reserved, wall):
    configure(home, model={"context_length": window, "max_tokens": reserved})
    home.chat("s", "hello")
    live = ContextCompressor("m", config_context_length=window, max_tokens=reserved, quiet_mode=True)
    assert run("weigh", "--json")["wall"] == live.threshold_tokens == wall


def test_weigh_names_each_source(home, run):
    configure(home, model={"base_url": "http://127.0.0.1:1/v1"}, compression={"threshold": 0.8})
    (home.path / "context_length_cache.yaml").write_text("context_lengths:\n  m@http://127.0.0.1:1/v1: 100000\n")
    home.chat("old", "hello")
    home.chat("s", "x" * 240_000)
    usage.record(home.store, usage.Reading("old", 12_001, Limits(100_000, 80_000, True), "m"), "", 12_000)
    report = run("weigh", "--json")
    assert (report["session_id"], report["wall"], report["tokens"], report["verdict"]) == (
        "s",
        80_000,
        72_000,
        "HAND OFF NOW",
    )
    assert (
        report["sources"]["window"] == "context_length_cache.yaml"
        and "12,000 of overhead" in report["sources"]["tokens"]
    )
    usage.record(home.store, usage.Reading("s", 30_000, Limits(200_000, 120_000, True)), "", 12_000)
    text = run("weigh", "--session-id", "s", "--explain")
    assert "25%  30K/120K" in text and "the provider's count" in text and "STAY HERE: below 62%" in text
    assert [line.split()[0] for line in run("weigh", "--list").splitlines()] == ["s", "old"]


def test_continue_twice_and_the_tree(home, run):
    home.chat("s", "The codeword is heliotrope.", "ok")
    home.db.set_session_title("s", "Garden")
    child = run("continue", "s", "--force", "--marker", "part", "--task", "Weed", "--no-kickoff", "--json")["child"]
    assert "not yet started: Weed" in home.db.get_messages(child)[0]["content"]
    home.chat(child, "Now the roses.", "ok")
    second = run("continue", child, "--force", "--marker", "part", "--json")
    seed = home.db.get_messages(second["child"])[0]["content"]
    assert second["title"] == "Garden (part 3)" and seed.count("heliotrope") == seed.count("<handoff_record>") == 1
    tree = run("chains").splitlines()
    assert (
        tree[0] == "s (cli)"
        and tree[1].startswith(f"└─ {child} Garden (part 2) [left at ")
        and tree[2].startswith("   └─ ")
    )
    assert [link["verified"] for link in run("chains", "--json")] == [True, True]
    assert run("resume", home.exports / child / "handoff.json") == seed
    assert journal.unfinished(home.store) == []


def test_an_unreadable_chains_file_is_kept_and_fails_no_handoff(home, run):
    home.chat("s", "hello")
    home.exports.mkdir()
    home.chains_file.write_text("[{broken")
    assert "not listed in chains.json" in run("continue", "s", "--force")
    assert home.chains_file.read_text() == "[{broken" and "not valid JSON" in run("chains", status=2)


def test_a_killed_run_is_rolled_back_by_the_next(home, run):
    home.chat("s", "hello")
    entry = journal.begin(home.store, "terminal:s", "s")
    home.db.create_session(entry.child, "cli")
    entry.reached("opened")
    run("continue", "s", "--force")
    assert home.db.get_session(entry.child) is None and journal.unfinished(home.store) == []


def test_export_shows_progress(home, capsys, monkeypatch):
    monkeypatch.setattr(export, "_PROGRESS_EVERY", 2)
    home.chat("../odd/id", "a", "b", "c")
    assert main(["export", "../odd/id", "--json"]) == 0
    out, err = capsys.readouterr()
    assert err == "exported 2 messages\n" and os.path.dirname(json.loads(out)["folder"]) == str(home.exports)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["weigh", "--session-id", "nope"], "no session 'nope'"),
        (["export", "nope"], "no session 'nope'"),
        (["continue", "nope"], "no session 'nope'"),
        (["continue", "s", "--force", "--brief", "missing.md"], "missing.md does not exist"),
        (["continue", "s", "--force", "--workdir", "missing"], "not a folder"),
        (["continue", "s", "--work-turns", "0"], "--work-turns"),
        (["forget", "nope"], "no conversation or session 'nope'"),
        (["decisions", "--profile", "nope"], "no profile named 'nope'"),
        (["dentist"], "invalid choice"),
    ],
)
def test_bad_input_is_one_line_and_changes_nothing(home, run, arguments, named):
    home.chat("s", "hello")
    home.db.close()
    before = fingerprint(home.path)
    assert named in run(*arguments, status=2) and fingerprint(home.path) == before


def test_a_missing_broken_or_newer_database_is_named(home, run):
    home.chat("s", "hello")
    home.db.close()
    with sqlite3.connect(home.database_path) as connection:
        connection.execute("update schema_version set version = 999")
    connection.close()
    assert "newer Hermes" in run("continue", "s", "--force", status=2)
    home.store.execute("pragma user_version = 99")
    assert "newer release (format 99" in run("weigh", status=2)
    home.store.close()
    home.store.path.unlink()
    home.database_path.write_bytes(b"junk" * 500)
    assert "cannot be read as Hermes' database" in run("weigh", status=2)
    home.database_path.unlink()
    assert "no Hermes database" in run("export", "s", status=2)


def test_a_console_that_is_not_utf8_and_a_profile(home):
    home.chat("s", "日本語の相談")
    home.db.close()
    profile = home.path / "profiles" / "work"
    profile.mkdir(parents=True)
    for name in ("state.db", "config.yaml"):
        (home.path / name).rename(profile / name)
    for arguments in (["continue", "s", "--force"], ["weigh", "--list"], ["chains"]):
        command = [sys.executable, "-m", "hermes_context_notifier.admin", "--profile", "work", *arguments]
        done = subprocess.run(
            command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, cwd=CHECKOUT, capture_output=True
        )
        assert done.returncode == 0 and (b"\\u65e5" in done.stdout or "日本語".encode() in done.stdout), done.stderr


def stored_chat(home, run, name):
    """A gateway chat with a handoff, a decision, an index and a continuity file."""
    key = f"agent:main:telegram:dm:{name}"
    home.chat(name, f"The mascot is the {name}.", "ok", source="telegram", session_key=key)
    conversations.touch(home.store, key, platform="telegram", session_id=name)
    with home.database() as database:
        decisions.remember(home.store, history.chain_of(home.store, database, name), f"Feed the {name}", "")
    search.run_tool(home, name, {"query": "mascot"})
    turn = continuity.CompletedTurn(name, "m", f"{name} " * 80, "ok", [], datetime.now())
    continuity.record(
        continuity_paths.locations_of(home),
        continuity_paths.Place("telegram", key, False),
        continuity_format.Retention(),
        turn,
    )
    run("continue", name, "--force")
    return key


def traces(home, word):
    files = [*home.data.rglob("*"), *home.exports.rglob("*")]
    return [path.name for path in files if path.is_file() and word.encode() in path.read_bytes()]


def test_forget_leaves_no_trace_of_one_conversation_and_all_of_another(home, run):
    key, _ = stored_chat(home, run, "aardvark"), stored_chat(home, run, "buzzard")
    listed = run("forget", key, "--dry-run", "--json")
    assert key in listed["conversations"] and len(listed["paths"]) == 2 and traces(home, "aardvark")
    run("forget", key)
    assert traces(home, "aardvark") == [] and home.db.get_messages("aardvark")
    assert "Feed the buzzard" in run("decisions", "--session-id", "buzzard") and len(run("chains", "--json")) == 1


def test_forget_takes_only_the_continuity_file_that_holds_the_conversation(home, run, monkeypatch):
    for name, platform in (("walrus", ""), ("creeper", "minecraft")):
        monkeypatch.setenv("HERMES_PLATFORM", platform)
        home.chat(name, name, "ok")
        finish(Turn(Home(home.path), f"terminal:{name}", "cli", name, False, user=f"{name} " * 60, reply="ok"))
    run("forget", "creeper")
    assert [path.name for path in (home.data / "state").glob("*.md")] == ["DIALOGUE-HANDOFF.md"]


def test_check_names_a_file_of_rules_that_is_too_long(home, capsys):
    (home.data / "state").mkdir(parents=True)
    (home.data / "state" / "ALWAYS-CONTEXT.md").write_text("- Ask first.\n" * 1000)
    assert main(["check"]) and "ALWAYS-CONTEXT.md is over the limit of 8,000" in " ".join(
        capsys.readouterr().out.split()
    )


def test_forget_finds_the_export_of_a_session_that_hermes_has_deleted(home, run):
    home.chat("unseen", "hello", "ok")
    run("export", "unseen")
    home.db.delete_session("unseen")
    run("forget", "unseen")
    assert not home.export_folder("unseen").exists()


def test_forget_by_age_keeps_what_is_in_use_and_other_tools_exports(home, run):
    stored_chat(home, run, "aardvark")
    stored_chat(home, run, "buzzard")
    theirs = home.exports / "theirs" / export.INDEX
    theirs.parent.mkdir()
    theirs.write_text("{}")
    long_ago = time.time() - 40 * 86400
    for index in home.exports.glob(f"*/{export.INDEX}"):
        os.utime(index, (long_ago, long_ago))
    home.store.execute("update sessions set updated_at = ? where previous is not 'buzzard'", long_ago)
    assert len(run("forget", "--older-than", "30", "--json")["sessions"]) == 2
    assert [path.name for path in home.exports.iterdir() if path.is_dir()] == ["theirs"]
    assert [row["sentence"] for row in home.store.rows("select sentence from decisions")] == ["Feed the buzzard"]


def test_check_says_what_is_wrong_and_what_to_do(home, run, monkeypatch):
    (home.path / "plugins" / NAME).mkdir(parents=True)
    configure(home, plugins={"enabled": [NAME]})
    assert "notices = true (the platform's profile)" in run("check", "--verbose")
    brief = run("check").splitlines()
    assert brief[:2] == ["The plugin is set up, with 1 warning.", "warning  No gateway is running."] and len(brief) == 4
    settings = {"start": "soon", "platforms": {"irc": {"notices": True}}}
    configure(
        home, plugins={"enabled": ["dialogue-handoff"], "isolation": "host", "entries": {NAME: {"settings": settings}}}
    )
    (home.path / ".env").write_text("HERMES_CONTEXT_NOTIFIER_STEP=7\nHMK_BASE_DIR=~/memory\n")
    report = run("check", "--json", status=1)
    problems = [finding for finding in report["findings"] if finding["level"] != "ok"]
    for named in ("not enabled", "dialogue-handoff is still enabled", "isolation", "settings.start", "HMK_BASE_DIR"):
        assert [finding["remedy"] for finding in problems if named in finding["text"]][0]
    assert report["settings"]["irc"]["step"] == {"value": 7, "source": "HERMES_CONTEXT_NOTIFIER_STEP"}


@pytest.mark.parametrize(
    ("content", "named"),
    [(b"HERMES_CONTEXT_NOTIFIER_WORDS=caf\xe9", "not UTF-8"), (b"#" * (2**20 + 1), "1 MiB")],
    ids=range(2),
)
def test_check_names_an_unreadable_env_and_survives_a_list_that_is_not_one(home, run, content, named):
    configure(home, plugins={"enabled": True})
    (home.path / ".env").write_bytes(content)
    report = run("check", status=1)
    assert report.startswith("The plugin needs attention: ") and "\nok " not in report
    assert "not enabled" in report and named in next(line for line in report.splitlines() if ".env" in line)


@pytest.mark.parametrize(("text", "named"), [(" \n", "is empty"), ("x" * (2**20 + 1), "1 MiB")], ids=range(2))
def test_an_empty_or_oversized_brief_is_refused(home, run, tmp_path, text, named):
    home.chat("s", "hello")
    (tmp_path / "brief").write_text(text)
    assert named in run("continue", "s", "--force", "--brief", tmp_path / "brief", status=2)


@pytest.mark.parametrize("flag", ["--dry-run", "--force"])
@pytest.mark.parametrize("lines", [3, 10_000])
def test_a_clipped_brief_is_not_passed_over_in_silence(home, capsys, tmp_path, flag, lines):
    home.chat("s", "hello")
    (tmp_path / "brief").write_text("password=hunter2222\n\n" + "Mend the importer.\n" * lines)
    assert main(["continue", "s", flag, "--brief", str(tmp_path / "brief")]) == 0
    assert ("the brief is clipped" in capsys.readouterr().err) == (lines > 3)


def test_the_tab_is_copied_and_renewed_but_a_clones_own_is_left_alone(home, run):
    folder = home.path / "plugins" / NAME / "dashboard"
    assert run("install-tab", "--json") == {"folder": str(folder), "changed": True} and "already" in run("install-tab")
    (folder / "index.js").write_text("older")
    assert "Run `hermes carry install-tab`." in run("check", status=1)
    run("install-tab")
    assert (folder / "index.js").read_bytes() == (CHECKOUT / "dashboard" / "index.js").read_bytes()
    (folder.parent / "hermes_context_notifier").mkdir()
    (folder / "index.js").write_text("the clone's")
    assert "already" in run("install-tab") and (folder / "index.js").read_text() == "the clone's"


def test_check_warns_of_the_codex_runtime(home, run):
    configure(home, model={"provider": "openai-codex", "openai_runtime": "codex_app_server"})
    assert "warning  Under model.openai_runtime" in run("check", status=1)


def test_under_the_codex_runtime_a_handoff_is_refused(home, run):
    configure(home, model={"provider": "openai-codex", "openai_runtime": "codex_app_server"})
    home.chat("s", "hello")
    assert "Codex runs this chat" in run("continue", "s", "--force", status=2)
    assert not (home.path / "handoffs").exists()


def test_a_continuation_inherits_only_the_choice_of_model(home, run):
    home.chat("s", "hello")
    config = {"max_tokens": 900, "codex_thread_id": "t1", "yolo_mode": True}
    with sqlite3.connect(home.path / "state.db") as database:
        database.execute("update sessions set model_config = ?", (json.dumps(config),))
    run("continue", "s", "--force")
    (inherited,) = database.execute("select model_config from sessions where id != 's'").fetchone()
    assert json.loads(inherited) == {"max_tokens": 900, "_handoff_from": "s"}


def test_a_used_continuation_is_exported_without_a_traceback(home, run):
    home.chat("s", "hello", "ok")
    child = run("continue", "s", "--force", "--json")["child"]
    home.chat(child, "Now the roses.", "ok", "And the hedge.", "ok")
    command = [sys.executable, "-m", "hermes_context_notifier.admin", "export", child]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "") and done.stdout.startswith("Exported 2 user messages")


def test_a_half_read_session_does_not_keep_hermes_database_open(home):
    home.chat("s", "one", "two", "three")
    with home.database() as database:
        rows = database.rows(["s"])
        next(rows)
    home.db.close()
    sqlite3.connect(home.database_path).execute("pragma journal_mode = delete").connection.close()  # needs it alone
    rows.close()
