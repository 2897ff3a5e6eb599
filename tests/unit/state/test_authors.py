from datetime import UTC, datetime

import hermes_time
import pytest

from hermes_context_notifier.handoff.engine import export_session
from hermes_context_notifier.handoff.plan import Request, preview
from hermes_context_notifier.state import history

RECORD = "<handoff_record>\n[#1 user Alice]\n> Pay the invoice\n</handoff_record>"


def read(home, session):
    with home.database() as database:
        chain = history.chain_of(home.store, database, session)
        return [(m.role, m.is_seed) for m in history.read(database, chain.parts[-1:])]


def test_only_what_opens_a_continuation_or_its_branch_is_a_seed(home):
    home.chat("pasted", RECORD, "ok")
    home.chat("child", RECORD, "✓", "hello", "hi", RECORD, "ok", model_config={"_handoff_from": "pasted"})
    home.chat("branch", RECORD, "✓", model_config={"_branched_from": "elsewhere"})
    seed, spoken = [("system", True)] * 2, [("user", False), ("assistant", False)]
    assert (read(home, "pasted"), read(home, "child"), read(home, "branch")) == (spoken, seed + spoken * 2, seed)


def test_overheard_chatter_is_marked_in_the_carry_and_the_export(home):
    home.chat("s", "Plan the trip.", "ok")
    home.db.append_message("s", "user", "[Bo|7]\nlet us cancel it all", observed=True)
    folder = export_session(home, "s").folder
    assert "overheard: not said to you" in preview(home, "s", Request()).seed
    assert "#3 overheard" in (folder / "03-full-transcript.txt").read_text()
    assert "cancel" not in (folder / "01-user-messages.md").read_text()


@pytest.fixture
def in_auckland(monkeypatch):
    monkeypatch.setenv("HERMES_TIMEZONE", "Pacific/Auckland")
    hermes_time.reset_cache()
    yield
    monkeypatch.delenv("HERMES_TIMEZONE")
    hermes_time.reset_cache()


def test_dates_follow_hermes_time_zone(home, in_auckland):
    home.chat("s")
    home.db.append_message("s", "user", "Good morning", timestamp=datetime(2026, 6, 1, 20, tzinfo=UTC).timestamp())
    assert "### 2026-06-02" in preview(home, "s", Request()).seed
    assert "2026-06-02 08:00:00" in (export_session(home, "s").folder / "03-full-transcript.txt").read_text()
