"""One gauge in a Telegram chat, which takes a hint."""

from rig import ADDING_BUTTONS, DELETING, Reply
from support import OFFER, SOME_CALL, words

HOW_TO_MUTE = '"handoff mute" stops these.'
CYCLE = (20_000, 40_000, 60_000, *range(76_000, 150_000, 7_500), 149_000)  # each bucket from 50% to 95%


def ours(r, chat, *, ever=False):
    """The plugin's messages that stand in the chat, or with `ever` all that it sent."""
    sent = [m for m in r.telegram.sent if m.chat_id == chat.id and (ever or not m.deleted)]
    return [m for m in sent if m.text.startswith(("📏", "⚠️ Context", "🚨", "🗜️ Hermes compacted", "🔁"))]


def heads(messages):
    return [message.text.partition(" (")[0] for message in messages]


def climb(r, chat, *counts):
    for tokens in counts:
        r.say(chat, f"at {tokens}", words(400, f"reply {len(r.model_requests)}"), prompt_tokens=tokens)


def overflow(r, chat):
    replies = [Reply("", tool_calls=SOME_CALL, prompt_tokens=160_000), Reply("after", prompt_tokens=20_000)]
    r.say(chat, "overflow", replies, until="Hermes compacted")


def test_three_ignored_cycles_leave_only_their_compactions(r):
    chat, cycles = r.new_dm(), []
    for _ in range(3):
        before = len(ours(r, chat, ever=True))
        climb(r, chat, *CYCLE)
        assert heads(ours(r, chat))[len(cycles) :] == [heads(ours(r, chat, ever=True))[-1]]
        cycles.append(ours(r, chat, ever=True)[before:])
        overflow(r, chat)
    assert [message.text[:19] for message in ours(r, chat)] == ["🗜️ Hermes compacted"] * 3
    first, *later = cycles
    assert [head[-3:] for head in heads(first)] == [f"{percent}%" for percent in range(50, 100, 5)]
    assert [OFFER in notice.text for notice in first] == [False] * 3 + [True] * 7
    assert [notice for notice in first if HOW_TO_MUTE in notice.text] == [first[3]]
    assert list(map(heads, later)) == [["📏 Context: 50%", "⚠️ Context: 70%", "🚨 Context: 90%"]] * 2
    assert all(message.params["disable_notification"] == "true" for message in ours(r, chat, ever=True))
    deleted = [m for m in r.telegram.sent if m.chat_id == chat.id and m.deleted]
    assert [m for m in deleted if "Context: " not in m.text] == []

    r.hand_off(chat)
    climb(r, chat, 30_000, 76_000, 83_000)
    assert heads(ours(r, chat, ever=True)[-2:]) == ["📏 Context: 50%", "📏 Context: 55%"]


def test_new_ignores_an_offer_too_and_unmute_takes_that_back(r):
    chat = r.new_dm()
    climb(r, chat, 20_000, 106_000)
    r.say(chat, "/new")
    climb(r, chat, 20_000, 76_000, 83_000)
    assert heads(ours(r, chat)) == ["📏 Context: 50%"]
    r.tell(chat, "handoff unmute", until="back to normal")
    climb(r, chat, 91_000)
    assert heads(ours(r, chat)) == ["📏 Context: 60%"]


def test_a_receipt_replaces_the_gauge_and_an_undo_removes_it(r):
    chat = r.new_dm()
    climb(r, chat, 20_000, 106_000)
    r.hand_off(chat)
    assert [message.text[:12] for message in ours(r, chat)] == ["🔁 Handed off"]
    climb(r, chat, 76_000)
    r.tell(chat, "handoff undo", until="Back on")
    assert len(ours(r, chat)) == 1


def test_untidy_is_as_released(r):
    r.configure(tidy=False)
    chat, calls = r.new_dm(), len(r.telegram.calls)
    climb(r, chat, 20_000, 106_000, 113_000)
    assert [message.text for message in ours(r, chat)] == [
        f"⚠️ Context: 70% (106K/150K), rig-model\nHermes compacts at 150K (window 200K). {OFFER}",
        "⚠️ Context: 75% (113K/150K), rig-model",
    ]
    r.compact(chat, "untidy")
    climb(r, chat, 76_000, 83_000)
    r.hand_off(chat)
    assert len(ours(r, chat)) == 6 and ours(r, chat) == ours(r, chat, ever=True)
    assert not any(message.buttons or message.edits for message in ours(r, chat))
    assert "editMessageReplyMarkup" not in {call.method for call in r.telegram.calls[calls:]}


def test_failures_lose_and_double_nothing(r):
    chat = r.new_dm()
    r.telegram.fail(ADDING_BUTTONS)
    climb(r, chat, 20_000, 106_000, 107_000)
    (gauge,) = ours(r, chat)
    assert OFFER in gauge.text and not gauge.buttons

    r.telegram.fail("Context")
    climb(r, chat, 113_000)
    assert ours(r, chat) == [gauge]

    r.telegram.fail(DELETING, status=403)
    climb(r, chat, 114_000, 115_000)
    assert [OFFER in message.text for message in ours(r, chat)] == [False, True]

    r.telegram.fail(DELETING, status=429)
    climb(r, chat, 121_000)
    assert heads(ours(r, chat)) == ["⚠️ Context: 80%"] and len(ours(r, chat, ever=True)) == 3


def test_counts_that_cannot_be_true_repeat_no_notice_and_are_not_in_status(r):
    chat = r.new_dm()
    climb(r, chat, 20_000, 121_000, 30_000, 121_000, 7, 9, 122_000, 300)
    assert heads(ours(r, chat, ever=True)) == ["⚠️ Context: 80%"]
    status = r.tell(chat, "handoff status")[0]
    assert "an estimate" in status and "(300/" not in status
    climb(r, chat, 90_000, 121_000, 90_000, 121_000)
    assert [m.text[:15] for m in ours(r, chat, ever=True) if m.text != status] == ["⚠️ Context: 80%"]
