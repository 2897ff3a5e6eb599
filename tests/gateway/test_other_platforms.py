"""Six more platforms and one outside the allowlist, each through Hermes' real adapter."""

import itertools
import re

import pytest
from platform_steps import (
    BRIEFLY,
    NOTICE,
    OUTLOOK,
    assert_sound,
    awkward_sentences,
    begin,
    command,
    decide,
    is_continuation,
    lines,
    story,
    usage_in,
    warn,
)

from rig import BOB, Reply, bluebubbles, dingtalk, feishu, irc, mattermost, signal, whatsapp
from support import OFFER, PluginRig

MENTION = "@rig_bot "
NUMBERS = itertools.count(1)
# The most that each adapter or service takes as one plain message, in characters.
LIMITS = {mattermost: 4000, whatsapp: 4096, signal: 2000, feishu: 8000, dingtalk: 20_000 // 3, bluebubbles: 4000}
each = pytest.mark.parametrize("platform", LIMITS, ids=lambda platform: platform.dm().platform)


def test_mattermost_in_thread_mode():
    """First, and with a gateway of its own, since the adapter reads its mode once."""
    with PluginRig(services=[mattermost.MattermostServer("thread")]) as r:
        story(r, mattermost.thread(1), MENTION)

        for chat, mention in ((mattermost.group(2), MENTION), (mattermost.dm(), "")):
            r.model.script(Reply(prompt_tokens=106_000))
            thread = chat.in_thread(r.send(chat, f"{mention}The codeword is kumquat"))
            r.wait_for(lambda thread=thread: len(r.messages(thread)) == 2)
            assert lines(r.messages(thread)[1])[0] == NOTICE
            command(r, thread, f"{mention}handoff", "Handed off")
            assert r.messages(chat) == []

        r.send(mattermost.group(2), f"{MENTION}handoff")
        r.wait_for(lambda: "inside the thread" in r.texts()[-1])
        assert_sound(r)


@pytest.fixture(scope="module")
def gateway():
    services = [
        mattermost.MattermostServer(),
        whatsapp.WhatsAppServer(),
        signal.SignalServer(),
        feishu.FeishuServer(),
        dingtalk.DingTalkServer(),
        bluebubbles.BlueBubblesServer(),
        irc.IrcServer(),
    ]
    with PluginRig(services=services) as rig:
        yield rig


@pytest.fixture
def r(gateway):
    yield gateway
    gateway.configure()
    assert_sound(gateway)


@each
def test_the_story_in_a_dm_with_refused_sends_and_replies_to_the_notice(r, platform):
    """On Mattermost, and on Feishu with 0.19, such a reply is the first message of another session."""
    chat, service = platform.dm(), r.services[platform.dm().platform]
    calls, elsewhere = len(service.calls), len(r.messages()) - len(r.messages(chat))
    codeword = begin(r, chat)
    service.fail("Context:", status=500)
    r.say(chat, "hello", prompt_tokens=106_000, **BRIEFLY)
    r.wait_for(lambda: any(call.status == 500 for call in service.calls[calls:]))
    _, notice = warn(r, chat, codeword=codeword)  # the next turn brings it
    assert "Mention me" not in notice.text
    if platform is dingtalk:  # in Markdown, a line break needs two spaces
        assert notice.raw.startswith(f"{NOTICE}  \n{OUTLOOK}")

    service.fail("Handed off", status=429)
    receipt = command(r, chat, "handoff", "Handed off", reply_to=notice)
    assert receipt.text.startswith("🔁 Handed off: “") and f"• “the codeword is {codeword}”" in lines(receipt)
    assert [call.status for call in service.calls[calls:] if call.status != 200] == [500, 429]
    assert not any(bluebubbles.PASSWORD in line for line in r.our_warnings())
    assert is_continuation(r, chat, codeword)

    if platform is dingtalk:
        assert command(r, chat, f"{MENTION}handoff export", "takes no files").document is None
    else:
        name, content = command(r, chat, f"{MENTION}handoff export", None).document
        assert name.endswith(".txt") and codeword in content.decode()
    command(r, chat, "handoff undo", "↩️ Back on")
    assert not is_continuation(r, chat, codeword)
    assert len(r.messages()) - len(r.messages(chat)) == elsewhere

    turns = len(r.turns())
    r.send(chat, "What was this?", notice)  # the answer may come in a thread
    (request,) = r.wait_for(lambda: r.turns()[turns:])
    assert usage_in(request.text) == []
    r.settle(**BRIEFLY)


@each
def test_the_gauge_is_edited_where_the_platform_can(r, platform):
    chat, service = platform.group(next(NUMBERS)), r.services[platform.dm().platform]
    begin(r, chat, MENTION)

    def gauges_after(percent):
        r.say(chat, f"{MENTION}go on", prompt_tokens=1500 * percent, until="ok", **BRIEFLY)
        return [(re.search(r"\d+", text)[0], OFFER in text) for text in r.texts(chat) if "Context: " in text]

    gauges_after(70)
    if platform not in (mattermost, feishu, whatsapp):
        assert gauges_after(75) == [("70", True), ("75", False)]
        return
    assert gauges_after(75) == [("75", True)]
    service.fail("80%")  # the edit
    assert gauges_after(80) == [("75", False), ("80", True)]
    assert gauges_after(90) == [("75", False), ("80", False), ("90", True)]
    command(r, chat, f"{MENTION}handoff", "Handed off")
    assert OFFER not in "".join(r.texts(chat))


@each
def test_in_a_group_peoples_words_stay_text_and_a_long_list_fits(r, platform):
    r.configure(tidy=False)
    chat, rules = platform.group(next(NUMBERS)), [f"规则 {number} " + "filler " * 25 for number in range(46)]
    begin(r, chat, MENTION)
    decide(r, chat, rules[:25], MENTION)
    needs_mention = platform in (mattermost, feishu, dingtalk)
    assert r.texts(chat)[-1].endswith("Mention me when you do.") == needs_mention
    decide(r, chat, [*rules[25:], *awkward_sentences(r)], MENTION, tokens=136_000)

    pieces = r.say(chat, f"{MENTION}handoff decisions", until="drops one", **BRIEFLY)
    assert len(pieces) > 1 and all(len(piece.text) <= LIMITS[platform] for piece in pieces)
    listed = [line for piece in pieces for line in lines(piece)][1:-1]
    numbers = [re.fullmatch(r"D(\d+) “.*”( \(the later D\d+ .*\))?", line)[1] for line in listed]
    assert numbers == [str(n) for n in range(1, 51)]
    assert "snake_case" in listed[-2] and "plan.pdf" in listed[-1]

    receipt = command(r, chat, f"{MENTION}handoff", "Handed off")
    assert receipt.text.startswith("🔁 Handed off: “") and "example.com" in receipt.text
    for message in (*pieces, receipt):
        assert not re.search(r"[@*`~<\\]|://|www\.|\]\(|\b_|_\b|&#?\w+;", message.text)
        assert not message.params.keys() & {"mentions", "at", "textStyle", "textStyles", "attachments", "file_ids"}
        assert message.params.get("msg_type", "text") == "text"
    assert not any(message.document for message in r.messages(chat))


def test_a_feishu_thread(r):
    chat = feishu.thread(1, next(NUMBERS))
    story(r, chat, MENTION)
    r.configure(export_in_groups=True)
    assert command(r, chat, f"{MENTION}handoff export", None).document
    assert r.messages(chat.in_thread(None)) == []


def test_a_mattermost_thread_is_a_conversation_of_its_own(r):
    """By default Hermes answers a thread's messages in the channel, and so do we."""
    channel = mattermost.group(next(NUMBERS))
    codeword = begin(r, channel, MENTION)
    for text, until in (("The thread is about kumquats", "ok"), ("handoff", "Handed off"), ("And now?", "ok")):
        before = len(r.messages(channel))
        r.send(channel.in_thread("root7"), MENTION + text)
        r.wait_for(lambda before=before, until=until: any(until in text for text in r.texts(channel)[before:]))
        r.settle(**BRIEFLY)
    prompt = r.last_turn().text
    assert "<handoff_record>" in prompt and "kumquats" in prompt and codeword not in prompt
    assert not is_continuation(r, channel, codeword, MENTION)


def test_a_platform_outside_the_allowlist_is_silent_until_a_setting_names_it(r):
    chat = irc.dm()
    for tokens in (76_000, 106_000, 136_000):
        r.say(chat, f"go on to {tokens}", prompt_tokens=tokens, **BRIEFLY)
    r.configure(notices=True)
    for text in ("go on", "handoff"):
        r.say(chat, text, prompt_tokens=149_000)
    r.settle(1)
    assert r.last_turn().last_user == "handoff" and set(r.texts(chat)) == {"ok"}

    r.configure(platforms={"irc": {"notices": True}})
    chat = irc.dm(BOB)
    codeword = begin(r, chat)
    assert r.tell(chat, "go on", prompt_tokens=106_000, until="Reply")[1] == NOTICE
    assert r.tell(chat, "handoff", until="Just carry on")[0].startswith("🔁 Handed off: “")
    assert is_continuation(r, chat, codeword)
