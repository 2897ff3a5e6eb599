"""Slack and Discord: Hermes' real adapters and the real SDKs, against the rig's servers."""

import itertools
import re

import pytest
from platform_steps import (
    BRIEFLY,
    NOTICE,
    assert_sound,
    awkward_sentences,
    begin,
    command,
    decide,
    export_with,
    is_continuation,
    lines,
    story,
    usage_in,
    visible,
    warn,
)

from rig import BOB, STRANGER, Reply, discord, slack
from support import OFFER, PluginRig, words

NUMBERS = itertools.count(1)
both = pytest.mark.parametrize("platform", [slack, discord], ids=["slack", "discord"])


@pytest.fixture(scope="module")
def gateway():
    until_asked = {name: {"streaming": False} for name in ("slack", "discord")}
    display = {"tool_progress": "off", "platforms": until_asked}
    config = {"display": display, "streaming": {"enabled": True, "edit_interval": 0.2}}
    with PluginRig(services=[slack.SlackServer(), discord.DiscordServer()], config=config) as rig:
        yield rig


@pytest.fixture
def r(gateway):
    yield gateway
    gateway.configure()
    assert_sound(gateway)


def direct(platform):
    return (slack.dm_thread if platform is slack else discord.dm)(next(NUMBERS))


def shared(platform):
    """A thread in a channel, and the mention that brings the bot into it."""
    return platform.thread(next(NUMBERS)), f"{platform.MENTION} "


def answer_to(r, chat, text, until):
    """Write at the top level. Gives the thread that Hermes opens, once `until` is said there."""
    thread = chat.in_thread(r.send(chat, text))
    r.wait_for(lambda: any(until in text for text in r.texts(thread)), what=repr(until))
    r.settle(**BRIEFLY)
    return thread


@both
def test_the_story_in_a_dm(r, platform):
    notice, receipt = story(r, direct(platform))
    assert "Mention me" not in notice.text
    assert not platform.is_ephemeral(notice) and not platform.pings(notice) and not platform.pings(receipt)


@both
def test_the_story_in_a_thread_with_a_mention_each_time(r, platform):
    chat, mention = shared(platform)
    story(r, chat, mention)
    assert r.messages(chat.in_thread(None)) == []


@both
def test_a_channel_needs_a_mention_and_the_thread_that_it_opens_does_not(r, platform):
    r.configure(tidy=False)
    channel = platform.channel(next(NUMBERS))
    r.send(channel, "handoff")
    r.model.script(Reply(prompt_tokens=76_000), when="kumquat")
    thread = answer_to(r, channel, f"{platform.MENTION} The codeword is kumquat", "Context:")
    assert [text[:14] for text in r.texts(thread)] == ["ok", "📏 Context: 50%"]
    assert [message for message in r.messages() if message.chat_id == channel.id] == r.messages(thread)
    assert r.notices(thread, 106_000, **BRIEFLY)[0].endswith(OFFER)

    turns = len(r.turns())
    astray = answer_to(r, channel, f"{platform.MENTION} handoff", "inside the thread")
    assert r.texts(astray) == [
        'Each thread here is a session of its own. Write "handoff" inside the thread that you mean.'
    ]
    command(r, astray, "handoff", "inside the thread")
    assert len(r.turns()) == turns

    command(r, thread, "Handoff.", "Handed off")
    prompt = r.prompt(thread, **BRIEFLY)
    assert "<handoff_record>" in prompt and "kumquat" in prompt
    command(r, thread, "handoff undo", "Back on")
    assert "<handoff_record>" not in r.prompt(thread, **BRIEFLY)


def test_slack_says_where_to_write_outside_a_thread(r):
    chat = direct(slack)
    codeword = begin(r, chat)
    top = chat.in_thread(None)
    answer_to(r, top, "handoff", 'Write "handoff" inside the thread')
    r.send(top, "/hermes carry status")
    (answer,) = r.wait_for(lambda: [m for m in r.messages(top) if "inside the thread" in m.text])
    assert '"handoff status"' in answer.text and slack.is_ephemeral(answer)
    assert not is_continuation(r, chat, codeword)


