import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_context_notifier.base.text import ToolCall
from hermes_context_notifier.carry.steps import paths_touched


def call(name, **arguments):
    return ToolCall(name, json.dumps(arguments))


def test_file_tools_give_their_paths_in_order_and_once():
    calls = [
        call("read_file", path="b.py"),
        call("write_file", content='{"path": "inner.py"}', path="/srv/My Notes/یادداشت\u200cها"),
        call("patch", path="b.py", old_string="x", new_string="y"),
        call("web_search", path="elsewhere.py"),
    ]
    assert paths_touched(calls) == ["b.py", "/srv/My Notes/یادداشت\u200cها"]


def test_a_multi_file_patch_gives_every_file():
    patch = "*** Begin Patch\n*** Update File: a.py\n+x\n*** Move File: old.py -> new.py\n*** End Patch"
    assert paths_touched([call("patch", mode="patch", patch=patch)]) == ["a.py", "old.py", "new.py"]


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("pytest tests/test_a.py::test_b -q 2>/dev/null", ["tests/test_a.py"]),
        ("cp notes.md ~/backup && cat '/srv/My Notes/a.txt'", ["notes.md", "~/backup", "/srv/My Notes/a.txt"]),
        ("tool --config=./conf/app.yaml >out.log", ["./conf/app.yaml", "out.log"]),
        ("curl https://example.com/a.json; ping example.com; git push origin feature/x", []),
        ("sed 's/a/b/' *.py; git commit -m 'Mend main.py'", []),
        ("cat <<EOF > made.py\nimport other/thing.py\nEOF", ["made.py"]),
    ],
)
def test_a_command_gives_the_words_that_are_paths(command, paths):
    assert paths_touched([call("terminal", command=command)]) == paths


def test_arguments_cut_short_still_give_their_path():
    assert paths_touched([ToolCall("write_file", '{"path": "a.py", "content": "unfinish')]) == ["a.py"]


@given(st.sampled_from(["terminal", "patch"]), st.sampled_from(["path", "patch", "command"]), st.text())
def test_any_arguments_give_only_single_lines(name, field, text):
    for path in paths_touched([call(name, **{field: text}), ToolCall(name, text)]):
        assert path.splitlines() == [path]
