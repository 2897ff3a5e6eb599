import dataclasses
import json
import random
import re
import uuid

import pytest
from agent.context_compressor import SUMMARY_PREFIX

from extractor import chain
from hermes_context_notifier.base.text import tokens
from hermes_context_notifier.carry.conversation import EntryPool
from hermes_context_notifier.handoff import plan
from hermes_context_notifier.handoff.export import session_packet
from hermes_context_notifier.host.work_state import LiveWork
from hermes_context_notifier.memory import decisions
from hermes_context_notifier.packets.packet import Packet
from hermes_context_notifier.state import sessions


def planned(home, session="s", *, wall=150_000, counted=None, **request):
    with home.database() as database:
        weight, chain = plan.measure(home, database, session)
        reading = dataclasses.replace(weight.reading, limits=dataclasses.replace(weight.reading.limits, wall=wall))
        weight = dataclasses.replace(weight, reading=reading)
        if counted:
            reading = dataclasses.replace(reading, used=counted)
            weight = dataclasses.replace(weight, reading=reading, tokens_source="the provider's count")
        return plan.make_plan(home, database, weight, chain, plan.Request(**request))


def call(home, tool, arguments, result, session="s"):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    home.db.append_message(session, "assistant", "", tool_calls=[{"id": tool, "function": function}])
    home.db.append_message(session, "tool", json.dumps(result), tool_call_id=tool)


def rows(seed, count=20):
    draw = random.Random(seed)
    return "\n".join(
        f"{uuid.UUID(int=draw.getrandbits(128))},{draw.randint(1, 99999)},{draw.random() * 1000:.2f},paid"
        for _ in range(count)
    )


def test_a_title_counts_no_one_elses_chats(home):
    home.chat("s", "hi", "Hello.")
    titles = []
    for number in range(11):
        titles.append(planned(home).title)
        home.chat(f"other{number}", "hi")
        home.db.set_session_title(f"other{number}", titles[-1])
    assert titles[0] == "hi (cont. 2)" and all(re.fullmatch(r"hi · [a-z]{4} \(cont. 2\)", t) for t in titles[1:])
    home.chat("undone", "hi", model_config={"_handoff_from": "s"})
    home.db.set_session_title("undone", planned(home).title)
    assert planned(home).title.endswith("(cont. 3)")


def test_three_hundred_decisions_on_a_small_window_leave_room_for_the_conversation(home):
    home.chat("s", "Plan the fair.", "Gladly.")
    rule = decisions.Decision("s", 0, "decisions", "Stall so-and-so stands by the north gate. " * 3, "", "Al", "", True)
    with home.store.writing():
        for _ in range(300):
            decisions.add(home.store, chain(home), rule)
    made = planned(home, wall=54_400)
    assert "> Plan the fair." in made.seed and "\nD300 " in made.seed and 100 < made.carry.decisions < 300
    assert f"({300 - made.carry.decisions} earlier decisions are in force too." in made.seed


def test_figures_and_ids_are_estimated_within_a_quarter_of_a_real_tokenizer():
    assert tokens(rows(0, 200)) == pytest.approx(6533, rel=0.25)  # counted with SmolLM3-3B's tokenizer
    assert tokens("The pump runs quietly, and nobody minds.") == 10


def test_a_provider_that_counts_each_digit_gets_a_carry_within_a_quarter_of_its_budget(home):
    def count(text):
        return sum(map(str.isdigit, text)) + sum(not character.isdigit() for character in text) * 2 // 3

    texts = [text for n in range(100) for text in (rows(n), "Noted.")]
    home.chat("s", *texts)
    assert count(planned(home).seed) > 1.25 * 22_500
    assert count(planned(home, counted=sum(map(count, texts))).seed) == pytest.approx(22_500, rel=0.25)


def test_a_count_that_no_tokenizer_explains_does_not_shrink_the_carry(home):
    home.chat("s", "Look at these pictures.", "They are lovely.")
    assert planned(home, counted=120_000).density == 1


