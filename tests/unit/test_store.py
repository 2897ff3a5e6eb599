import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from hermes_context_notifier import NAME, store
from hermes_context_notifier.errors import Refusal
from hermes_context_notifier.files import read_json, read_text
from hermes_context_notifier.notices.legacy import import_cache
from hermes_context_notifier.store import Store


def test_no_concurrent_update_is_lost(tmp_path):
    stores = [Store(tmp_path / "state.sqlite3") for _ in range(2)]

    def update(number):
        with (own := stores[number % 2]).writing():
            own.update_conversation(f"chat {number}", mode="mute")
            own.update_session("s", extraction_calls=own.session("s").extraction_calls + 1)

    with ThreadPoolExecutor(16) as threads:
        list(threads.map(update, range(200)))
    assert stores[0].session("s").extraction_calls == len(stores[1].rows("select * from conversations")) == 200


def test_a_later_migration_keeps_the_data_and_a_failed_one_changes_nothing(tmp_path, monkeypatch):
    path, known = tmp_path / "state.sqlite3", store.MIGRATIONS
    Store(path).set_note("kept", "yes")
    monkeypatch.setattr(store, "MIGRATIONS", (*known, ("CREATE TABLE later (x)", "not SQL")))
    with pytest.raises(sqlite3.OperationalError):
        Store(path).note("kept")
    monkeypatch.setattr(store, "MIGRATIONS", (*known, ("CREATE TABLE later (x)",)))
    assert Store(path).note("kept") == "yes" and Store(path).rows("select * from later") == []


def test_the_earlier_notifiers_cache_is_imported_once(home):
    cache = home.path / "plugins" / NAME / "cache.json"
    cache.parent.mkdir(parents=True)
    cache.write_text("{broken")
    import_cache(home)
    sessions = {"a": {"session_id": "s", "last_notified_bucket": 70}, "b": {"last_notified_bucket": None}, "c": 3}
    cache.write_text(json.dumps({"sessions": sessions}), encoding="utf-8-sig")
    import_cache(home)
    (row,) = home.store.rows("select * from conversations")
    assert row["key"] == "a" and json.loads(row["cycle"])["bucket"] == 70
    home.store.execute("delete from conversations")
    import_cache(home)
    assert home.store.rows("select * from conversations") == [] and cache.exists()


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
