import tempfile
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_context_notifier.memory import continuity_paths
from hermes_context_notifier.memory.continuity import CompletedTurn, record
from hermes_context_notifier.memory.continuity_format import Retention
from hermes_context_notifier.memory.continuity_paths import Place, file_for, locate, name_pattern, resolve_platform

CASCADE = {
    "base": ["HERMES_AGENT_MEMORY_BASE", "AGENT_MEMORY_BASE", "HMK_AGENT_MEMORY_BASE", "HMK_BASE_DIR"],
    "handoff_file": ["HERMES_HANDOFF_PATH", "HMK_DIALOGUE_HANDOFF_PATH"],
    "always_context": ["HERMES_ALWAYS_CONTEXT_PATH", "HMK_ALWAYS_CONTEXT_PATH"],
    "sessions": ["HERMES_SESSIONS_DIR", "HMK_SESSIONS_DIR"],
}


def at(root, profile="hermes", **environ):
    return locate({"HOME": str(root), **environ}, home=root / profile, data_folder=root / profile / "data")


def test_defaults(tmp_path):
    found = at(tmp_path, HERMES_HANDOFF_PATH=" ")
    assert found.handoff_file == tmp_path / "hermes/data/state/DIALOGUE-HANDOFF.md"
    assert found.always_context == tmp_path / "hermes/data/state/ALWAYS-CONTEXT.md"
    assert found.sessions == tmp_path / "hermes/sessions"
    assert set(found.sources.values()) == {"default"} and not found.older_names and not found.legacy_fallback
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("setting", "names"), CASCADE.items())
def test_the_first_variable_that_is_set_wins(tmp_path, setting, names):
    for index, name in enumerate(names):
        found = at(tmp_path, **{later: f"~/{later}" for later in names[index:]})
        assert getattr(found, setting) == tmp_path / name
        assert found.sources[setting] == name
        assert found.older_names == ({name: names[0]} if index else {})


def test_the_home_is_the_profiles_even_when_the_variable_names_the_root(tmp_path):
    assert at(tmp_path, "work", HERMES_HOME="~/root", HMK_HERMES_HOME="~/old").sessions == tmp_path / "work/sessions"
    assert at(tmp_path, HMK_HERMES_HOME="~/old").sessions == tmp_path / "old/sessions"


def test_the_older_installers_folder_is_used_where_nothing_is_set(tmp_path):
    (tmp_path / ".hermes-continuity-plugin-data").mkdir()
    assert at(tmp_path).handoff_file == tmp_path / ".hermes-continuity-plugin-data/state/DIALOGUE-HANDOFF.md"
    assert at(tmp_path, HERMES_AGENT_MEMORY_BASE="~/base").always_context == tmp_path / "base/state/ALWAYS-CONTEXT.md"


def test_each_older_name_is_logged_once(tmp_path, caplog):
    continuity_paths._warn_once.cache_clear()
    for _ in range(3):
        at(tmp_path, HMK_BASE_DIR="~/a", HMK_SESSIONS_DIR="~/b")
    assert [message.split()[0] for message in caplog.messages] == ["HMK_BASE_DIR", "HMK_SESSIONS_DIR"]


@pytest.mark.parametrize(("value", "on"), [("1", True), ("True", True), ("yes ", True), ("0", False), ("", False)])
def test_the_fallback_switch(tmp_path, value, on):
    assert at(tmp_path, HERMES_HANDOFF_FALLBACK_LEGACY=value).legacy_fallback is on


@pytest.mark.parametrize(("hook", "expected"), [("", "minecraft"), ("cli", "minecraft"), ("telegram", "telegram")])
def test_hermes_platform(hook, expected):
    assert resolve_platform(hook, {"HERMES_PLATFORM": "minecraft"}) == expected
    assert resolve_platform(hook, {}) == (hook or "cli")


@pytest.mark.parametrize(
    ("platform", "suffix"),
    [("", ""), ("CLI", ""), ("Minecraft", ".minecraft"), ("My  Game/2", ".my-game-2"), ("../x", ".-x")],
)
def test_the_older_plugins_file_names(tmp_path, platform, suffix):
    for place in (Place(platform), Place(platform, "agent:main:x:dm:1", shared=True)):
        assert file_for(at(tmp_path, HMK_BASE_DIR="~/b"), place).name == f"DIALOGUE-HANDOFF{suffix}.md"


def test_a_conversations_name_shows_its_chat_and_never_changes(tmp_path):
    path = file_for(at(tmp_path), Place("telegram", "agent:main:telegram:dm:42"))
    assert path.name == "DIALOGUE-HANDOFF.telegram.dm-42-f1c5a05ff7ab8da5cde4.md"


def test_platforms_with_one_plain_name_get_a_file_each(tmp_path):
    found, first, second = at(tmp_path), Place("my game"), Place("my/game")
    for place in (first, second):
        record(found, place, Retention(), CompletedTurn("s", "m", place.platform, "x " * 200, [], datetime.now()))
    assert file_for(found, first).name == "DIALOGUE-HANDOFF.my-game.md"
    assert "my/game" not in file_for(found, first).read_text()
    file_for(found, first).unlink()
    assert "USER: my/game" in file_for(found, second).read_text()


@pytest.mark.parametrize(("namespace", "shared"), [("main", False), ("work", False), ("work", True)])
def test_profiles_that_share_a_folder_share_no_chat(tmp_path, namespace, shared):
    main = file_for(at(tmp_path, HMK_BASE_DIR="~/b"), Place("telegram", "agent:main:telegram:dm:1", shared))
    work = at(tmp_path, "work", HMK_BASE_DIR="~/b")
    assert file_for(work, Place("telegram", f"agent:{namespace}:telegram:dm:1", shared)) != main


NAMES = st.text() | st.text("aA./\\:-\x00\ud800é\u212a", max_size=4) | st.text("aA", min_size=300, max_size=301)


@given(st.lists(st.tuples(st.sampled_from(["", "slack", "微信", "飞书", "x" * 300]) | NAMES, NAMES), max_size=20))
def test_no_chat_leaves_the_folder_or_meets_another(chats):
    with tempfile.TemporaryDirectory() as folder:
        found = at(Path(folder), HMK_BASE_DIR="~/b")
        chats = {(platform.strip().lower() or "cli", key) for platform, key in chats}
        own = {file_for(found, Place(*chat)) for chat in chats}
        wide = {file_for(found, Place(platform)) for platform, _ in chats}
    assert len({path.name.casefold() for path in own}) == len(chats) and not own & wide
    for path in own | wide:
        assert path.parent == found.handoff_file.parent
        assert path.name.isascii() and len(path.name) < 150 and name_pattern(found).fullmatch(path.name)


def test_platforms_outside_ascii_or_very_long_stay_apart(tmp_path):
    names = ["微信", "飞书", "x" * 300 + "a", "x" * 300 + "b"]
    assert len({file_for(at(tmp_path), Place(name)) for name in names}) == 4
