import json

import pytest

from hermes_context_notifier.base.text import tokens
from hermes_context_notifier.memory import search
from hermes_context_notifier.plugin import RECALL_SCHEMA


def test_recall_forgets_what_was_undone_or_deleted_and_raises_on_failure(home):
    home.chat("s", "Tell me about walruses.", "ok", "My pet is a marmot.", "ok")
    assert "marmot" in search.run_tool(home, "s", {"query": "pet"})
    home.db.rewind_to_message("s", home.db.get_messages("s")[2]["id"])
    assert search.run_tool(home, "s", {"query": "pet"}) == search.NOTHING_FOUND
    assert "walruses" in search.run_tool(home, "s", {"query": "walrus"})
    home.db.delete_session("s")
    assert search.run_tool(home, "s", {"query": "walrus"}) == search.NOTHING_FOUND
    home.database_path = home.path / "gone.db"
    with pytest.raises(Exception, match="no Hermes database"):
        search.run_tool(home, "s", {"query": "walrus"})


def test_the_tool_schema_is_small():
    assert tokens(json.dumps({"type": "function", "function": RECALL_SCHEMA})) < 150