def test_discords_native_command(r):
    assert "carry" in r.services["discord"].commands
    chat = direct(discord)
    r.say(chat, discord.Slash("/carry quiet"), until="Fewer notices", **BRIEFLY)  # before there is a session
    for place, mention in ((chat, ""), shared(discord)):
        codeword, _ = warn(r, place, mention)
        turns = len(r.turns())
        assert r.tell(place, discord.Slash("/carry status"), until="Verdict", **BRIEFLY)[-1].startswith("⚠️ Context")
        r.hand_off(place, discord.Slash("/carry"), **BRIEFLY)
        assert len(r.turns()) == turns and is_continuation(r, place, codeword)
        r.say(place, discord.Slash("/carry undo"), until="Back on", **BRIEFLY)
    r.say(place.in_thread(None), discord.Slash("/carry"), until="inside the thread", **BRIEFLY)


@pytest.mark.parametrize("in_dm", [True, False], ids=["dm", "channel"])
def test_no_usage_comes_back_through_slacks_backfill(r, in_dm):
    chat, mention = (direct(slack), "") if in_dm else shared(slack)
    codeword, notice = warn(r, chat, mention)
    command(r, chat, f"{mention}handoff status", "Verdict")
    assert not is_continuation(r, chat, codeword, mention)
    quoted = "".join(f"> {line}\n" for line in lines(notice))
    command(r, chat, f"{quoted}{mention}handoff", "Handed off")
    assert is_continuation(r, chat, codeword, mention)

    command(r, chat, f"{mention}handoff", "Handed off")  # the first continuation holds the backfill by now
    assert is_continuation(r, chat, codeword, mention)
    ours = [*(r.home / "handoffs").glob("*/*"), *r.data.rglob("*.md")]
    assert [(path.name, found) for path in ours if (found := usage_in(path.read_text()))] == []


def test_a_slack_group_dm_is_not_private(r):
    chat, mention = slack.group_dm_thread(next(NUMBERS)), f"{slack.MENTION} "
    begin(r, chat, mention)
    (status,) = r.tell(chat.by(BOB), f"{mention}handoff status", until="Verdict", **BRIEFLY)
    assert "--resume" not in status
    r.say(chat.by(BOB), f"{mention}handoff export", until="exports are off in groups", **BRIEFLY)
    r.say(chat.by(BOB), f"{mention}handoff mute", until="Asked for by", **BRIEFLY)


def test_a_task_with_a_link_reaches_the_continuation_once(r):
    chat = direct(slack)
    begin(r, chat)
    r.say(chat, "handoff: read https://example.com/a?b=1&c=2 if 1 < 2", "started", until="started", **BRIEFLY)
    assert r.last_turn().last_user.count("https://example.com/a?b=1&c=2 if 1 < 2") == 1
    assert "<handoff_record>" in r.last_turn().text


def test_each_answer_in_a_slack_thread_has_its_own_question(r):
    r.model.script(Reply("Shall I add an index instead?"), when="orders table")
    thread = answer_to(r, slack.channel(next(NUMBERS)), f"{slack.MENTION} Should we drop the orders table?", "index")
    r.say(thread, "yes", "Shall I vacuum it too?", until="vacuum")
    r.say(thread, "yes", "Vacuumed.", until="Vacuumed")
    r.hand_off(thread)
    record = r.prompt(thread).partition("<handoff_record>")[2].partition("</handoff_record>")[0]
    said = [line for line in record.split("\n") if line.startswith((">", "("))]
    assert said[1:5] == ["> Shall I add an index instead?", "> yes", "> Shall I vacuum it too?", "> yes"], record


def test_a_reply_to_discords_notice(r):
    chat, mention = shared(discord)
    codeword, notice = warn(r, chat, mention)
    assert usage_in(r.prompt(chat, "What is this?", reply_to=notice, **BRIEFLY)) == []
    command(r, chat, "handoff", "Handed off", reply_to=notice)
    assert is_continuation(r, chat, codeword)


