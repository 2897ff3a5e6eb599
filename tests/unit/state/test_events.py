from formats import snapshot

from hermes_context_notifier.admin.listing import listing_of
from hermes_context_notifier.state import activity
from hermes_context_notifier.state.home import Home


def test_the_table_is_bounded_and_the_totals_outlast_it(home, monkeypatch):
    monkeypatch.setattr(activity, "MOST_IN_A_CONVERSATION", 3)
    monkeypatch.setattr(activity, "MOST_IN_ALL", 8)
    activity.record(home.store, "quiet", "q", "reading", 1)
    for tokens in range(5):
        activity.record(home.store, "busy", "b", "notice", tokens)
    assert [event.tokens for event in activity.of(home.store, "busy")] == [2, 3, 4] and activity.of(home.store, "quiet")
    for number in range(20):
        activity.record(home.store, f"other {number}", "o", "reading", 1)
    assert activity.count_before(home.store, float("inf")) == 8 and activity.totals(home.store)["notices"] == 5


def test_a_home_of_format_1_has_its_conversations_and_what_it_knew_of_totals(tmp_path):
    snapshot.unpack(1, tmp_path / "hermes", "http://127.0.0.1:1")
    home = Home(tmp_path / "hermes", read_only=True)
    listing = listing_of(home)
    first, second, *_ = listing["conversations"]
    assert (first["user"], first["chat"], first["used"], first["muted"]) == ("Alice", "Rig group", 100_000, True)
    assert (
        listing["live"] == 5 and listing["totals"]["handoffs"] == 3 and listing["totals"]["extraction_tokens"] > 10_825
    )
    assert [event.kind for event in activity.of(home.store, second["key"])][:2] == ["reading", "handoff"]
    home.store.close()
