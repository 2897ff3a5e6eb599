import contextlib
import json
import re
import sqlite3
import time
from pathlib import Path

import pytest

from extractor import is_extraction
from rig import BOB, BOT_NAME, Reply, dm, topic
from support import on_newer_host, words

KEY = "sk-" + "Zq8xV3nT7bK1mW5rY9cL2dF6"


def started(r, chat=None, text="The codeword is heliotrope."):
    chat = chat or r.new_dm()
    r.say(chat, text)
    return chat, r.session_of(chat)


def receipts(r, chat):
    return [text for text in r.texts(chat) if text.startswith("🔁 Handed off")]


def children(r, parent):
    return r.db("select id from sessions where json_extract(model_config, '$._handoff_from') = ?", parent)


@pytest.mark.parametrize("text", ["Handoff.", f"@{BOT_NAME} handoff", "/handoff", f"/carry@{BOT_NAME}"])
def test_each_way_of_saying_it_hands_off_once(r, text):
    chat, parent = started(r, r.new_group())
    turns = len(r.turns())
    r.hand_off(chat, text)
    assert len(receipts(r, chat)) == len(children(r, parent)) == 1 and len(r.turns()) == turns


def test_other_sentences_with_the_word_are_for_the_model(r):
    chat, parent = started(r)
    for text in ("handoff notes look wrong", "@someone_else handoff"):
        assert r.tell(chat, text, "looking") == ["looking"]
    assert r.session_of(chat) == parent


def test_a_word_of_ones_own_and_a_persian_chat(r):
    r.configure(words=["تحویل"])
    text = "می\u200cخواهم «پایگاه\u200cداده» را عوض کنم"
    chat, parent = started(r, text=text)
    r.hand_off(chat, "تحویل!")
    (row,) = r.db("select title from sessions where id = ?", r.session_of(chat))
    assert row["title"] == f"{text} (cont. 2)"
    prompt = r.prompt(chat, "ادامه بده")
    assert text in prompt and "language" in prompt
    assert "(cont. 3)" in r.hand_off(chat)


def test_nothing_runs_until_the_user_writes_and_a_second_word_does_nothing(r):
    chat, _ = started(r, text="Send invoice 41, and cancel the deploy.")
    turns = len(r.turns())
    r.hand_off(chat)
    child = r.session_of(chat)
    assert "nothing has been said" in r.tell(chat, "handoff", until="No handoff", quiet=1)[0]
    assert len(r.turns()) == turns and r.session_of(chat) == child


def test_a_task_starts_in_the_continuation_after_the_receipt(r):
    chat, _ = started(r)
    texts = r.tell(chat, "handoff: /new things — write --them\nup", "on it", until="on it")
    assert texts[0].startswith("🔁 Handed off") and texts[1:] == ["on it"]
    assert "/new things — write --them\nup" in r.last_turn().last_user and "heliotrope" in r.last_turn().text


def test_undo_goes_back_keeps_the_continuation_and_leaves_it_out_of_the_next_carry(r):
    chat, parent = started(r)
    assert "did not begin with a handoff" in r.tell(chat, "handoff undo")[0]
    r.hand_off(chat)
    child = r.session_of(chat)
    r.say(chat, "A detour about marmots.")
    r.tell(chat, "handoff undo", until="Back on")
    assert r.session_of(chat) == parent and len(r.db("select 1 from messages where session_id = ?", child)) >= 4
    assert "<handoff_record>" not in r.prompt(chat)
    r.hand_off(chat)
    prompt = r.prompt(chat)
    assert "heliotrope" in prompt and "marmots" not in prompt


