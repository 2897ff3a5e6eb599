"""The home's variables, which come through Hermes."""

import builtins
import os
import subprocess
import sys

import pytest

from hermes_context_notifier.host import config
from support import CHECKOUT, fingerprint


def variables(folder, content):
    folder.mkdir(exist_ok=True)
    (folder / ".env").write_bytes(content.encode() if isinstance(content, str) else content)
    reasons = []
    return config.environment(folder, reasons.append), reasons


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
        ("BASE=/srv\nHMK_X=${BASE}/memory", "/srv/memory"),
    ],
)
def test_a_line_is_read_as_hermes_loads_it(tmp_path, content, value):
    found, reasons = variables(tmp_path, content)
    assert found["HMK_X"] == value and "OTHER" not in found and not reasons


def test_a_quoted_number_sign_stays_once_hermes_has_loaded_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HMK_X", "/srv/box #1")
    assert variables(tmp_path, 'HMK_X="/srv/box #1"')[0]["HMK_X"] == "/srv/box #1"


def test_each_profile_has_its_own_and_an_edit_applies(tmp_path, monkeypatch):
    monkeypatch.setenv("HMK_X", "shell")
    edits = [("a", "1"), ("b", "2"), ("a", "33")]
    assert [variables(tmp_path / name, f"HMK_X={value}")[0]["HMK_X"] for name, value in edits] == ["1", "2", "33"]
    assert os.environ["HMK_X"] == "shell"


def test_only_hermes_opens_the_file(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("HMK_X=1")
    openers, real = [], builtins.open

    def watched(file, *args, **kwargs):
        if str(file).endswith(".env"):
            openers.append(sys._getframe(1).f_globals["__name__"])
        return real(file, *args, **kwargs)

    monkeypatch.setattr("builtins.open", watched)
    monkeypatch.setattr("io.open", watched)
    assert config.environment(tmp_path, pytest.fail)["HMK_X"] == "1"
    assert openers == ["hermes_cli.config"]


def test_a_file_that_cannot_be_used_is_named_with_the_cause(tmp_path):
    found, reasons = variables(tmp_path / "a", "HMK_X=1".encode("utf-16"))
    assert "HMK_X" not in found and "save it as UTF-8" in reasons[0]
    (tmp_path / ".env").mkdir()
    config.environment(tmp_path, reasons.append)
    assert reasons[1].endswith(".env is not a regular file")


def test_outside_hermes_nothing_is_written_to_the_home(tmp_path):
    (tmp_path / ".env").write_text("HMK_X=1 # a note")
    before = fingerprint(tmp_path), sorted(tmp_path.rglob("*"))
    program = "from hermes_context_notifier.host import config as c; print(c.environment(c.command_home(), print))"
    env = {"HOME": str(tmp_path), "HERMES_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", program], cwd=CHECKOUT, env=env, capture_output=True, text=True)
    assert "'HMK_X': '1'" in done.stdout and not done.stderr
    assert (fingerprint(tmp_path), sorted(tmp_path.rglob("*"))) == before
