"""The released command line on a home of format 1. Only what is public is looked at."""

import json
import re

import pytest
from format1 import snapshot

from hermes_context_notifier.cli import main
from rig.model import ModelServer
from support import NAME

RELEASED = json.loads((snapshot.HERE / "released.json").read_text(encoding="utf-8"))
SESSIONS, COMMANDS = RELEASED["sessions"], RELEASED["commands"]

# These keep their keys and types, but not their values: clocks, new names, estimates and explanations.
MAY_DIFFER = {
    "weigh": {"after_handoff", "sources", "reason"},
    "export": {"exported_at", "time_span", "file_tokens", "masked_secrets"},
    "continue": {"child", "tokens_after", "files", "masked"},
    "create": {"markdown", "json"},
}


@pytest.fixture(scope="module")
def model_url():
    server = ModelServer({"rig-model": 200_000})
    yield server.url
    server.close()
    assert server.requests == []


@pytest.fixture
def home(tmp_path, monkeypatch, model_url):
    path = tmp_path / "home" / "hermes"
    snapshot.unpack(path, model_url)
    (path / "plugins" / NAME).mkdir(parents=True)
    monkeypatch.setenv("HERMES_HOME", str(path))
    monkeypatch.setenv("HOME", str(path.parent))
    return path


@pytest.fixture
def run(home, model_url, capsys):
    def run(line, status=0):
        ended = main([snapshot.unmark(word, home, model_url) for word in line.split()])
        out, err = (snapshot.mark(text, home, model_url) for text in capsys.readouterr())
        assert ended == status, err
        if status == 2:
            assert out == "" and re.fullmatch(r"error: .+\n", err) and "unexpected" not in err
        return json.loads(out) if out and "--json" in line else out

    return run


def assert_kept(released, now, may_differ=frozenset(), where="", exact=True):
    """`now` has every key and value of `released`, and perhaps more keys."""
    assert type(now) is type(released), where
    if isinstance(released, dict):
        assert released.keys() <= now.keys(), where
        for key, value in released.items():
            assert_kept(value, now[key], may_differ, f"{where}.{key}", exact and key not in may_differ)
    elif isinstance(released, list):
        assert len(now) == len(released), where
        for number, value in enumerate(released):
            assert_kept(value, now[number], may_differ, f"{where}[{number}]", exact)
    elif exact:
        assert now == released, where


@pytest.mark.parametrize("written_to", [False, True], ids=["as-found", "after-a-write"])
@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "check"])
def test_a_command_gives_what_it_gave(run, name, written_to):
    """A command that only reads may be the first to open the home, so it cannot count on a migration."""
    released = COMMANDS[name]
    if written_to:  # no value that is compared depends on this chat's state
        assert run(f"forget {SESSIONS['quiet']} --json")["sessions"] == [SESSIONS["quiet"]]
    now = run(released["arguments"], released["status"])
    if name.startswith("resume"):
        assert now == released["text"]
    elif name == "weigh-explain":
        assert "HAND OFF SOON" in now and "100K/150K" in now
    elif name in ("weigh-latest", "weigh-list"):  # some of these sessions have no count, only an estimate
        estimated = {"tokens", "percent", "verdict"}
        assert_kept(released["json"], now, MAY_DIFFER["weigh"] | estimated)
    elif "json" in released:
        assert_kept(released["json"], now, MAY_DIFFER.get(name.partition("-")[0], ()))


def test_check_finds_the_home_sound_and_every_setting_in_force(run):
    released, now = COMMANDS["check"]["json"], run("check --json")
    assert_kept({key: released[key] for key in ("ok", "home", "settings")}, now)
    assert all(finding.keys() >= {"level", "text", "remedy"} for finding in now["findings"])
    assert any(finding["level"] == "warning" and "2 handoff" in finding["text"] for finding in now["findings"])


@pytest.mark.parametrize("verb", RELEASED["flags"])
def test_every_flag_is_still_offered(verb, capsys):
    with pytest.raises(SystemExit):
        main([verb, "--help"])
    assert set(RELEASED["flags"][verb]) <= set(re.findall(r"--?[a-z][a-z-]*", capsys.readouterr().out))


def test_reading_leaves_the_saved_files_as_they_are(home, run):
    before = {path: path.read_bytes() for path in home.rglob("*.*") if path.suffix in (".md", ".json", ".txt", ".yaml")}
    for name in ("weigh-list", "chains", "decisions", "check", "forget-dry", "continue-dry"):
        run(COMMANDS[name]["arguments"])
    assert len(before) > 20 and {path: path.read_bytes() for path in before} == before


def test_a_new_handoff_extends_the_old_chain(run):
    child = run(f"continue {SESSIONS['second']} --force --json")["child"]
    *old, new = run("chains --json")
    assert_kept(COMMANDS["chains"]["json"], old)
    assert (new["parent"], new["child"], new["verified"]) == (SESSIONS["second"], child, True)
    assert_kept(COMMANDS["decisions"]["json"], run(f"decisions --session-id {child} --json"))
    carry = run(f"resume @ROOT@/home/hermes/handoffs/{SESSIONS['second']}/handoff.json")
    for said in ("The codeword is heliotrope.", "Größe und 种子", "the trellis", "The importer is open."):
        assert said in carry
    assert "wheelbarrows" not in carry and "old supplier" not in carry and snapshot.MISSED_SECRET not in carry


def test_forgetting_leaves_none_of_a_conversations_words(home, run):
    def holding(word):
        ours = [*home.glob("plugin-data/**/*"), *home.glob("handoffs/*/*")]
        return [path.name for path in ours if path.is_file() and word.encode() in path.read_bytes()]

    assert holding("heliotrope") and holding(snapshot.MISSED_SECRET)
    run(f"forget {SESSIONS['first']}")
    assert run(f"decisions --session-id {SESSIONS['second']} --all --json") == []
    assert_kept(COMMANDS["decisions-group"]["json"], run(COMMANDS["decisions-group"]["arguments"]))
    assert holding("heliotrope") == holding("trellis") == holding(snapshot.MISSED_SECRET) == []
