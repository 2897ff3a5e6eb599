import errno
import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_context_notifier.base.errors import Refusal
from hermes_context_notifier.handoff import chains
from hermes_context_notifier.handoff.chains import Link, read_links, record_link, remove_links

TIME = datetime(2026, 5, 9, 15, 30, tzinfo=UTC)
LINK = Link("a", "b", weight=128_000, verified=True, title="طرح — ادامه ۲", time=TIME)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "chains.json"


def test_a_missing_file_is_empty_and_stays_missing(tmp_path):
    path = tmp_path / "handoffs" / "chains.json"
    assert read_links(path) == []
    assert remove_links(path, ["a"]) == 0
    assert not path.parent.exists()


def test_recording_again_updates(path):
    record_link(path, replace(LINK, verified=None))
    record_link(path, LINK)
    record_link(path, LINK)
    assert read_links(path) == [LINK]
    record_link(path, Link("a", "b", undone=True))
    assert read_links(path) == [replace(LINK, undone=True)]
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_value_in_another_form_is_unknown_and_stays_as_it_is(path):
    entry = {"parent": "a", "child": "b", "weight": "128,000", "verified": "partly", "time": "last night"}
    path.write_text(json.dumps([entry]))
    assert read_links(path) == [Link("a", "b")]
    record_link(path, LINK)
    assert json.loads(path.read_text())[0].items() >= entry.items()


@pytest.mark.parametrize("weight", [True, -1, 0.85, float("nan"), "heavy", "1.234", [], 10**400])
def test_a_weight_that_is_not_a_count_is_unknown(path, weight):
    path.write_text(json.dumps([{"parent": "a", "child": "b", "weight": weight, "time": weight}]))
    assert read_links(path)[0].weight is None


def test_what_we_do_not_understand_is_kept(path):
    theirs = [{"parent": "a", "child": "b", "weight": {"tokens": 128000, "rows": 9}, "x": "\ud800"}, 7, {"parent": "a"}]
    theirs.append({"from": "d", "to": "e"})
    path.write_text(json.dumps(theirs))
    record_link(path, LINK)
    record_link(path, Link("c", "d"))
    record_link(path, Link("d", "e"))
    assert remove_links(path, ["d", ""]) == 2
    first, *rest = json.loads(path.read_text())
    assert first.items() >= theirs[0].items()
    assert rest == theirs[1:]


@pytest.mark.parametrize("content", [b"", b"[{", b'{"a": 1}', b"\xff\xfe\xfd", b"[" * 100 + b"]" * 100])
def test_a_broken_file_is_refused_and_never_overwritten(path, content):
    path.write_bytes(content)
    for action in (read_links, lambda p: record_link(p, LINK), lambda p: remove_links(p, ["a"])):
        with pytest.raises(Refusal, match="chains.json"):
            action(path)
    assert path.read_bytes() == content


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_saved_on_windows(path, encoding):
    record_link(path, LINK)
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert read_links(path) == [LINK]


def test_a_full_disk_or_a_full_file_changes_nothing(path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    record_link(path, LINK)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Refusal, match="the disk is full"):
        record_link(path, Link("b", "c"))
    monkeypatch.setattr(chains, "MAX_BYTES", path.stat().st_size)
    with pytest.raises(Refusal, match="limit"):
        record_link(path, Link("b", "c"))
    assert read_links(path) == [LINK]


def test_a_title_is_read_as_one_plain_line(path):
    path.write_text(json.dumps([{"parent": "a", "child": "b", "title": " Auth\n(cont.\xa02)\x00"}]))
    assert read_links(path)[0].title == "Auth (cont. 2)"


def test_a_title_is_masked(path):
    record_link(path, Link("a", "b", title="Rotate sk-Zq8xV3nT7bK1mW5rY9cL2dF6"))
    assert "Zq8x" not in path.read_text()


def test_no_link_is_lost_when_many_are_recorded_at_once(path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: record_link(path, Link("a", str(n))), range(40)))
    assert len(read_links(path)) == 40


KEYS = st.sampled_from(["parent", "child", "weight", "verified", "time", "title", "undone", "tokens", "other"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
    max_leaves=3,
)


@given(st.lists(VALUES | st.dictionaries(KEYS, VALUES).map(lambda d: d | {"parent": "p", "child": "c"}), max_size=5))
def test_any_list_is_read_and_survives_a_write(entries):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "chains.json")
        path.write_text(json.dumps(entries))
        link = replace(LINK, parent="a longer id")
        record_link(path, link)
        assert read_links(path)[-1] == link
        assert json.loads(path.read_text())[:-1] == entries


@pytest.mark.parametrize(("weight", "verified"), [("128000", "true"), (128_000.0, 1)])
def test_values_that_another_tool_wrote_as_text_or_with_a_point_are_read(path, weight, verified):
    entry = {"parent": "a", "child": "b", "weight": weight, "verified": verified, "time": TIME.timestamp()}
    path.write_text(json.dumps([entry]))
    assert read_links(path) == [replace(LINK, title="")]
