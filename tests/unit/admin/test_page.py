"""What a conversation's page shows of digests and recall, without a server."""

import json

import pytest

from extractor import extract, minutes
from hermes_context_notifier.admin import dashboard
from hermes_context_notifier.memory import indexing, passages
from hermes_context_notifier.memory.search import SearchResult
from hermes_context_notifier.state import conversations, sessions


def page():
    return json.loads(dashboard.conversation("key").body)


@pytest.mark.parametrize("how", ["undo", "retry", "delete"])
def test_what_was_taken_back_is_not_shown_though_no_sweep_has_run(home, how):
    home.chat("s", "Hello there.", "Hello.", "The locker is heliotrope, password=hunter2222", "Noted.")
    home.chat("t", "go on")
    sessions.begin(home.store, "t", "key", "handoff", "s")
    conversations.touch(home.store, "key", platform="cli", session_id="t")
    extract(home, lambda material: minutes(material, summary="The locker is heliotrope."))
    indexing.index_soon(home, "key", "t").wait()
    passages.note_added(home.store, "t", SearchResult("a passage", (3,)), 0)
    shown = page()
    assert "heliotrope" in shown["digests"][0]["text"] and "heliotrope" in shown["recalled"]["messages"][0]["text"]
    assert "hunter" not in str(shown)
    if how == "undo":
        home.db.rewind_to_message("s", 3)
    elif how == "retry":
        home.db.replace_messages("s", [{"role": "user", "content": "Hello there."}])
    else:
        home.db.delete_session("s")
    shown = page()
    assert "heliotrope" not in str(shown) and shown["recalled"]["withheld"] == 1
