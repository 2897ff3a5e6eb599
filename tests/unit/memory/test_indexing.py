import pytest
from agent.context_compressor import SUMMARY_PREFIX

from hermes_context_notifier.chat import removal
from hermes_context_notifier.memory import index, indexing, search
from hermes_context_notifier.state import history, sessions

SUMMARY = f"{SUMMARY_PREFIX}\n## Goal\nA zoo.\n## Done\nMuch.\n--- respond to what follows, not the summary above ---"
ANIMALS = ["aardvark", "buzzard", "chinchilla", "dingo", "echidna", "flamingo", "gecko", "heron"]


def count(home, word, session="s"):
    """In how many messages a search shows `word`."""
    return search.run_tool(home, session, {"query": word}).count(f"the {word}")


def found(home, session="s"):
    return {animal: times for animal in ANIMALS if (times := count(home, animal, session))}


def once(*animals):
    return dict.fromkeys(animals, 1)


def say(home, *animals, session="s"):
    for animal in animals:
        home.db.append_message(session, "user", f"Feed the {animal}.")
        home.db.append_message(session, "assistant", f"Fed {animal[::-1]}.")


def compact(home, session="s"):
    live = home.db.get_messages_as_conversation(session)
    home.db.archive_and_compact(session, [*live[:2], {"role": "user", "content": SUMMARY}, *live[-3:]])


def retry(home, session="s", **options):
    """As the gateway's `/retry` does it. Newer hosts pass `active_only`."""
    live = home.db.get_messages_as_conversation(session)
    last = max(at for at, message in enumerate(live) if message["role"] == "user")
    home.db.replace_messages(session, live[:last], **options)


def undo(home):
    home.db.rewind_to_message("s", [row for row in home.db.get_messages("s") if row["role"] == "user"][-1]["id"])


def update(home):
    with home.database() as database:
        indexing.update_index(home, database, history.chain_of(home.store, database, "s"))


def stored(home):
    home.store.empty_log()
    return home.store.path.read_bytes()


@pytest.fixture
def zoo(home):
    """An indexed chat about five animals."""
    home.chat("s")
    say(home, *ANIMALS[:5])
    assert found(home) == once(*ANIMALS[:5])
    return home


@pytest.mark.parametrize("active_only", [False, True])
def test_what_compaction_dropped_outlives_every_retry(zoo, active_only):
    compact(zoo)
    say(zoo, "flamingo")
    update(zoo)
    retry(zoo, active_only=active_only)
    say(zoo, "gecko")
    assert found(zoo) == once(*ANIMALS[:5], "gecko")
    assert "Feed the buzzard." in search.run_tool(zoo, "s", {"message_id": 3})
    retry(zoo, active_only=active_only)
    say(zoo, "heron")
    assert found(zoo) == once(*ANIMALS[:5], "heron")
    undo(zoo)
    assert found(zoo) == once(*ANIMALS[:5])
    assert b"heron" not in stored(zoo) and b"flamingo" not in stored(zoo)


def test_it_is_kept_when_the_index_never_saw_the_compaction(zoo):
    compact(zoo)
    retry(zoo)
    assert found(zoo) == once(*ANIMALS[:4])


def test_it_is_kept_when_the_retried_turn_was_all_that_followed_the_summary(zoo):
    live = zoo.db.get_messages_as_conversation("s")
    zoo.db.archive_and_compact("s", [{"role": "assistant", "content": SUMMARY}, *live[-2:]])
    update(zoo)
    retry(zoo)
    assert found(zoo) == once(*ANIMALS[:4])


def test_a_retry_does_not_bring_back_what_was_undone(zoo):
    compact(zoo)
    say(zoo, "flamingo", "gecko")
    update(zoo)
    undo(zoo)
    retry(zoo)
    assert found(zoo) == once(*ANIMALS[:5])


