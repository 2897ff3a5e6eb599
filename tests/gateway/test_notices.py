import json
import time

from extractor import is_extraction
from rig import BOB, Reply, topic
from support import OFFER, SOME_CALL, words


def first_lines(texts):
    return [text.split(",")[0] for text in texts]


def test_a_notice_follows_the_last_chunk_of_a_split_reply_silently(r):
    chat = r.new_dm()
    *chunks, notice = r.say(chat, "long please", words(3000), prompt_tokens=80_000, until="Context")
    assert len(chunks) > 2 and notice.text.startswith("📏 Context: 50% (80K/150K), rig-model\n")
    assert notice.params["disable_notification"] == "true" and "disable_notification" not in chunks[-1].params


def test_a_jump_sends_one_notice_and_only_a_real_fall_rearms(r):
    chat = r.new_dm()
    r.notices(chat, 10_000, expected=False)
    assert first_lines(r.notices(chat, 108_000)) == ["⚠️ Context: 70% (108K/150K)"]
    for tokens in (104_000, 109_000, 88_000):
        assert r.notices(chat, tokens, expected=False) == []
    assert first_lines(r.notices(chat, 91_000)) == ["📏 Context: 60% (91K/150K)"]


def test_the_reading_is_the_last_request_with_its_cached_tokens(r):
    call = {"prompt_tokens": 80_000, "cached_tokens": 78_000}
    replies = [*(Reply("", tool_calls=SOME_CALL, **call) for _ in range(4)), Reply("done", **call)]
    assert r.tell(r.new_dm(), "work", replies, until="Context")[-1].startswith("📏 Context: 50% (80K/150K)")


def test_many_calls_on_a_large_window_are_not_added_up(r):
    chat = r.new_dm()
    r.say(chat, "/model vendor/big-model")
    replies = [
        *(Reply("", tool_calls=SOME_CALL, prompt_tokens=251_814) for _ in range(4)),
        Reply(prompt_tokens=278_545),
    ]
    assert r.tell(chat, "work", replies, until="Context")[-1] == (
        "📏 Context: 55% (279K/500K), big-model\nHermes compacts at 500K (window 1M)."
    )


def test_after_a_change_of_model_the_wall_and_name_are_the_new_ones(r):
    chat = r.new_dm()
    r.say(chat, "/model vendor/big-model")
    assert r.notices(chat, 120_000, expected=False) == []
    r.say(chat, "/model other-model")
    assert r.notices(chat, 121_000)[0].startswith("⚠️ Context: 80% (121K/150K), other-model\n")


def test_a_turn_without_a_usable_count_changes_nothing(r):
    chat = r.new_dm()
    reply = Reply("thought", prompt_tokens=85_000, output_tokens=20_000, reasoning_tokens=15_000)
    assert r.tell(chat, "think", reply, until="Context")[-1].startswith("📏 Context: 55% (85K/150K)")
    cycle = r.state("select cycle from notice_state where key like ?", f"%:{chat.id}")
    assert r.tell(chat, words(30_000), usage=False) == ["ok"]
    assert r.tell(chat, "tool", [Reply("", tool_calls=SOME_CALL, prompt_tokens=99_000), Reply(usage=False)])[-1] == "ok"
    assert r.notices(chat, 900_000, expected=False) == []
    assert r.state("select cycle from notice_state where key like ?", f"%:{chat.id}") == cycle


def test_no_offer_when_the_system_prompt_alone_is_past_the_gate(r):
    chat = r.new_dm()
    assert all(OFFER not in r.notices(chat, tokens)[0] for tokens in (100_000, 106_000))


def test_a_failed_send_is_made_up_for_once(r):
    chat = r.new_dm()
    r.telegram.fail("Context")
    assert r.notices(chat, 80_000, expected=False) == []
    assert first_lines(r.notices(chat, 81_000)) == ["📏 Context: 50% (81K/150K)"]
    assert r.notices(chat, 82_000, expected=False) == []


def test_a_rate_limit_is_waited_out(r):
    r.telegram.fail("Context", times=3, status=429)
    assert len(r.notices(r.new_dm(), 80_000)) == 1


def test_topics_that_finish_together_each_get_their_own(r):
    chats = {topic(11, 1): 80_000, topic(12, 1): 110_000}
    for chat, tokens in chats.items():
        r.model.script(Reply(words(1500), prompt_tokens=tokens, delay=0.5), when=f"topic {chat.thread}")
        r.send(chat, f"topic {chat.thread}")
    r.wait_for(lambda: all("Context" in "".join(r.texts(chat)) for chat in chats))
    r.settle()
    assert [first_lines(r.texts(chat)[2:]) for chat in chats] == [
        ["📏 Context: 50% (80K/150K)"],
        ["⚠️ Context: 70% (110K/150K)"],
    ]


def test_users_of_one_group_have_their_own_buckets(r):
    chat = r.new_group()
    assert len(r.notices(chat, 80_000)) == len(r.notices(chat.by(BOB), 80_000)) == 1