def test_the_child_gets_the_hosts_to_dos_unaltered_or_else_the_transcripts(home):
    home.chat("s", "Mend it")
    todo = {"id": "1", "content": "Mend the pump", "status": "pending"}
    call(home, "todo", {"todos": [todo]}, {"todos": [todo]})
    assert planned(home).todos == (todo,)
    live = ({**todo, "content": "Set API_KEY=" + "Zq8xV3nT7bK1mW5rY9cL2dF6"},)
    made = planned(home, live=LiveWork(todos=live))
    assert made.todos == live and "Zq8x" not in made.seed + repr(made.carry.work)


def test_the_packet_has_the_branch_the_changes_and_the_open_items(home):
    home.chat("s", "Mend it")
    call(home, "todo", {}, {"todos": [{"id": "1", "content": "Mend the pump", "status": "pending"}]})
    call(home, "terminal", {"command": "git switch -c pump"}, {"output": "", "exit_code": 0})
    call(home, "write_file", {"path": "pump.py", "content": "x"}, {"bytes_written": 1})
    call(home, "terminal", {"command": "pytest"}, {"output": "E   assert 1 == 2", "exit_code": 1})
    work = planned(home, live=LiveWork(goal="A pump that works")).carry.work
    packet = Packet.model_validate(session_packet(work, title="Title", task="", seed="x", workdir="", redactions=0))
    assert (packet.current_goal, packet.repo.git_available, packet.repo.branch) == ("A pump that works", True, "pump")
    assert [file.path for file in packet.repo.changed_files] == ["pump.py"]
    assert packet.task_state.next_recommended_task == "Mend the pump"
    assert "assert 1 == 2" in packet.task_state.known_blockers[0] and packet.verification.failing_gates == ["pytest"]


def test_a_summary_is_still_one_when_retry_has_deleted_what_it_summed_up(home):
    ending = "--- END OF CONTEXT SUMMARY — respond to the message below, not the summary above ---"
    home.chat("s", f"{SUMMARY_PREFIX}\nThe deposit is unpaid.\n\n{ending}", "Noted.", "I paid it")
    made = planned(home)
    assert made.carry.user_total == 1 and "outranks it.\n> The deposit is unpaid.\n## " in made.seed


@pytest.fixture
def long_chain(home):
    """Five sessions, of which "s" is the last, each handed off with a carry that had no room for most of it."""
    draw, previous, seed = random.Random(1), None, []
    for name in "abcds":
        talk = [f"{name}{n} " + " ".join(f"w{draw.randrange(900)}" for _ in range(20)) for n in range(60)]
        home.chat(name, *seed, *talk)
        if previous:
            sessions.begin(home.store, name, "key", "handoff", previous)
        else:
            call(home, "terminal", {"command": "git push origin fares"}, {"output": "", "exit_code": 0}, name)
        previous, seed = name, [planned(home, name, wall=15_000).seed, "✓"]


def test_old_talk_that_no_carry_had_room_for_is_counted_and_not_read(home, long_chain, monkeypatch):
    read, add = [], EntryPool.add
    monkeypatch.setattr(EntryPool, "add", lambda pool, message: read.append(message) or add(pool, message))
    carry = planned(home, wall=15_000).carry
    assert (carry.user_total, carry.assistant_total) == (150, 150) and "git push origin fares" in carry.text
    assert sum(message.session_id in "abc" for message in read) < 130 and all(each.session_id for each in read)
    for request in ({"wall": 15_000, "task": "w7"}, {"wall": 30_000}):
        read.clear()
        planned(home, **request)
        assert sum(message.role == "user" for message in read) == 150


def test_a_long_chain_keeps_what_only_a_seed_has_of_a_deleted_session(home, long_chain):
    home.db.delete_session("a")
    carry, of_all = (planned(home, wall=15_000, task=task).carry for task in ("", "go on"))
    assert 120 < carry.assistant_total == of_all.assistant_total < 150
    assert carry.user_total == of_all.user_total and "git push origin fares" in carry.text
