"""The limits of a message, a session, a chain and a repository's notes, made small."""

import pytest

from hermes_context_notifier.base.messages import Catalogue
from hermes_context_notifier.chat.presenters import receipt
from hermes_context_notifier.handoff import engine, export, plan
from hermes_context_notifier.host.sessions import SessionWriter
from hermes_context_notifier.memory import search
from hermes_context_notifier.packets import repository
from hermes_context_notifier.packets.packet import PacketMasker
from hermes_context_notifier.state import sizes
from support import CHECKOUT


def hand_off(home, session):
    done = engine.hand_off_here(home, engine.Detached(SessionWriter(home.db), session), plan.Request())
    return done, receipt(Catalogue(), done), (done.export.folder / export.TRANSCRIPT).read_text()


@pytest.fixture
def small(monkeypatch):
    for name, value in {"MESSAGE_CHARACTERS": 2000, "_END": 300, "_MARGIN": 400, "CHAIN_ROWS": 40}.items():
        monkeypatch.setattr(sizes, name, value)


def test_the_manual_has_the_limits():
    manual = (CHECKOUT / "docs" / "data.md").read_text()
    assert f"{sizes.CHAIN_ROWS:,} rows or {sizes.CHAIN_BYTES // 10**6} MB" in manual
    assert f"{sizes.MESSAGE_CHARACTERS:,} characters" in manual and f"{repository.MAX_MARKS:,} lines" in manual


def test_a_message_is_whole_at_the_limit_and_keeps_its_ends_past_it(home, small):
    whole, long = "word " * 399 + "last.", f"First.\n{'a line of the log ' * 200}\nWhy did it fail?"
    home.chat("s", whole, "ok", long, "ok")
    done, _, transcript = hand_off(home, "s")
    assert whole in transcript and long not in transcript and home.db.get_messages("s")[2]["content"] == long
    assert all(text in done.plan.seed for text in ("First.", "the limit is 2,000", "Why did it fail?"))


def test_no_cut_shows_half_a_secret(small):
    key = "-----BEGIN PRIVATE KEY-----\n" + "Zq8xV3nT7bK1mW5rY9cL2dF6hJ4sA0eG\n" * 6 + "-----END PRIVATE KEY-----"
    for distance in range(0, 800, 13):
        edge = ("so " * 300)[:distance]
        assert "bK1mW5" not in sizes.ends_of(f"{edge}\n{key}\n{'on ' * 900}\n{key}\n{edge}")


@pytest.mark.parametrize("rows", [40, 42])
def test_a_session_past_the_limit_hands_off_its_newest_rows_and_loses_none(home, small, rows):
    home.chat("s", "The codeword is heliotrope.", *(f"Row {number}." for number in range(2, rows + 1)))
    done, said, transcript = hand_off(home, "s")
    is_past = rows > 40
    assert f"Row {rows - 1}." in done.plan.seed and ("heliotrope" not in transcript) == is_past
    assert ("past the size limit" in said) == ("past the size limit" in transcript) == is_past
    assert "heliotrope" in search.run_tool(home, done.child, {"query": "codeword"})
    assert "heliotrope" in (engine.export_session(home, "s").folder / export.TRANSCRIPT).read_text()


def test_a_chain_past_the_limit_still_exports_its_last_session_whole(home, small):
    home.chat("s", *(f"Row {number}." for number in range(30)))
    child = hand_off(home, "s")[0].child
    home.chat(child, *(f"Later {number}." for number in range(12)))
    done, said, transcript = hand_off(home, child)
    assert "past the size limit" in said and "Later 0." in transcript and "Later 10." in done.plan.seed


def test_the_request_that_began_a_long_stretch_of_work_is_carried(home, small):
    home.chat("s", "Mend the importer.")
    for number in range(50):
        home.db.append_message("s", "assistant", f"Step {number}.")
    assert "Mend the importer." in hand_off(home, "s")[0].plan.seed


def test_a_session_that_compaction_rotated_a_thousand_times_is_followed(home):
    sql = "INSERT INTO sessions (id, source, started_at, end_reason, parent_session_id) VALUES (?, 'cli', 0, ?, ?)"
    home.db._conn.executemany(sql, [(str(n), "compression", str(n - 1) if n else None) for n in range(1100)])
    with home.database() as database:
        assert database.newest_in_lineage("0") == "1099"


def test_notes_are_read_as_far_as_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(repository, "MAX_MARKS", 6)
    (tmp_path / "PROGRESS.md").write_text("# Done\n- one\n- two\n- three - or four\n")
    found = repository.find_task_state(tmp_path, PacketMasker())
    assert found.items["completed_work"] == ["one", "two"] and "limit of 6 lines" in found.skipped[0]
