"""Real `hermes chat` and `hermes carry` processes, with no gateway."""

import contextlib
import json
import os
import pty
import re
import subprocess
import threading
import time

import pytest

from rig import Reply
from support import CHECKOUT, NAME, PluginRig, fingerprint

LONG = " It goes on for long enough to count as a substantive exchange." * 6


@pytest.fixture(scope="module")
def t():
    with PluginRig(start=False, home="odd #1? hōme", config={"agent": {"reasoning_effort": "low"}}) as rig:
        yield rig
        assert rig.blocked == []


def chat(t, text, *arguments, tokens=None, **options):
    t.model.script(Reply("ok", prompt_tokens=tokens), when=text)
    done = t.cli("chat", "-Q", "-q", text, *arguments, **options)
    assert done.returncode == 0, done.stderr
    return re.search(r"session_id: (\S+)", done.stderr)[1], done


def test_a_run_in_another_folder_is_given_nothing(t):
    for name, text in (("shop", "We sell gooseberries." + LONG), ("blog", "Any news?" + LONG), ("shop", "And then?")):
        (t.root / name).mkdir(exist_ok=True)
        chat(t, text, cwd=t.root / name)
    assert "gooseberries" not in t.turns("Any news?")[0].text and "gooseberries" in t.turns("And then?")[0].text
    for path in (t.data / "state").glob("*.md"):  # the plain name is free again for the other tests
        path.unlink()


def test_a_named_platform_picks_up_its_own_thread(t):
    t.env["HERMES_PLATFORM"] = "minecraft"
    try:
        chat(t, "We are building a lighthouse." + LONG)
        chat(t, "Where were we?")
        t.env["HERMES_KANBAN_TASK"] = "t_1"
        t.cli("chat", "-Q", "-q", "A worker's errand." + LONG)
    finally:
        del t.env["HERMES_PLATFORM"]
        t.env.pop("HERMES_KANBAN_TASK", None)
    assert re.search(r"<previous_session_context>.*minecraft.*lighthouse", t.turns("Where were")[0].last_user, re.S)
    assert "lighthouse" not in t.turns("errand")[0].text
    assert "errand" not in (t.data / "state" / "DIALOGUE-HANDOFF.minecraft.md").read_text()
    chat(t, "Hello from a plain terminal.")
    assert "lighthouse" not in t.last_turn().text


def test_the_offer_and_a_headless_continuation(t):
    parent, _ = chat(t, "The codeword is heliotrope.", "-m", "chosen-model", "--max-turns", "7", tokens=20_000)
    refused = t.carry("continue", parent)
    assert refused.returncode == 2 and re.fullmatch(r"error: .* at 10% .*--force.*\n", refused.stderr)
    _, done = chat(t, "More work.", "--resume", parent, "-m", "chosen-model", tokens=130_000)
    assert done.stdout.strip().endswith("ok") and f"hermes carry continue {parent}" in done.stderr
    assert "Context:" not in t.last_turn().text + done.stdout

    brief, work = t.root / "brief.md", t.root / "elsewhere"
    brief.write_bytes("Étape suivante:\r\nthe importer".encode("utf-16"))
    work.mkdir()
    skill = t.home / "skills" / "tidy" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: tidy\ndescription: Tidy up.\n---\nSweep the marmot hutch.\n")
    flags = [
        "--brief",
        brief,
        "--task",
        "Print the folder.",
        "--workdir",
        work,
        "--title",
        "Import",
        "--skills",
        "tidy",
    ]
    assert json.loads(t.carry("continue", parent, *flags, "--dry-run", "--json").stdout)["title"] == "Import"
    t.model.script(Reply("", tool_calls=[("terminal", {"command": "pwd"})]), Reply("printed"), when="Print the folder")
    done = t.carry("continue", parent, *flags, "--work-turns", "3", "--json", timeout=120)
    result = json.loads(done.stdout)
    assert result["reply"].endswith("printed"), done.stderr
    request = t.last_turn()
    assert request.body["model"] == "chosen-model" and str(work) in request.messages[-1]["content"]
    assert all(text in request.text for text in ("heliotrope", "> Étape suivante:\n> the importer", "marmot hutch"))
    config = json.loads(t.db("select model_config from sessions where id = ?", result["child"])[0]["model_config"])
    assert (config["_handoff_from"], config["max_iterations"]) == (parent, 7)
    assert result["child"] in t.cli("sessions", "list").stdout


def test_a_dry_run_changes_no_byte(t):
    parent, _ = chat(t, "A chat to leave alone.")
    before = fingerprint(t.home)
    script = [t.python, "-m", "hermes_context_notifier.admin"]
    for verb in (("continue", parent, "--force"), ("forget", parent)):
        done = subprocess.run([*script, *verb, "--dry-run"], cwd=CHECKOUT, env=t.env, capture_output=True, text=True)
        assert done.returncode == 0 and done.stdout.startswith("Would"), done.stderr
    assert fingerprint(t.home) == before


def test_hermes_carry_fails_like_the_script(t):
    for arguments, named in ((("export", "nope"), "no session 'nope'"), (("weigh", "--sideways"), "--sideways")):
        done = t.carry(*arguments)
        assert (done.returncode, done.stdout) == (2, "") and re.fullmatch(rf"error: .*{named}.*\n", done.stderr)


@contextlib.contextmanager
def interactive(t):
    """A real terminal session. Gives a function that types a line and waits for some text to appear."""
    ours, theirs = pty.openpty()
    env = t.env | {"TERM": "xterm", "COLUMNS": "200", "LINES": "50", "PROMPT_TOOLKIT_NO_CPR": "1"}
    process = subprocess.Popen(
        t.command("chat"), stdin=theirs, stdout=theirs, stderr=theirs, env=env, cwd=t.root / "work"
    )
    os.close(theirs)
    screen = bytearray()

    def watch():
        with contextlib.suppress(OSError):
            while data := os.read(ours, 65536):
                screen.extend(data)

    def enter(line, until):
        screen.clear()
        os.write(ours, line.encode())
        t.wait_for(lambda: line[-6:].encode() in screen)
        time.sleep(0.5)  # or the line end is taken for part of a paste
        os.write(ours, b"\r")
        t.wait_for(lambda: until.encode() in screen, 60, f"{until!r} on the screen")
        t.settle(1)

    threading.Thread(target=watch, daemon=True).start()
    try:
        t.wait_for(lambda: "❯".encode() in screen, 90, "the prompt")
        yield enter
    except TimeoutError as error:
        raise TimeoutError(screen[-2000:].decode(errors="replace")) from error
    finally:
        process.kill()
        process.wait()
        os.close(ours)


def test_an_interactive_session_is_offered_carry_and_it_works(t):
    with interactive(t) as enter:
        t.model.script(Reply("first answer", prompt_tokens=20_000), when="marzipan")
        enter("The codeword is marzipan", "first answer")
        skill = Reply("", tool_calls=[("skill_view", {"name": f"{NAME}:handoff"})])
        t.model.script(skill, Reply("second answer", prompt_tokens=130_000), when="hand off")
        enter("How would you hand off", "Type /carry to continue in a fresh session.")
        assert f"{NAME}:handoff" in t.last_turn().last_user and "hermes carry continue" in t.last_turn().text
        enter("/carry status", "HAND OFF NOW")
        t.model.script(Reply("third answer"), when="/etc/hosts is the next task")
        enter("/carry : /etc/hosts is the next task", "third answer")
        assert re.search(r"<handoff_record>.*marzipan", t.last_turn().text, re.S)
        enter("/carry undo", "Back on the earlier session")