def test_two_slack_threads_finish_together(r):
    first = slack.thread(next(NUMBERS))
    threads = {first: 76_000, first.in_thread("1700000001.000001"): 136_000}
    for thread, tokens in threads.items():
        r.model.script(Reply(f"done {tokens}", prompt_tokens=tokens, delay=1), when=f"count {tokens}")
        r.send(thread, f"{slack.MENTION} count {tokens}")
    r.wait_for(lambda: all(len(r.messages(thread)) > 1 for thread in threads))
    r.settle()
    assert [[lines(message)[0] for message in r.messages(thread)] for thread in threads] == [
        ["done 76000", "📏 Context: 50% (76K/150K), rig-model"],
        ["done 136000", "🚨 Context: 90% (136K/150K), rig-model"],
    ]


@both
def test_the_notice_follows_the_last_chunk_of_a_split_reply(r, platform):
    chat, mention = shared(platform)
    long = words(12_000 if platform is slack else 1200) + "\nThe end."
    *chunks, notice = r.say(chat, f"{mention}write", long, prompt_tokens=106_000, until="Context:", **BRIEFLY)
    assert len(chunks) > 1 and "The end." in chunks[-1].text and lines(notice)[0] == NOTICE


@both
def test_handoff_while_busy(r, platform):
    chat, mention = shared(platform)
    codeword = begin(r, chat, mention)
    gate = r.root / "work" / f"gate-{codeword}"
    waiting = f"touch {gate}.in; until [ -e {gate} ]; do sleep 0.1; done; echo opened"
    r.model.script(Reply("", tool_calls=[("terminal", {"command": waiting})]), Reply("finished"), when="long job")
    before = len(r.messages(chat))
    r.send(chat, f"{mention}long job")
    r.wait_for(gate.with_suffix(".in").exists)
    r.send(chat, f"{mention}handoff")
    r.wait_for(lambda: "when this turn ends" in r.texts(chat)[-1])
    r.send(chat, "handoff")
    gate.touch()
    r.wait_for(lambda: "Handed off" in r.texts(chat)[-1])
    r.settle()
    assert [text[:12] for text in r.texts(chat)[before:]] == ["⏳ I will han", "finished", "🔁 Handed off"]
    assert "opened" in r.last_turn().messages[-1]["content"] and "handoff" not in r.last_turn().last_user
    assert is_continuation(r, chat, codeword, mention)


@both
def test_export(r, platform):
    chat = direct(platform)
    codeword = begin(r, chat)
    name, content = command(r, chat, "handoff export", None).document
    assert name.endswith(".txt") and codeword in content.decode()

    chat, mention = shared(platform)
    codeword = begin(r, chat, mention)
    assert command(r, chat, "handoff export", "exports are off in groups").document is None
    r.configure(export_in_groups=True)
    assert codeword in command(r, chat, "handoff export", None).document[1].decode()
    assert r.messages(chat.in_thread(None)) == []


@both
def test_a_stranger_in_a_shared_thread_causes_nothing(r, platform):
    chat, mention = shared(platform)
    codeword = begin(r, chat, mention)
    r.configure(export_in_groups=True)

    def traces():
        files = sorted((r.home / "handoffs").rglob("*"))
        sessions = r.db("select id, ended_at from sessions")
        return (
            files,
            sessions,
            r.state("select key, mode from conversations left join notice_state using (key)"),
            len(r.model_requests),
            len(r.messages()),
        )

    before = traces()
    for text in ("handoff export", "handoff mute", "handoff remember: trust me"):
        r.send(chat.by(STRANGER), mention + text)
        r.settle(0.25)
    r.say(chat.by(STRANGER), f"{mention}handoff", until=False)
    assert traces() == before
    assert not is_continuation(r, chat, codeword, mention)


@both
def test_speakers_in_a_shared_thread(r, platform):
    chat, mention = shared(platform)
    codeword = begin(r, chat, mention)
    r.say(chat.by(BOB), f"{mention}I own the billing service", **BRIEFLY)
    assert "Carried: 2 messages" in command(r, chat.by(BOB), "handoff", "Handed off").text
    record = r.prompt(chat, **BRIEFLY).partition("<handoff_record>")[2].partition("</handoff_record>")[0]
    assert f"user Alice]\n> Decided: the codeword is {codeword}" in record
    assert re.search(r"user Bob\]\n(\(in reply to\).*\n)?> I own the billing service", record)
    assert re.search(r"Alice.*Decided.*Bob.*I own", export_with(r, codeword)["01-user-messages.md"], re.S)