def test_while_a_tool_runs_it_waits_and_then_answers_what_came_meanwhile(r):
    chat, parent = started(r)
    go = r.root / "work" / f"go{chat.id}"
    command = f"touch {go}.started; until [ -e {go} ]; do sleep 0.1; done; echo whole$((6*7))"
    r.model.script(Reply("", tool_calls=[("terminal", {"command": command})]), Reply("tool done"), when="slow job")
    r.send(chat, "slow job")
    r.wait_for(Path(f"{go}.started").exists)
    r.send(chat, "handoff")
    r.wait_for(lambda: "when this turn ends" in "".join(r.texts(chat)))
    r.send(chat, "handoff")
    time.sleep(0.5)  # or the adapter joins the messages
    r.model.script(Reply("answered"), when="ordinary")
    r.send(chat, "an ordinary message")
    time.sleep(0.5)
    go.touch()
    r.wait_for(lambda: "answered" in r.texts(chat))
    r.settle()
    order = [text[:9] for text in r.texts(chat) if text.startswith(("⏳ I", "tool done", "🔁", "answered"))]
    assert order == ["⏳ I will ", "tool done", "🔁 Handed ", "answered"]
    assert "whole42" in r.exported(parent)["03-full-transcript.txt"]
    (request,) = r.turns("an ordinary message")
    assert "<handoff_record>" in request.text and [t for t in r.turns() if t.last_user.strip() == "handoff"] == []


def test_asking_again_after_calling_it_off(r):
    chat, parent = started(r)
    r.model.script(Reply("slow answer", delay=4), when="take a while")
    r.send(chat, "take a while")
    r.wait_for(lambda: r.model.in_flight)
    for text, answer in (("handoff", "⏳"), ("handoff undo", "Called off")):
        r.send(chat, text)
        r.wait_for(lambda answer=answer: answer in "".join(r.texts(chat)))
    r.send(chat, "handoff: count the marmots")
    r.wait_for(lambda: r.turns("count the marmots"))
    r.settle()
    assert len(receipts(r, chat)) == len(children(r, parent)) == len(r.turns("count the marmots")) == 1


def test_an_answer_to_the_agents_question_is_carried(r):
    chat = r.new_dm()
    question = {"question": "Which region?"}
    ask = Reply("", tool_calls=[("clarify", {"questions": [question]} if on_newer_host() else question)])
    r.model.script(ask, Reply("understood"), when="deploy it")
    r.send(chat, "deploy it")
    r.wait_for(lambda: "Which region?" in "".join(r.texts(chat)))
    r.send(chat, "Frankfurt only")
    r.wait_for(lambda: "understood" in r.texts(chat))
    r.settle()
    assert "your 2 messages" in r.hand_off(chat)
    assert "> Which region?\n> Frankfurt only" in r.prompt(chat)


def test_undo_and_retry_never_reach_the_record(r):
    chat, _ = started(r)
    r.hand_off(chat)
    for command in ("/undo", "/retry", "/undo 3"):
        (answer,) = r.tell(chat, command, [], until="Nothing undone")
        assert '"handoff undo" goes back' in answer
    r.say(chat, "A slip of the tongue.")
    r.say(chat, "/undo 5", [])
    prompt = r.prompt(chat)
    assert prompt.count("<handoff_record>") == 1 and "heliotrope" in prompt and "A slip" not in prompt
    assert not any("handoff_record" in text for text in r.texts(chat))


def files_with(r, word):
    paths = [*r.data.rglob("*"), *(r.home / "handoffs").rglob("*")]
    with contextlib.suppress(FileNotFoundError):
        return [path for path in paths if path.is_file() and word.encode() in path.read_bytes()]
    return paths


def test_what_is_undone_or_deleted_leaves_our_files_though_the_chat_never_writes_again(r):
    chat = r.new_dm()
    r.say(chat, "The plan is called marzipan. " * 12)
    parent = r.session_of(chat)
    r.say(chat, "My diagnosis is quinsy. " * 14)
    r.hand_off(chat)
    child = r.session_of(chat)
    r.say(chat, "handoff remember: Never order zabaglione.", [], until="zabaglione")
    r.say(chat, "handoff undo", [], until="Back on")
    assert "zabaglione" in r.prompt(chat) and files_with(r, "quinsy")
    r.say(chat, "/undo 2", [])
    r.wait_for(lambda: not files_with(r, "quinsy"), 40)
    assert "marzipan" in r.exported(parent)["01-user-messages.md"]

    assert r.cli("sessions", "delete", parent, "--yes").returncode == 0
    r.wait_for(lambda: not (r.home / "handoffs" / parent).exists(), 40)
    assert r.cli("sessions", "delete", child, "--yes").returncode == 0
    r.wait_for(lambda: not files_with(r, "marzipan") + files_with(r, "zabaglione"), 40)


