"""Each release's command line, on the home that it wrote. Only what is public is looked at."""

import contextlib
import json
import re
import sqlite3

import pytest
from formats import snapshot

from hermes_context_notifier.admin.cli import main
from rig.model import ModelServer
from support import NAME

RELEASED = {number: snapshot.released(number) for number in snapshot.FORMATS}
ALSO_AFTER_A_WRITE = ("weigh", "weigh-list", "chains", "decisions-all", "decisions-group")
each_format = pytest.mark.parametrize("number", snapshot.FORMATS)

# These keep their keys and types, but not their values: clocks, new names, estimates and explanations.
MAY_DIFFER = {
    "weigh": {"after_handoff", "sources", "reason"},
    "export": {"exported_at", "time_span", "file_tokens", "masked_secrets"},
    "continue": {"child", "tokens_after", "files", "masked"},
    "create": {"markdown", "json"},
    **dict.fromkeys(("doctor", "prepare", "watch"), {"summary", "reasons"}),
}


@pytest.fixture(scope="module")
def model_url():
    server = ModelServer({"rig-model": 200_000})
    yield server.url
    server.close()
    assert server.requests == []


@pytest.fixture
def home(number, tmp_path, monkeypatch, model_url):
    path = tmp_path / "home" / "hermes"
    snapshot.unpack(number, path, model_url)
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


def cases():
    """A command that only reads may be the first to open the home, so it cannot count on a migration."""
    for number, released in RELEASED.items():
        for name in released["commands"]:
            if name != "check":
                yield pytest.param(number, name, False, id=f"{number}-{name}")
            if name in ALSO_AFTER_A_WRITE:
                yield pytest.param(number, name, True, id=f"{number}-{name}-migrated")


def store_version(home):
    with contextlib.closing(sqlite3.connect(home / snapshot.STORE)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize(("number", "name", "migrated"), list(cases()))
def test_a_command_gives_what_it_gave(run, home, number, name, migrated):
    released = RELEASED[number]["commands"][name]
    if migrated:  # no value that is compared depends on this chat's state
        run(f"forget {RELEASED[number]['sessions']['quiet']}")
        assert store_version(home) >= len(RELEASED[max(RELEASED)]["migrations"])
    now = run(released["arguments"], released["status"])
    if name.startswith("resume"):  # the text is the stored packet's
        assert now == released["text"]
    elif name == "weigh-explain":
        assert "HAND OFF SOON" in now and "100K/150K" in now
    elif name in ("weigh-latest", "weigh-list"):  # some of these sessions have no count, only an estimate
        estimated = {"tokens", "percent", "verdict"}
        assert_kept(released["json"], now, MAY_DIFFER["weigh"] | estimated)
    elif name == "list-table":
        assert re.search(r"Seed catalogue \(cont. 2\).* 51% 77K/150K", now)
        assert re.search(r"Alice in Rig group.* 66% 100K/150K.* muted", now)
        assert "7 live conversations" in now and "3 handoffs, 1 compaction" in now
    elif "json" in released:
        assert_kept(released["json"], now, MAY_DIFFER.get(name.partition("-")[0], ()))


@each_format
def test_check_finds_the_home_sound_and_every_setting_in_force(run, number):
    released, now = RELEASED[number]["commands"]["check"]["json"], run("check --json")
    assert_kept({key: released[key] for key in ("ok", "home", "settings")}, now)
    assert all(finding.keys() >= {"level", "text", "remedy"} for finding in now["findings"])
    assert any(finding["level"] == "warning" and "2 handoff" in finding["text"] for finding in now["findings"])


@pytest.mark.parametrize("verb", sorted({verb for released in RELEASED.values() for verb in released["flags"]}))
def test_every_flag_is_still_offered(verb, capsys):
    with pytest.raises(SystemExit):
        main([verb, "--help"])
    flags = {flag for released in RELEASED.values() for flag in released["flags"].get(verb, ())}
    assert flags <= set(re.findall(r"--?[a-z][a-z-]*", capsys.readouterr().out))


@each_format
def test_reading_leaves_the_saved_files_as_they_are(home, run, number):
    before = {path: path.read_bytes() for path in home.rglob("*.*") if path.suffix in (".md", ".json", ".txt", ".yaml")}
    for name in ("weigh-list", "chains", "decisions", "check", "forget-dry", "continue-dry"):
        run(RELEASED[number]["commands"][name]["arguments"])
    assert len(before) > 20 and {path: path.read_bytes() for path in before} == before


@each_format
def test_a_new_handoff_extends_the_old_chain(run, number):
    sessions, commands = RELEASED[number]["sessions"], RELEASED[number]["commands"]
    child = run(f"continue {sessions['second']} --force --json")["child"]
    *old, new = run("chains --json")
    assert_kept(commands["chains"]["json"], old)
    assert (new["parent"], new["child"], new["verified"]) == (sessions["second"], child, True)
    assert_kept(commands["decisions"]["json"], run(f"decisions --session-id {child} --json"))
    carry = run(f"resume @ROOT@/home/hermes/handoffs/{sessions['second']}/handoff.json")
    for said in ("The codeword is heliotrope.", "Größe und 种子", "the trellis", "The importer is open."):
        assert said in carry
    assert "wheelbarrows" not in carry and "old supplier" not in carry and snapshot.MISSED_SECRET not in carry


@each_format
def test_forgetting_leaves_none_of_a_conversations_words(home, run, number):
    sessions, commands = RELEASED[number]["sessions"], RELEASED[number]["commands"]

    def holding(word):
        ours = [*home.glob("plugin-data/**/*"), *home.glob("handoffs/*/*")]
        return [path.name for path in ours if path.is_file() and word.encode() in path.read_bytes()]

    assert holding("heliotrope") and bool(holding(snapshot.MISSED_SECRET)) == (number == 1)
    run(f"forget {sessions['first']}")
    assert run(f"decisions --session-id {sessions['second']} --all --json") == []
    assert_kept(commands["decisions-group"]["json"], run(commands["decisions-group"]["arguments"]))
    assert holding("heliotrope") == holding("trellis") == holding(snapshot.MISSED_SECRET) == []
