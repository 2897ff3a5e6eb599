"""Matrix: Hermes' real adapter against a real Synapse."""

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
    is_continuation,
    lines,
    story,
    usage_in,
    visible,
    warn,
)

from rig import ALICE, BOB, STRANGER, Reply, matrix
from support import OFFER, PluginRig, words

pytestmark = pytest.mark.matrix

MENTION = "@rig_bot "
NUMBERS = itertools.count(1)


@pytest.fixture(scope="module")
def gateway():
    with PluginRig(services=[matrix.MatrixServer(auto_thread=True)]) as rig:
        yield rig


@pytest.fixture
def r(gateway):
    yield gateway
    gateway.configure()
    assert_sound(gateway)


def new_thread():
    return matrix.thread(1, next(NUMBERS))


def test_the_story_in_a_dm(r):
    story(r, matrix.dm())
    name, content = command(r, matrix.dm(), "handoff export", None).document
    assert name.endswith(".txt") and b"the codeword is" in content


def test_a_notice_notifies_nobody_and_redacts_the_one_before(r):
    chat, service = new_thread(), r.services["matrix"]
    _, offer = warn(r, chat, MENTION)
    assert offer.params["msgtype"] == "m.notice" and not service.notified(ALICE, offer)
    (later,) = r.notices(chat, 113_000, **BRIEFLY)
    assert offer.deleted and OFFER in later
    assert service.notified(ALICE, command(r, chat, "handoff", "Handed off"))
    assert "Context: " not in "".join(r.texts(chat))


def test_the_story_in_a_thread(r):
    chat = new_thread()
    story(r, chat, MENTION)
    r.configure(export_in_groups=True)
    assert command(r, chat, "handoff export", None).document
    assert r.messages(chat.in_thread(None)) == []


def test_a_mention_in_a_room_opens_a_thread_that_needs_none(r):
    r.configure(tidy=False)
    room = matrix.group(next(NUMBERS))
    r.model.script(Reply(prompt_tokens=76_000))
    thread = room.in_thread(r.send(room, f"{MENTION}The codeword is kumquat"))
    r.wait_for(lambda: len(r.messages(thread)) == 2)
    assert r.texts(thread)[1].startswith("📏 Context: 50%")
    assert r.notices(thread, 106_000, **BRIEFLY)[0].endswith(OFFER)

    astray = room.in_thread(r.send(room, f"{MENTION}handoff"))
    assert "inside the thread" in r.wait_for(lambda: r.texts(astray))[0]
    command(r, thread, "handoff", "Handed off")
    prompt = r.prompt(thread, **BRIEFLY)
    assert "<handoff_record>" in prompt and "kumquat" in prompt


def test_replies_to_the_notice_and_a_full_mention(r):
    chat = matrix.dm(BOB)
    codeword, notice = warn(r, chat)
    assert usage_in(r.prompt(chat, "What is this?", reply_to=notice, **BRIEFLY)) == []
    command(r, chat, f"{matrix.BOT}: handoff status", "Verdict")
    command(r, chat, "handoff", "Handed off", reply_to=notice)
    assert is_continuation(r, chat, codeword)


def test_a_stranger_causes_nothing(r):
    chat = new_thread()
    codeword = begin(r, chat, MENTION)
    requests = len(r.model_requests)
    assert r.say(chat.by(STRANGER), f"{MENTION}handoff", until=False) == []
    assert len(r.model_requests) == requests and not is_continuation(r, chat, codeword)


def test_peoples_words_ping_nobody_and_stay_text(r):
    chat, synapse = new_thread(), r.services["matrix"]
    for text in ("over to @room", "over to Bob"):  # as the model's own reply, each does ping
        (reply,) = r.say(chat, f"{MENTION}go on", text, **BRIEFLY)
        r.wait_for(lambda reply=reply: synapse.highlighted(BOB, reply))

    decide(r, chat, [*awkward_sentences(r), f"Bob, bob and {matrix.user_id(BOB)} tell `@room`"], MENTION)
    listed, receipt = command(r, chat, "handoff decisions", "D1"), command(r, chat, "handoff", "Handed off")
    (last,) = r.say(chat, "go on", "over to @room", **BRIEFLY)
    r.wait_for(lambda: synapse.highlighted(BOB, last))  # so Synapse has judged ours too
    for message in (listed, receipt):
        assert "Bob, bob and" in visible(message.text) and not synapse.highlighted(BOB, message)
        assert set(re.findall(r"</?(\w+)", message.raw)) <= {"p", "br"} and "://" not in visible(message.text)
    assert "& snake_case" in visible(listed.text) and "amp;" not in visible(listed.text)
    assert not any(message.document for message in r.messages(chat))


def test_the_notice_follows_a_split_reply_and_refused_sends_are_repeated(r):
    chat, synapse = new_thread(), r.services["matrix"]
    synapse.fail("Context:", status=429)
    long = words(5000) + "\nThe end."
    *chunks, notice = r.say(chat, f"{MENTION}write", long, prompt_tokens=106_000, until="Context:")
    assert len(chunks) > 1 and "The end." in chunks[-1].text and lines(notice)[0] == NOTICE
    synapse.fail("Handed off", status=500)
    command(r, chat, "handoff", "Handed off")


def test_a_long_list_is_split_between_decisions(r):
    chat = new_thread()
    decide(r, chat, [f"规则 {number} " + "filler " * 25 for number in range(30)], MENTION)
    pieces = r.say(chat, "handoff decisions", until="drops one", **BRIEFLY)
    listed = [line for piece in pieces for line in lines(piece)][1:-1]
    assert len(pieces) > 1
    assert [re.fullmatch(r"D(\d+) “.*”", line)[1] for line in listed] == [str(n) for n in range(1, 31)]