def test_what_a_seed_holds_outlives_the_session_that_it_came_from(r):
    chat, parent = started(r)
    r.hand_off(chat)
    r.say(chat, "Go on.")
    assert r.cli("sessions", "delete", parent, "--yes").returncode == 0
    r.hand_off(chat)
    assert "> The codeword is heliotrope." in r.prompt(chat)


def test_a_task_runs_as_typed(r):
    chat, _ = started(r)
    task = "set pad_token = tokenizer.eos_token in train.py"
    r.say(chat, f"handoff: {task}", "on it", until="on it")
    assert r.last_turn().last_user.startswith(task)


def test_a_branch_of_a_continuation_keeps_its_chain(r):
    chat, _ = started(r)
    r.say(chat, "handoff remember: Keep the blue theme.")
    r.hand_off(chat)
    r.say(chat, "Go on.")
    child = r.session_of(chat)
    r.say(chat, "/branch --here")
    assert r.session_of(chat) != child and "blue theme" in r.hand_off(chat)
    prompt = r.prompt(chat)
    assert prompt.count("heliotrope.") == prompt.count("handoff_record>") - 1 == 1


def test_messages_and_a_second_handoff_in_the_middle_of_one(r):
    chat, parent = started(r)
    r.pause_handoff(chat, "seeded")
    for text in ("handoff", "first in the middle", "second in the middle"):
        r.send(chat, text)
        r.settle(0.5)
    done = r.carry("export", parent)
    assert (done.returncode, done.stderr) == (2, "error: another handoff of this session is under way\n")
    r.probe()
    r.wait_for(lambda: r.turns("second in the middle"))
    r.settle()
    assert len(receipts(r, chat)) == len(children(r, parent)) == len(r.turns("first in the middle")) == 1
    said = r.db("select content from messages where session_id = ? and role = 'user' order by id", r.session_of(chat))
    assert [row["content"] for row in said[1:]] == ["first in the middle", "second in the middle"]


def test_it_waits_for_background_work_and_carries_its_result(r):
    chat, parent = started(r)
    r.model.script(Reply("errand finished", delay=4), when="run the long errand")
    r.model.script(Reply("The errand found 17 crates."), when="ASYNC DELEGATION")
    delegate = Reply("", tool_calls=[("delegate_task", {"goal": "run the long errand", "background": True})])
    r.model.script(delegate, Reply("sent off"), when="delegate")
    r.send(chat, "delegate it")
    r.wait_for(lambda: "sent off" in r.texts(chat))
    r.send(chat, "handoff")
    r.wait_for(lambda: receipts(r, chat), 60)
    assert any("when the background work has reported" in text for text in r.texts(chat))
    assert "17 crates" in r.prompt(chat)


def assert_failed_and_then_works(r, chat, parent, texts, reason):
    assert reason in texts[-1] and "still on its session" in texts[-1] and "Traceback" not in texts[-1]
    prompt = r.prompt(chat)
    assert r.session_of(chat) == parent and "heliotrope" in prompt and "<handoff_record>" not in prompt
    assert r.hand_off(chat) and len(children(r, parent)) == 1


def test_a_full_disk_leaves_the_parent_live(r):
    chat, parent = started(r)
    r.probe(disk_full=True)
    texts = r.tell(chat, "handoff", until="No handoff")
    r.probe()
    assert list((r.home / "handoffs" / parent).iterdir()) == []
    assert_failed_and_then_works(r, chat, parent, texts, "the disk is full")


