import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from unit.strategies import JSON, TEXT

from hermes_context_notifier import NAME
from hermes_context_notifier.chat import notices
from hermes_context_notifier.chat.notices import import_cache


def test_the_earlier_notifiers_cache_is_imported_once(home):
    cache = home.path / "plugins" / NAME / "cache.json"
    cache.parent.mkdir(parents=True)
    cache.write_text("{broken")
    import_cache(home)
    sessions = {"a": {"session_id": "s", "last_notified_bucket": 70}, "b": {"last_notified_bucket": None}, "c": 3}
    cache.write_text(json.dumps({"sessions": sessions}), encoding="utf-8-sig")
    import_cache(home)
    (row,) = home.store.rows("select * from conversations join notice_state using (key)")
    assert row["key"] == "a" and json.loads(row["cycle"])["bucket"] == 70
    home.store.execute("delete from conversations")
    import_cache(home)
    assert home.store.rows("select * from conversations join notice_state using (key)") == [] and cache.exists()


def import_text(home, text):
    """The buckets that a cache.json holding `text` gives."""
    home.store.execute("delete from conversations")
    home.store.set_note(notices._IMPORTED, "")
    (home.data / "cache.json").write_text(text)
    import_cache(home)
    return {
        row["key"]: json.loads(row["cycle"])["bucket"]
        for row in home.store.rows("select * from conversations join notice_state using (key)")
    }


def test_a_bucket_may_be_text_and_unreadable_ones_are_counted(home, caplog):
    told = {"a": "70", "b": 55.0, "c": "n/a", "d": float("nan"), "e": True, "f": None, "\ud800": 60}
    sessions = {key: {"last_notified_bucket": bucket} for key, bucket in told.items()}
    assert import_text(home, json.dumps({"sessions": sessions})) == {"a": 70, "b": 55}
    assert "unreadable entries: 4" in caplog.text


@pytest.mark.parametrize(("text", "named"), [("[]", 'no "sessions"'), (" " * 101, "larger than")], ids=range(2))
def test_a_refused_cache_is_named_and_tried_again(home, caplog, monkeypatch, text, named):
    monkeypatch.setattr(notices, "MAX_CACHE_BYTES", 100)
    assert import_text(home, text) == {} and named in caplog.text and not home.store.note(notices._IMPORTED)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=50)
@given(
    st.dictionaries(
        TEXT,
        st.fixed_dictionaries({"session_id": JSON, "last_notified_bucket": st.integers(0, 120) | JSON}),
        max_size=3,
    )
)
def test_any_cache_gives_only_real_buckets(home, sessions):
    assert all(1 <= bucket <= 100 for bucket in import_text(home, json.dumps({"sessions": sessions})).values())
