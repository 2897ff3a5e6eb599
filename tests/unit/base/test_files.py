import contextlib
import json
import sqlite3
import sys
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st
from unit.strategies import made_of

from hermes_context_notifier.base import files
from hermes_context_notifier.base.errors import Refusal
from hermes_context_notifier.base.files import MAX_NESTING, read_json, read_text, read_yaml
from hermes_context_notifier.host import config

ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 40}]\n" for n in range(8))


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("files") / "file"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "brief").write_bytes("Étape 1\r\nnext 続き\r".encode(encoding))
    assert read_text(tmp_path / "brief") == "Étape 1\nnext 続き\n"


@pytest.mark.parametrize(
    ("content", "named"),
    [(b"[" * 100 + b"]" * 100, "nested"), (b"[" * 200_000, "nested"), (b" " * (2**20 + 1), "larger than"),
     (b"", "empty"),     (b'"caf\xe9"', "not UTF-8"), (b'"a long text with one \x00 in it"', "not a text file")],
    ids=range(6),
)  # fmt: skip
def test_a_file_past_a_limit_is_refused_by_cause(tmp_path, content, named):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(Refusal, match=named):
        read_json(tmp_path / "file", 2**20)


@pytest.mark.parametrize("read", [read_json, read_yaml])
def test_the_nesting_limit_is_exact(file, read):
    text = "[" * MAX_NESTING + "]" * MAX_NESTING
    file.write_text(text)
    assert read(file) == json.loads(text)
    file.write_text(f"[{text}]")
    with pytest.raises(Refusal, match="limit of 64 levels"):
        read(file)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("- " * 10_000, "limit of 64 levels"),
        ("a: &a [*a]", "limit of 64 levels"),
        (ALIASES, "limit of 1,000,000 values"),
        ("#" * (2**20 + 1), "limit of 1 MiB"),
        ("key: hunter2\nsince: 2026-13-45", "needs quotes"),
        ("key: !!int hunter2", "needs quotes"),
        ("key: !!bool hunter2", "needs quotes"),
        ("a:\n\tkey: hunter2", r"\(line 2, column \d+\): found character '\\t'"),
        ("a:\n  key:\xa0hunter2\n  b: 1", r"\(line 3, column \d+\): mapping values are not allowed"),
        ("```yaml\nkey: hunter2\n```", r"\(line 1, column \d+\): found character '`'"),
        ("a: 1\nkey: hunter2: 3", r"\(line 2, column \d+\)"),
        ("key: *hunter2", "line 1, column 6.*needs quotes"),
        ("key: !hunter2", "line 1, column 6.*needs quotes"),
        ("key: !hunter2!x", "line 1, column 6.*needs quotes"),
        ("key: hunter2\x01", "needs quotes"),
    ],
    ids=range(15),
)
@pytest.mark.parametrize("with_pyyaml", [True, False])
def test_bad_yaml_is_refused_by_cause_and_never_quoted(file, text, named, with_pyyaml, monkeypatch):
    if not with_pyyaml:
        monkeypatch.setitem(sys.modules, "yaml", None)
    file.write_text(text, encoding="utf-8")
    with pytest.raises(Refusal, match=named) as refusal:
        read_yaml(file)
    assert "hunter2" not in str(refusal.value)


def test_a_repeated_yaml_key_is_refused_without_its_values(file, monkeypatch):
    monkeypatch.setitem(sys.modules, "yaml", None)  # PyYAML takes the last one
    file.write_text("key: hunter2\nkey: hunter2")
    with pytest.raises(Refusal, match="line 2, .*a repeated name, or a value that needs quotes$"):
        read_yaml(file)


def test_the_active_profile_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.delitem(config.sys.modules, "hermes_constants", raising=False)
    monkeypatch.setenv("HERMES_HOME", str(tmp_path))
    (tmp_path / "active_profile").write_text(" " * (2**20 + 1))
    with pytest.raises(Refusal, match="limit of 1 MiB"):
        config.command_home()


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\n\ufeff")), max_size=4),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_any_text_reads_back(file, lines, encoding, line_end):
    file.write_bytes(line_end.join(lines).encode(encoding))
    assert read_text(file) == "\n".join(lines)


@pytest.mark.parametrize("read", [read_text, read_json, read_yaml])
@given(data=st.binary() | made_of(*'[]{}",\n\t', "a: ", "- ", "&a ", "*a", "!!bool ", "2026-13-45").map(str.encode))
def test_any_bytes_are_read_or_refused(file, read, data):
    file.write_bytes(data)
    with contextlib.suppress(Refusal):
        read(file)


def test_a_network_share_has_a_uri_that_sqlite_takes(tmp_path):
    assert files.file_uri(PureWindowsPath(r"\\nas\homes\a b\state.db")) == "file:////nas/homes/a%20b/state.db"
    assert files.file_uri(PureWindowsPath(r"C:\a\state.db")) == "file:///C:/a/state.db"
    sqlite3.connect(f"file:///{tmp_path}/made.db", uri=True).execute("create table t (x)").connection.close()
    assert (tmp_path / "made.db").exists()


@pytest.mark.parametrize(("mode", "immutable"), [("wal", True), ("delete", False)])
def test_only_a_database_that_nobody_can_be_writing_is_opened_as_immutable(tmp_path, mode, immutable):
    path = tmp_path / "state.db"
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"pragma journal_mode = {mode}; create table t (x)")
    assert ("immutable" in files.sqlite_uri(path, traceless=True)) == immutable and list(tmp_path.iterdir()) == [path]
