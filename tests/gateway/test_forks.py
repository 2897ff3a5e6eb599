"""Side threads and moves between chats, through the real adapters. The kill comes last."""

import itertools
import json
import re

import pytest
from goal_steps import with_paused_goal
from platform_steps import BRIEFLY, begin, command, is_continuation

from rig import ALICE, BOB, STRANGER, Reply, discord, dm, group, mattermost, slack, telegram
from support import SOME_CALL, USERS, PluginRig

NUMBERS = itertools.count(1)
TODO = SOME_CALL[0][0]
WRONG = "hc-2345-6789-bcdf-ghjk"


@pytest.fixture(scope="module")
def gateway():
    services = [telegram.TelegramServer(), slack.SlackServer(), discord.DiscordServer(), mattermost.MattermostServer()]
    config = {"display": {"tool_progress": "off"}}
    with PluginRig(
        services=services, config=config, models={"other-model": 200_000}, allowed=(ALICE, BOB, *USERS[:30])
    ) as rig:
        yield rig


@pytest.fixture
def r(gateway):
    yield gateway
    assert gateway.blocked == []
    assert [line for line in gateway.our_warnings() if line.endswith("Error")] == []


def side_thread(r, chat, text):
    r.say(chat, text, "on it", until="Opened a side thread", **BRIEFLY)
    receipt = next(m for m in reversed(r.services[chat.platform].sent) if "This is a side thread" in m.text)
    assert receipt.chat_id == chat.id and receipt.thread not in (None, chat.thread)
    return chat.in_thread(receipt.thread)


def line_from(r, chat):
    return r.tell(chat, "handoff move", until="handoff take", **BRIEFLY)[-1]


def tool(r, chat, name, **arguments):
    r.say(chat, "Use the tool.", [Reply("", tool_calls=[(name, arguments)]), Reply("used")], until="used", **BRIEFLY)
    return r.last_turn().messages[-1]["content"]


def goal_of(r, session):
    rows = r.db("select value from state_meta where key = ?", f"goal:{session}")
    return json.loads(rows[0]["value"])["status"] if rows else None


def busy_chat(r):
    chat = with_paused_goal(r, f"port module {next(NUMBERS)}")
    tool(r, chat, TODO, todos=[{"id": "1", "content": "Write the changelog", "status": "pending"}])
    return chat


@pytest.mark.parametrize(
    ("place", "mention"),
    [
        (lambda r: r.new_dm(), ""),
        (lambda r: telegram.topic(900), ""),
        (lambda r: slack.dm_thread(next(NUMBERS)), ""),
        (lambda r: slack.thread(next(NUMBERS)), f"{slack.MENTION} "),
        (lambda r: discord.thread(next(NUMBERS)), f"{discord.MENTION} "),
    ],
    ids=["telegram", "telegram forum", "slack", "slack channel", "discord"],
)
def test_a_side_thread_has_the_past_and_a_future_of_its_own(r, place, mention):
    chat = place(r)
    codeword = begin(r, chat, mention)
    thread = side_thread(r, chat, f"{mention}handoff thread: weigh the zeppelin")
    assert r.texts(thread)[-1] == "on it" and "on it" not in r.texts(chat)
    assert codeword in r.last_turn().text and "weigh the zeppelin" in r.last_turn().last_user
    prompt = r.prompt(chat, f"{mention}The origin likes marzipan.", **BRIEFLY)
    assert codeword in prompt and "zeppelin" not in prompt and "<handoff_record>" not in prompt
    assert codeword in command(r, thread, "handoff decisions", "1 decision").text
    assert "side thread" in command(r, thread, "handoff undo", "Nothing undone").text
    r.hand_off(thread)
    assert is_continuation(r, thread, codeword) and "zeppelin" in r.last_turn().text
    assert "marzipan" not in r.last_turn().text


def test_no_thread_where_there_are_none_or_more_people_would_have_it(r):
    for chat, why in ((group(77), "more people could"), (discord.dm(next(NUMBERS)), "no thread can be opened")):
        begin(r, chat)
        made = len([call for call in r.telegram.calls if call.method == "createForumTopic"])
        assert why in command(r, chat, "handoff thread", "No handoff").text
        assert made == len([call for call in r.telegram.calls if call.method == "createForumTopic"])
    begin(r, chat := discord.thread(discord.PRIVATE), f"{discord.MENTION} ")
    assert "more people could" in command(r, chat, "handoff thread", "No handoff").text
    begin(r, chat := mattermost.dm())
    assert "no thread can be opened" in command(r, chat, "handoff thread", "No handoff").text


def test_the_work_stays_out_of_a_thread_and_goes_with_a_take(r):
    giver, taker = busy_chat(r), discord.dm(next(NUMBERS))
    parent = r.session_of(giver)
    thread = side_thread(r, giver, "handoff thread")
    assert "changelog" not in tool(r, thread, TODO) and "changelog" in tool(r, giver, TODO)
    assert (goal_of(r, parent), goal_of(r, r.session_of(thread))) == ("paused", None)
    assert "Went along: the goal, 1 open to-do." in r.hand_off(taker, line_from(r, giver))
    assert "Went along: the goal, 1 open to-do." in r.texts(giver)[-1]
    assert "changelog" in tool(r, taker, TODO) and "changelog" not in tool(r, giver, TODO)
    assert goal_of(r, parent) == "cleared" and r.session_of(giver) == parent


