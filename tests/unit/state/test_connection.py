import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from hermes_context_notifier.chat import notices
from hermes_context_notifier.host.limits import Limits
from hermes_context_notifier.state import migrations, store, usage
from hermes_context_notifier.state.store import Store


def test_no_concurrent_update_is_lost(tmp_path):
    stores = [Store(tmp_path / "state.sqlite3") for _ in range(2)]

    def update(number):
        with (own := stores[number % 2]).writing():
            notices.set_mode(own, f"chat {number}", "mute")
            recorded = usage.stored_reading(own, "s").used or 0
            usage.record(own, usage.Reading("s", recorded + 1, Limits(2000, 1000, True)), "", 0)

    with ThreadPoolExecutor(16) as threads:
        list(threads.map(update, range(200)))
    assert usage.stored_reading(stores[0], "s").used == len(stores[1].rows("select * from conversations")) == 200


def test_a_later_migration_keeps_the_data_and_a_failed_one_changes_nothing(tmp_path, monkeypatch):
    path, known = tmp_path / "state.sqlite3", migrations.MIGRATIONS
    Store(path).set_note("kept", "yes")
    monkeypatch.setattr(store, "MIGRATIONS", (*known, ("CREATE TABLE later (x)", "not SQL")))
    with pytest.raises(sqlite3.OperationalError):
        Store(path).note("kept")
    monkeypatch.setattr(store, "MIGRATIONS", (*known, ("CREATE TABLE later (x)",)))
    assert Store(path).note("kept") == "yes" and Store(path).rows("select * from later") == []