@pytest.mark.parametrize(("database", "step"), [("hermes", "verified"), ("ours", "seeded")])
def test_a_locked_database_leaves_the_parent_live(r, database, step):
    chat, parent = started(r)
    r.pause_handoff(chat, step)
    path = r.home / "state.db" if database == "hermes" else r.data / "state.sqlite3"
    with contextlib.closing(sqlite3.connect(path, isolation_level=None, timeout=10)) as connection:
        connection.execute("begin immediate")
        r.probe()
        r.wait_for(lambda: "No handoff" in "".join(r.texts(chat)), 60)
    assert_failed_and_then_works(r, chat, parent, r.texts(chat), "locked")


def test_a_seed_that_was_stored_wrongly_fails_the_handoff(r):
    chat, parent = started(r)
    r.pause_handoff(chat, "seeded")
    with contextlib.closing(sqlite3.connect(r.home / "state.db", timeout=10)) as connection, connection:
        connection.execute(
            "delete from messages where session_id = ? and role = 'user'", (children(r, parent)[0]["id"],)
        )
    r.probe()
    r.wait_for(lambda: "No handoff" in "".join(r.texts(chat)))
    assert_failed_and_then_works(r, chat, parent, r.texts(chat), "differs")


def test_automatic_handoff_comes_after_the_reply_and_never_loops(r):
    chat, parent = started(r)
    r.tell(chat, "handoff auto on", until="at 95%")
    assert len(r.notices(chat, 110_000)) == 1
    (receipt,) = r.notices(chat, 144_000, expected="Handed off")
    assert receipt.startswith("🔁 Handed off automatically")
    for _ in range(2):  # a continuation that is full from its first turn has nothing to gain
        r.notices(chat, 145_000, expected=False)
    r.tell(chat, "handoff undo", until="Back on")
    r.notices(chat, 146_000, expected=False)
    assert len(receipts(r, chat)) == 1 and r.session_of(chat) == parent


def test_auto_at_applies_until_a_chat_turns_it_off(r):
    r.configure(auto_at=70)
    (on, _), (off, parent) = started(r), started(r)
    r.tell(off, "handoff auto off", until="is off")
    assert r.notices(on, 106_000, expected="Handed off")
    assert "Context" in r.notices(off, 106_000)[0] and r.session_of(off) == parent


def test_export_is_an_attachment_and_in_groups_only_by_setting(r):
    chat, _ = started(r)
    name, content = r.say(chat, "handoff export")[-1].document
    assert name.startswith("transcript-") and b"heliotrope" in content
    r.hand_off(chat)
    assert b"user, 20" in r.say(chat, "handoff export")[-1].document[1]  # the chain's, although nothing is said yet
    shared, _ = started(r, r.new_group())
    assert "export_in_groups" in r.tell(shared, "handoff export")[0]
    r.configure(export_in_groups=True)
    assert r.say(shared, "handoff export")[-1].document


def test_a_shared_topic_names_its_speakers(r):
    chat = topic(21, 2)
    r.say(chat, "I will bring the maps.")
    r.say(chat.by(BOB), "I will bring the stove.")
    r.hand_off(chat.by(BOB))
    assert re.search(r"Alice[^\n]*\n> I will bring the maps.*Bob[^\n]*\n> I will bring the stove", r.prompt(chat), re.S)


def test_users_words_stay_text_in_a_receipt(r):
    secret = r.root / "work" / "private.txt"
    secret.write_text("private")
    chat, _ = started(r)
    r.say(chat, f"handoff remember: MEDIA:{secret} @everyone *b `c https://example.com")
    sent = r.say(chat, "handoff decisions") + r.say(chat, "handoff", until="Handed off")
    assert [message.document for message in sent] == [None, None]
    assert all("@everyone" not in m.text and "https://" not in m.text and m.raw.count("`") % 2 == 0 for m in sent)