def test_going_back_to_before_the_summary_takes_back_what_it_stood_for(zoo):
    compact(zoo)
    update(zoo)
    zoo.db.replace_messages("s", zoo.db.get_messages_as_conversation("s")[:2])
    assert found(zoo) == once("aardvark")


def test_turns_that_an_edit_hid_are_gone(zoo):
    zoo.db._execute_write(lambda connection: connection.execute("UPDATE messages SET active = 0 WHERE id > 6"))
    say(zoo, "heron")
    assert found(zoo) == once(*ANIMALS[:3], "heron")


@pytest.mark.parametrize("retried", [False, True])
def test_a_deleted_session_is_gone_even_if_its_id_is_used_again(zoo, retried):
    compact(zoo)
    update(zoo)
    if retried:
        retry(zoo)
        update(zoo)
    zoo.db.delete_session("s")
    zoo.chat("s")
    say(zoo, "aardvark", "heron")
    assert found(zoo) == once("aardvark", "heron")
    assert b"buzzard" not in stored(zoo)


def test_forgetting_removes_what_was_kept(zoo):
    compact(zoo)
    retry(zoo)
    update(zoo)
    removal.conversation(zoo, "s").apply()
    assert b"buzzard" not in stored(zoo) and not zoo.store.rows("select 1 from recall_progress where session_id = 's'")


@pytest.mark.parametrize("messages_read", range(4))
def test_a_job_in_flight_does_not_bring_back_what_was_forgotten(home, monkeypatch, messages_read):
    home.chat("s")
    say(home, *ANIMALS)
    sessions.touch(home.store, "s")
    read_later = history.read_later

    def interrupted(*arguments):
        for place, message in enumerate(read_later(*arguments)):
            if place == messages_read:
                removal.conversation(home, "s").apply()
            yield message

    monkeypatch.setattr(indexing, "_CHARACTERS_A_WRITE", 1)
    monkeypatch.setattr(history, "read_later", interrupted)
    for _ in ("in flight", "still waiting"):
        update(home)
        assert b"Feed" not in stored(home) and not sessions.get(home.store, "s").updated_at


def test_an_interrupted_rebuild_loses_nothing_that_was_kept(zoo, monkeypatch):
    compact(zoo)
    update(zoo)
    retry(zoo)
    add_documents = index.add_documents

    def failing(connection, documents):
        if any("chinchilla" in document.text for document in documents):
            raise OSError("the disk is full")
        add_documents(connection, documents)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="full"):
        patch.setattr(indexing, "_CHARACTERS_A_WRITE", 1)
        patch.setattr(index, "add_documents", failing)
        update(zoo)
    assert found(zoo) == once(*ANIMALS[:4])


def test_a_reply_in_a_real_transcript_is_searched_with_what_it_quoted(home):
    home.chat("s", '[Replying to: "1. bins\n2. rent\n3. the dentist"]\n\nRemind me about number 3', "ok")
    assert "quotation (not the sender's own words)" in search.run_tool(home, "s", {"query": "dentist"})
    assert search.run_tool(home, "s", {"query": "glacier"}) == search.NOTHING_FOUND


def test_a_session_that_is_deleted_and_made_again_keeps_nothing_of_the_first(home):
    for animals in (ANIMALS[:4], ANIMALS[4:]):
        home.db.delete_session("s")
        home.db.create_session("s", "cli")
        say(home, *animals)
        compact(home)  # with the same summary both times, as when Hermes falls back on a fixed one
        assert found(home) == once(*animals)


def test_a_turn_starts_indexing_for_a_batch_of_rows_or_for_one_that_is_gone(home):
    home.chat("s", "hello")
    assert not indexing.is_due(home, "s", under_pressure=False) and indexing.is_due(home, "s", under_pressure=True)
    found(home)
    say(home, *ANIMALS[:7])
    assert not indexing.is_due(home, "s", under_pressure=True)
    say(home, ANIMALS[7])
    assert indexing.is_due(home, "s", under_pressure=False)
    found(home)
    undo(home)
    assert indexing.is_due(home, "s", under_pressure=False)
