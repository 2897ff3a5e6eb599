"""Gone stays gone, and kept stays kept."""

import json

import pytest

from extractor import chain, digested, extract, findings, minutes
from hermes_context_notifier.carry import reminder
from hermes_context_notifier.memory import decisions, digests, forgetting
from hermes_context_notifier.state import sessions


def summing_up(material):
    """Its summary repeats all that users have said."""
    given = json.loads(material)
    said = [message["text"] for message in given["messages"] if message["from"] == "user"]
    return minutes(material, summary=" ".join(said))


def undo(home, session="s"):
    home.db.rewind_to_message(session, [m["id"] for m in home.db.get_messages(session) if m["role"] == "user"][-1])


def retry(home):
    """As 0.19 does it: every row is written anew, and the last message is sent again."""
    rows = home.db.get_messages_as_conversation("s")
    home.db.replace_messages("s", rows[:-2])
    reminded(home)  # a turn looks at the ledger before Hermes has stored its message
    home.chat("s", rows[-2]["content"], "Another answer.")


def branch(home, name, origin="s", **row):
    home.db.create_session(name, "cli", model_config={"_branched_from": origin}, parent_session_id=origin, **row)
    for message in home.db.get_messages(origin):
        home.db.append_message(name, message["role"], message["content"])


def reminded(home, session="s", prompt=""):
    with home.database() as database:
        return reminder.reminder(home, database, forgetting.synced_chain(home, database, session), prompt, 9000).text


def kept(home, session="s"):
    reminded(home, session)
    return [decision.sentence for decision in decisions.current(home.store, chain(home, session))]


def stored(home):
    tables = ("decisions", "ledger_digests", "ledger_progress", "extracted", "sessions")
    return str([tuple(row) for table in tables for row in home.store.rows(f"SELECT * FROM {table}")])


def test_undo_takes_the_text_out_of_the_summary_and_the_rest_is_summed_up_again(home):
    home.chat("s", "Decided: plant leeks", "ok")
    extract(home, summing_up)
    home.chat("s", "Decided: build a shed", "ok", "Decided: keep walruses", "ok")
    extract(home, summing_up)
    decisions.forget(home.store, chain(home), 2)
    undo(home)
    assert digested(home) == ["Decided: plant leeks"]
    assert [decision.number for decision in extract(home, summing_up)] == [1]  # the forgotten one is not found again
    assert "leeks" in digested(home)[0] and "walrus" not in stored(home)


def test_forgetting_a_decision_takes_it_out_of_the_summary(home):
    home.chat("s", "The garden is large.", "ok", "Decided: keep walruses in it.")
    extract(home, summing_up)
    decisions.forget(home.store, chain(home), 1)
    assert " ".join(digested(home)) == "The garden is large."


@pytest.mark.parametrize(
    "steps", [(retry, reminded, undo), (retry, undo), (retry, extract, undo), (undo, retry), (retry, retry, undo)]
)
def test_retry_does_not_shield_a_decision_from_undo(home, steps):
    home.chat("s", "Decided: plant leeks", "ok", "Decided: keep walruses", "ok")
    extract(home, summing_up)
    for step in steps:
        step(home)
    assert "keep walruses" not in kept(home) and "walrus" not in stored(home)
    assert [decision.sentence for decision in extract(home)] == ["plant leeks"]


def test_retry_alone_keeps_each_decision_once(home):
    home.chat("s", "Decided: plant leeks", "ok", "Decided: keep walruses", "ok")
    extract(home)
    retry(home)
    assert [decision.number for decision in extract(home)] == [1, 2] and reminded(home) == ""


def forget_all(home):
    forgetting.forget_sessions(home.store, ["s"])


@pytest.mark.parametrize("meanwhile", [forget_all, lambda home: home.db.delete_session("s"), undo])
@pytest.mark.parametrize("fails", [False, True])
def test_a_late_answer_brings_nothing_back(home, meanwhile, fails):
    def slow(material):
        meanwhile(home)
        if fails:
            raise TimeoutError
        return summing_up(material)

    home.chat("s", "Decided: keep walruses", "ok")
    sent = []
    assert extract(home, slow, sent) == [] and len(sent) == 1 and "walrus" not in stored(home)
    assert meanwhile is not forget_all or "'s'" not in stored(home)


def test_deleting_the_current_session_takes_its_decisions(home):
    home.chat("s", "Decided: keep walruses", "ok")
    extract(home, summing_up)
    home.db.delete_session("s")
    assert kept(home) == [] and "walrus" not in stored(home)


def test_overlapping_extractions_record_a_decision_once(home):
    def slow(material):
        extract(home)
        return minutes(material).replace("keep walruses", "walruses are kept")

    home.chat("s", "Decided: keep walruses")
    assert [decision.number for decision in extract(home, slow)] == [1]


def test_a_branch_keeps_its_origins_decisions_and_then_goes_its_own_way(home):
    home.chat("s", "Decided: plant leeks", "ok", "Decided: build a shed", "ok", "Decided: keep walruses", "ok")
    extract(home)
    decisions.forget(home.store, chain(home), 2)
    decisions.remember(home.store, chain(home), "Water at dusk.", "")
    before = kept(home)
    branch(home, "b")
    branch(home, "c", "b")
    assert kept(home, "c") == before and "D4 [decisions] Water at dusk." in reminded(home, "b")
    assert [decision.number for decision in extract(home, session="b")] == [1, 3, 4]
    undo(home, "b")
    decisions.forget(home.store, chain(home, "b"), 4)
    assert kept(home, "b") == ["plant leeks"] and kept(home) == before


def test_a_branch_into_a_new_thread_takes_only_the_copied_sessions_decisions(home):
    for session in ("r", "s"):
        home.chat(session, "hello", session_key="agent:main:telegram:dm:1")
        decisions.remember(home.store, chain(home, session), f"A note of {session}.", "")
    sessions.begin(home.store, "s", "agent:main:telegram:dm:1", "handoff", "r")
    branch(home, "b", session_key="agent:main:telegram:dm:1:7")
    assert kept(home, "b") == ["A note of s."]


def test_a_late_digest_is_dated_stands_first_and_is_given_until_the_prompt_holds_it(home):
    home.chat("s", "Decided: the deposit is open", "ok")
    home.chat("t", "I paid it.")
    sessions.begin(home.store, "t", "key", "handoff", "s")
    extract(home, lambda material: minutes(material, summary="The deposit is open."))
    given = reminded(home, "t")
    assert given.index("> The deposit is open.") < given.index("D1 [")
    assert ", 20" in given and reminded(home, "t", given) == ""


def test_a_summary_that_is_rejected_leaves_the_earlier_one_with_its_date(home):
    home.chat("s", "The garden is large.")
    extract(home, summing_up)
    before = digests.of_chain(home.store, chain(home))
    for number in range(55):
        home.chat("s", f"Bed {number}")
        extract(home, findings())
    assert digests.of_chain(home.store, chain(home)) == before