def test_queued_turns_each_get_their_notice_after_their_reply(r):
    r.configure(tidy=False)
    r.tell(r.new_dm(), "handoff help")
    chat = r.new_dm()
    r.model.script(Reply("first reply", prompt_tokens=80_000, delay=1.5), when="one")
    r.model.script(Reply("second reply", prompt_tokens=110_000, delay=1.5), when="two")
    r.send(chat, "one")
    r.wait_for(lambda: r.model.in_flight)
    r.send(chat, "/queue two")
    r.wait_for(lambda: "70%" in "".join(r.texts(chat)))
    r.settle()
    assert first_lines(r.texts(chat)[1:]) == [
        "first reply", "📏 Context: 50% (80K/150K)", "second reply", "⚠️ Context: 70% (110K/150K)",
    ]  # fmt: skip


def test_other_post_delivery_work_runs_first_and_once(r):
    texts = r.tell(r.new_dm(), "probe: chain", prompt_tokens=80_000, until="Context")
    assert first_lines(texts) == ["ok", "follow-up of another plugin", "📏 Context: 50% (80K/150K)"]


def test_quiet_sends_one_per_emoji_and_unmute_restores(r):
    chat = r.new_dm()
    r.tell(chat, "handoff quiet", until="Fewer")
    steps = ((76_000, True), (91_000, False), (106_000, True), (121_000, False))
    assert [len(r.notices(chat, tokens, expected=due)) for tokens, due in steps] == [1, 0, 1, 0]
    r.tell(chat, "/carry unmute", until="back to normal")
    assert len(r.notices(chat, 128_000)) == 1


def test_the_window_basis_and_a_bad_setting_beside_it(r):
    r.configure(platforms={"telegram": {"basis": "window"}}, step="often", colour="red")
    chat = r.new_dm()
    assert r.notices(chat, 80_000, expected=False) == []
    assert r.notices(chat, 141_000)[0].startswith("⚠️ Context: 70% (141K/200K), rig-model\nHermes compacts at 150K")
    assert [sum(name in line for line in r.our_warnings()) for name in ("settings.step", "settings.colour")] == [1, 1]


def test_with_notices_off_the_word_still_works(r):
    r.configure(notices=False)
    chat = r.new_dm()
    for tokens in (140_000, 140_100, 140_200):
        assert r.notices(chat, tokens, f"unwarned {tokens}", expected=False) == []
    assert len([q for q in r.model_requests if is_extraction(q) and "unwarned" in q.text]) == 1
    assert r.hand_off(chat)


def test_a_quoted_notice_reaches_no_prompt_carry_or_file(r):
    chat = r.new_dm()
    notice = r.say(chat, "hello", prompt_tokens=120_000, until="Context")[-1]
    assert "Context:" not in r.prompt(chat, "what about it? " * 30, reply_to=notice)
    r.say(chat, f"I paste this:\n{notice.text}\nand go on " + "at length " * 30)
    parent = r.session_of(chat)
    r.hand_off(chat, reply_to=notice)
    files = [*r.exported(parent).values(), *(p.read_text() for p in (r.data / "state").glob(f"*{chat.id}*"))]
    assert len(files) == 6
    for text in (r.prompt(chat), *files):
        assert "Context: " not in text and "compacts at" not in text


def test_a_subagent_and_a_background_task_leave_the_chat_alone(r):
    chat = r.new_dm()
    r.notices(chat, 10_000, expected=False)
    errand = Reply("errand done " * 40, prompt_tokens=140_000)
    r.model.script(errand, when="run the errand")
    delegate = Reply("", tool_calls=[("delegate_task", {"goal": "run the errand"})])
    r.model.script(delegate, when="delegate")
    r.send(chat, "delegate it")
    r.wait_for(lambda: r.turns("run the errand"))
    r.settle(2.5)
    r.tell(chat, "/bg do another", errand, until="errand done")
    assert "Context" not in "".join(r.texts(chat))
    (cycle,) = r.state("select cycle from notice_state where key like ?", f"%:{chat.id}")[0]
    assert max(json.loads(cycle)["recent"]) < 100_000
    assert list((r.data / "state").glob(f"*{chat.id}*")) == []


def test_status_reports_without_a_model_call(r):
    chat = r.new_dm()
    for tokens in (30_000, 40_000, 50_000, 60_000):
        r.notices(chat, tokens, expected=False)
    began = time.time()
    (status,) = r.tell(chat, "/handoff status")
    lines = [line for line in status.splitlines() if not line.startswith(("In it, roughly:", "To go on in a terminal"))]
    assert lines == [
        "📏 Context: 40% (60K/150K), rig-model",
        "▰▰▰▰▱▱▱▱▱▱",
        "Hermes compacts at 150K (window 200K), in about 9 turns.",
        "Growth: about 10K a turn.",
        "Verdict: STAY HERE (below 62% of the wall).",
        "Session 1 of its chain, with 0 decisions.",
        "Extraction has cost 0 calls and 0 tokens.",
        "Tokens spent in this conversation: chat 180K, of which the plugin added about 0; extraction 0.",
        "Notices: on. Automatic handoff: off.",
    ]
    assert "handoff undo" in r.tell(chat, "handoff help")[0]
    assert r.tell(chat, "/carry sideways")[0].startswith("That is not one of my commands")
    assert [request for request in r.turns() if request.time > began] == []
