"""The home's variables, which come through Hermes."""

import builtins
import os
import subprocess
import sys

import pytest

from hermes_context_notifier.host import config
from hermes_context_notifier.state.settings import PREFIX
from support import CHECKOUT, fingerprint


def variables(folder, content):
    folder.mkdir(exist_ok=True)
    (folder / ".env").write_bytes(content.encode() if isinstance(content, str) else content)
    reasons = []
    return config.Variables(folder, reasons.append), reasons


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("HMK_X=7 # a note", "7"),
        ('HMK_X="a b" # a note', "a b"),
        ("export HMK_X='a, b'", "a, b"),
        ("\ufeffHMK_X=é\r\nOTHER=1\r\n", "é"),
        ("HMK_X=a#b", "a#b"),
        ('HMK_X="#ops"', "#ops"),
        ("HMK_X=it's", "it's"),
        ("HMK_X=${HMK_X}/a${UNSET:-/b}", "/a/b"),
        ("BASE=/srv\nHMK_X=${BASE}/memory", "/srv/memory"),
    ],
)
def test_a_line_is_read_as_hermes_loads_it(tmp_path, content, value):
    found, reasons = variables(tmp_path, content)
    assert found["HMK_X"] == value and "OTHER" not in list(found) and not reasons


def test_a_quoted_number_sign_stays_once_hermes_has_loaded_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HMK_X", "/srv/box #1")
    assert variables(tmp_path, 'HMK_X="/srv/box #1"')[0]["HMK_X"] == "/srv/box #1"


def test_each_profile_has_its_own_and_an_edit_applies(tmp_path, monkeypatch):
    monkeypatch.setenv("HMK_X", "shell")
    edits = [("a", "1"), ("b", "2"), ("a", "33")]
    assert [variables(tmp_path / name, f"HMK_X={value}")[0]["HMK_X"] for name, value in edits] == ["1", "2", "33"]
    assert os.environ["HMK_X"] == "shell"


def test_the_launching_profiles_values_reach_no_other_even_after_an_edit(tmp_path, monkeypatch):
    from agent import secret_scope

    for name, value in {"HERMES_HOME": tmp_path, "HMK_X": "launch", "HMK_Y": "shell"}.items():
        monkeypatch.setenv(name, str(value))
    assert variables(tmp_path, "HMK_X=launch")[0]["HMK_X"] == "launch"
    variables(tmp_path, "HMK_Z=edited")
    token = secret_scope.set_secret_scope({"HMK_X": "a third's", "HMK_Z": "a third's"})
    try:
        other = variables(tmp_path / "profiles", "OTHER=1")[0]
        assert [other.get(name) for name in ("HMK_X", "HMK_Y", "HMK_Z")] == [None, "shell", None]
    finally:
        secret_scope.reset_secret_scope(token)


def test_only_our_names_are_asked_for_and_any_platforms_override_applies(home, monkeypatch, caplog):
    import hermes_cli.config as hermes

    asked, real = [], hermes.get_env_value_prefer_dotenv
    monkeypatch.setattr(hermes, "get_env_value_prefer_dotenv", lambda name: asked.append(name) or real(name))
    lines = ["STEP=7", "MY_CHAT_STEP=9", "MY_CHAT_NOTICES=true", "MY_CHAT_START=soon"]
    (home.path / ".env").write_text("OPENAI_API_KEY=x\n" + "".join(f"{PREFIX}{line}\n" for line in lines))
    home.refresh()
    own = home.settings("my-chat")
    assert (own.step, own.notices, own.start, home.settings("slack").step) == (9, True, 50, 7)
    assert f"{PREFIX}MY_CHAT_START cannot be 'soon'" in caplog.text
    assert asked and all(name.startswith(config.OUR_VARIABLES) for name in asked)


def test_a_hermes_that_cannot_be_asked_costs_only_the_file(tmp_path, monkeypatch):
    monkeypatch.delattr("hermes_cli.config.get_env_value_prefer_dotenv")
    monkeypatch.setenv("HMK_X", "shell")
    found, reasons = variables(tmp_path, "HMK_X=1")
    assert found["HMK_X"] == "shell" and "gives no way to ask" in reasons[0]


def test_only_hermes_opens_the_file(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("HMK_X=1")
    openers, real = [], builtins.open

    def watched(file, *args, **kwargs):
        if str(file).endswith(".env"):
            openers.append(sys._getframe(1).f_globals["__name__"])
        return real(file, *args, **kwargs)

    monkeypatch.setattr("builtins.open", watched)
    monkeypatch.setattr("io.open", watched)
    assert config.Variables(tmp_path, pytest.fail)["HMK_X"] == "1"
    assert openers == ["hermes_cli.config"]


def test_a_file_that_cannot_be_used_is_named_with_the_cause(tmp_path):
    found, reasons = variables(tmp_path / "a", "HMK_X=café".encode("latin-1"))
    assert "HMK_X" not in found and "save it as UTF-8" in reasons[0]
    (tmp_path / ".env").mkdir()
    assert "HMK_X" not in config.Variables(tmp_path, reasons.append)
    assert reasons[1].endswith(".env is not a regular file")


def test_outside_hermes_nothing_is_written_to_the_home(tmp_path):
    (tmp_path / ".env").write_text("HMK_X=1 # a note")
    before = fingerprint(tmp_path), sorted(tmp_path.rglob("*"))
    program = "from hermes_context_notifier.host import config as c; print(c.Variables(c.command_home(), 0)['HMK_X'])"
    env = {"HOME": str(tmp_path), "HERMES_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", program], cwd=CHECKOUT, env=env, capture_output=True, text=True)
    assert done.stdout == "1\n" and not done.stderr
    assert (fingerprint(tmp_path), sorted(tmp_path.rglob("*"))) == before