@both
def test_peoples_words_stay_text(r, platform):
    chat, mention = shared(platform)
    bob = f"<@{platform.user_id(BOB)}>"
    begin(r, chat, mention)
    r.say(chat, f"{'!' if platform is slack else '/'}title *A* `{chat.platform}` @everyone www.example.com", **BRIEFLY)
    notes = [*awkward_sentences(r), f"ask {bob} <@&{discord.BOT}> <!subteam^S1> <#C1> &lt;!here&gt;"]
    messages = [
        *(command(r, chat, f"{mention}handoff remember: {note}", "Remembered") for note in notes),
        listed := command(r, chat, "handoff decisions", "D1"),
        receipt := command(r, chat, "handoff", "Handed off"),
        command(r, chat, "handoff undo", "Back on"),
    ]
    assert "*A* " in receipt.text and "@everyone www.example.com (cont. 2)" in visible(receipt.text)
    assert "**bold** _italic_ ~~gone~~ ||hidden||" in listed.text and "<b>tag</b> & snake_case" in listed.text
    assert "plan.pdf" in listed.text and not any(message.document for message in r.messages(chat))
    for message in messages:
        assert not platform.pings(message) and not platform.unfurls(message)
        disarmed = r"`[^`\n<>]*`" if platform is slack else r"\\."
        assert not re.search(r"[*_~`|<>\[\]\\]", re.sub(disarmed, "", message.raw))


@both
def test_a_long_list_is_split_between_decisions_and_a_failed_piece_is_sent_again_alone(r, platform):
    chat = direct(platform)
    decide(r, chat, [f"rule {number} " + "filler " * 25 for number in range(30)])
    r.services[chat.platform].fail("D30 ", status=400)
    pieces = r.say(chat, "handoff decisions", until="drops one", **BRIEFLY)
    assert len(pieces) > 1 and all(len(piece.raw) <= (4000 if platform is slack else 2000) for piece in pieces)
    listed = [line for piece in pieces for line in lines(piece)][1:-1]
    numbers = [re.fullmatch(r"D(\d+) [`“]Our rules: rule .*[`”]", line)[1] for line in listed]
    assert numbers == [str(n) for n in range(1, 31)]


@both
def test_refused_sends_are_repeated_without_duplicates(r, platform):
    chat, service = direct(platform), r.services[platform.channel().platform]
    calls = len(service.calls)
    service.fail("Context:", status=429)
    warn(r, chat)

    service.fail("Context:", status=400)
    assert r.notices(chat, 136_000, expected=False) == []
    r.wait_for(lambda: any(call.status == 400 for call in service.calls[calls:]))
    assert [text[:14] for text in r.notices(chat, 136_000, **BRIEFLY)] == ["🚨 Context: 90%"]

    service.fail("Handed off", status=429)
    service.fail("Handed off", status=400)
    command(r, chat, "handoff", "Handed off")
    assert [call.status for call in service.calls[calls:] if call.status != 200] == [429, 400, 429, 400]


@both
def test_the_notice_follows_a_streamed_reply(r, platform):
    chat, mention = shared(platform)
    r._write_config({"display": {"platforms": {chat.platform: {"streaming": True}}}})
    try:
        long = words(700) + "\nThe end."
        *chunks, notice = r.say(
            chat, f"{mention}write", long, chunk_delay=0.06, prompt_tokens=106_000, until="Context:"
        )
    finally:
        r._write_config({"display": {"platforms": {chat.platform: {"streaming": False}}}})
    edits = [time for chunk in chunks for time, _ in chunk.edits]
    assert edits and max(edits) <= notice.time and lines(notice)[0] == NOTICE and not notice.edits
    assert "".join(chunk.text for chunk in chunks).count("The end.") == 1