def test_from_slack_to_telegram_and_back_to_what_was_there(r):
    giver, taker = slack.dm_thread(next(NUMBERS)), r.new_dm()
    codeword, own = begin(r, giver), begin(r, taker)
    earlier, line = r.session_of(taker), line_from(r, giver)
    r.say(taker, f"What does {line} do?", **BRIEFLY)
    assert command(r, taker, line, "Handed off").text.endswith('"handoff undo" goes back.')
    assert "has taken this conversation to Telegram" in r.texts(giver)[-1]
    (row,) = r.db("select source, user_id from sessions where id = ?", r.session_of(taker))
    assert row == {"source": "telegram", "user_id": str(taker.user)}
    assert not is_continuation(r, giver, codeword) and is_continuation(r, taker, codeword)
    assert codeword in command(r, taker, "handoff decisions", "1 decision").text
    command(r, taker, "handoff undo", "Back on")
    assert r.session_of(taker) == earlier and not is_continuation(r, taker, own)

    quoted = r.new_dm()
    begin(r, quoted)
    unused = line_from(r, quoted)
    r.say(quoted, "What is this?", reply_to=r.messages(quoted)[-1], **BRIEFLY)
    assert "handoff take" in r.last_turn().last_user
    assert not [request for request in r.model_requests if re.search(r"hc-\w{4}-", request.text)]
    files = [path for path in (*r.home.rglob("*"), r.root / "gateway.out") if path.is_file()]
    codes = [each.split()[-1].encode() for each in (line, unused)]
    assert [path for path in files if any(code in path.read_bytes() for code in codes)] == []


def test_a_take_at_the_top_of_a_slack_dm_goes_on_in_its_thread(r):
    giver, top = r.new_dm(), slack.dm(next(NUMBERS))
    codeword = begin(r, giver)
    thread = top.in_thread(r.send(top, line_from(r, giver)))
    r.wait_for(lambda: "has taken" in r.texts(giver)[-1])
    r.settle()
    assert is_continuation(r, thread, codeword) and "hc-" not in r.last_turn().text


def test_a_thread_keeps_the_model_and_a_take_waits_for_the_givers_turn(r):
    giver, taker = r.new_dm(), r.new_dm()
    r.say(giver, "/model other-model")
    begin(r, giver)
    side_thread(r, giver, "handoff thread: check the sums")
    assert r.last_turn().body["model"] == "other-model"
    line = line_from(r, giver)
    r.model.script(Reply("the slow answer", delay=4), when="Take your time")
    r.send(giver, "Take your time.")
    r.wait_for(lambda: r.turns("Take your time"))
    r.hand_off(taker, line)
    assert "the slow answer" in r.prompt(taker) and r.last_turn().body["model"] == "rig-model"


def test_of_two_takes_one_wins_and_every_bad_code_gets_the_same_answer(r):
    giver, first, second, guesser = (r.new_dm() for _ in range(4))
    begin(r, giver)
    line = line_from(r, giver)
    r.say(dm(STRANGER), line, until=False)
    r.send(first, line), r.send(second, line)
    r.wait_for(lambda: r.texts(first) and r.texts(second))
    r.settle()
    refused, won = sorted(r.texts(first) + r.texts(second))
    assert won.startswith("🔁 Handed off") and "that code does not work" in refused
    line = line_from(r, giver)
    for text in [f"handoff take {WRONG}"] * 5 + [line]:
        assert command(r, guesser, text, "No handoff").text == refused
    for text in ("handoff move", line):
        begin(r, group(78))
        assert "only between direct messages" in command(r, group(78), text, "Not done").text
    assert command(r, first, line, "No handoff").text == refused  # the group has seen it
    for withdrawal in ("handoff stay", "/new"):
        line = line_from(r, giver)
        r.say(giver, withdrawal, **BRIEFLY)
        assert command(r, second, line, "No handoff").text == refused


def test_a_kill_in_the_middle_of_a_take_leaves_both_chats_whole(r):
    pairs = {step: (busy_chat(r), r.new_dm()) for step in ("verified", "switched")}
    before = {chat: begin(r, chat) and r.session_of(chat) for pair in pairs.values() for chat in pair}
    lines = {step: line_from(r, giver) for step, (giver, _) in pairs.items()}
    r.probe(pause={before[giver]: step for step, (giver, _) in pairs.items()})
    for step, (giver, taker) in pairs.items():
        r.send(taker, lines[step])
        r.wait_for((r.home / f"paused-{before[giver]}").exists)
    r.kill9()
    r.probe()
    r.start()
    r.wait_for(lambda: not r.state("select 1 from journal"), 120)
    for step, (giver, taker) in pairs.items():
        moved = step == "switched"
        children = r.db("select id from sessions where model_config ->> '$._forked_from[0]' = ?", before[giver])
        assert [row["id"] for row in children] == [r.session_of(taker)] * moved
        assert r.session_of(giver) == before[giver] and (r.session_of(taker) != before[taker]) == moved
        goals = (goal_of(r, before[giver]), goal_of(r, r.session_of(taker)))
        assert goals == (("cleared", "paused") if moved else ("paused", None))
        assert sum(text.startswith("🔁 Handed off" if moved else "⚠️ No handoff") for text in r.texts(taker)) == 1
        assert sum("has taken" in text for text in r.texts(giver)) == moved