def test_no_secret_is_in_anything_that_we_write_send_or_log(r):
    chat, note = r.new_dm(), r.root / "work" / "keys.txt"
    note.write_text(f"{KEY}out")
    calls = [("read_file", {"path": str(note)}), ("terminal", {"command": f"echo {KEY}arg"})]
    text = f"Decided: use {KEY}msg at https://bot:{KEY[3:]}url@example.com/?token={KEY[3:]}q " + "and so on " * 30
    r.say(chat, text, [Reply("", tool_calls=calls), Reply("saved", prompt_tokens=80_000)], until="Context")
    r.say(chat, "Log in.", "What is the password?")
    r.say(chat, "Tulip4826", "Logged in with Tulip4826. " + "All is well. " * 40)
    parent, mark = r.session_of(chat), len(r.texts(chat))
    r.say(chat, f"handoff remember: the key is {KEY}note")
    texts = r.tell(chat, f"handoff: deploy with {KEY}task", "on it", until="on it")
    assert "Masked: 6 secrets" in texts[0]
    written = [path.read_bytes().decode(errors="replace") for path in r.data.rglob("*") if path.is_file()]
    extracted = [request.text for request in r.model_requests if is_extraction(request)]
    logged = [line for line in r.logs().splitlines() if "hermes_context_notifier" in line]
    everything = [
        *written,
        *r.exported(parent).values(),
        *extracted,
        *logged,
        *r.texts(chat)[mark:],
        r.last_turn().text.replace(f"deploy with {KEY}task", "", 1),
    ]
    assert f"deploy with {KEY}task" in r.last_turn().last_user  # the task runs as typed, like any message
    assert [text[:80] for text in everything if KEY[3:15].lower() in text.lower() or "Tulip4826" in text] == []


def reader(*, skip=None, copies_index=False):
    """A scripted model for `read: full`, which really calls read_file and reports what it saw."""

    def respond(request):
        if not request.is_agent or not request.last_user.startswith("<handoff_reading>"):
            return None
        paths = [path for path in re.findall(r'^- "(.+)"$', request.last_user, re.M) if not skip or skip not in path]
        results = [message["content"] for message in request.messages if message["role"] == "tool"]
        if not results:
            paths = [str(Path(paths[0]).with_name("04-index.json"))] if copies_index else paths
            return Reply("", tool_calls=[("read_file", {"path": path}) for path in paths])
        if copies_index:
            return Reply(results[0])
        proofs = dict(re.findall(r"End of (\S+)\. Proof word: (\w+)", "".join(results)))
        counts = [len(re.findall(rf"## \d+\. #\d+ {role}", "".join(results))) for role in ("user", "assistant")]
        return Reply(json.dumps({"user_messages": counts[0], "long_assistant_messages": counts[1], "proofs": proofs}))

    return respond


def test_read_full_is_checked_by_code(r):
    r.configure(read="full")
    chat, parent = started(r)
    r.say(chat, "Explain.", words(300, "the long reply"))
    for model, missed in ((reader(skip="02-"), "02-decisions.md"), (reader(copies_index=True), "01-user-messages.md")):
        r.model.responder = model
        (refusal,) = r.tell(chat, "handoff", [], until="No handoff", timeout=120)
        assert f"no proof that it read to the end of {missed}" in refusal
        assert r.session_of(chat) == parent and children(r, parent) == []
    r.model.responder = reader()
    assert "has read the whole export" in r.hand_off(chat, reply=[], timeout=120)
    prompt = r.prompt(chat)
    assert "End of 03-full-transcript.txt" in prompt and "Telegram" in r.last_turn().messages[0]["content"]
    assert not (r.data / "state" / "DIALOGUE-HANDOFF.md").exists()


def test_read_full_refuses_files_that_cannot_fit(r):
    r.configure(read="full")
    chat, parent = started(r)
    r.say(chat, words(60_000), prompt_tokens=70_000)
    assert "cannot read them in full" in r.tell(chat, "handoff", until="No handoff")[0]
    assert r.session_of(chat) == parent


def test_a_task_has_what_it_quotes_and_the_channels_prompt(r):
    chat = dm(BOB)  # the one with a prompt
    (report,) = r.say(chat, "hello", "The nightly build broke.")
    r.say(chat, "> error 4711\nhandoff: fix this", "on it", until="on it", reply_to=report)
    turn = r.last_turn()
    assert "The nightly build broke." in turn.last_user and "> error 4711\nfix this" in turn.last_user
    assert "Always answer in verse." in turn.text and "<handoff_record>" in turn.text
