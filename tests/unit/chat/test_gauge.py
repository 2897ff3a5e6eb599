import time
from dataclasses import replace

import pytest

from hermes_context_notifier.chat import gauge, notices
from hermes_context_notifier.chat.gauge import put_gauge, standing
from hermes_context_notifier.chat.notices import Compaction
from hermes_context_notifier.chat.policy import Cycle, Notice
from hermes_context_notifier.host.limits import Limits
from hermes_context_notifier.host.native import Sent
from hermes_context_notifier.memory import forgetting
from hermes_context_notifier.state.usage import Reading

pytestmark = pytest.mark.looptime


def notice(percent, session="parent"):
    reading = Reading(session, 1000 * percent, Limits(200_000, 100_000, True))
    return Notice(reading, percent, False, False, (), None, Cycle(session, bucket=percent))


@pytest.fixture
def show(world):
    async def show(*announcements):
        for due in announcements:
            await world.coordinator.gauges.show(world.home, world.chat, due)
        return [text[:14] for text in world.chat.shown.values()]

    return show


@pytest.fixture
def editing(world):
    world.chat.platform, world.chat.can_be_silent = "whatsapp", False


async def test_a_message_id_of_another_bot_is_never_used(world, show):
    await show(notice(50))
    world.chat.place = "another bot:chat"
    assert await show(notice(55), notice(60)) == ["📏 Context: 50%", "📏 Context: 60%"]


async def test_a_message_that_cannot_be_deleted_is_given_up(world, show):
    await show(notice(50))
    world.chat.failed_deletes = [Sent(False, "forbidden")] * 100
    await show(*map(notice, range(55, 100, 5)))
    assert len(world.chat.shown) == 10 and len(gauge.standing(world.home.store, "chat")) == 3


@pytest.mark.parametrize("failures", [[Sent(False, "Timed out")], [Sent(False, "429")] * 4])
async def test_an_edit_that_was_not_refused_stays_due_and_sends_nothing(world, show, editing, failures):
    await show(notice(50))
    world.chat.failed_edits = failures
    assert await show(notice(55)) == ["📏 Context: 50%"]
    assert Cycle.load(notices.state_of(world.home.store, "chat").cycle).bucket == 50
    assert await show(notice(55)) == ["📏 Context: 55%"]


async def test_a_notice_that_waits_out_a_rate_limit_is_dropped_if_the_chat_is_muted(world, show, monkeypatch):
    send = world.chat.send

    async def limited_once(*_, **__):
        monkeypatch.setattr(world.chat, "send_silently", send)
        notices.set_mode(world.home.store, "chat", "mute")
        return Sent(False, "429")

    monkeypatch.setattr(world.chat, "send_silently", limited_once)
    assert await show(notice(50)) == []


async def test_the_line_after_a_compaction_is_edited_in_and_stays(show, editing):
    compaction = Compaction("mark", 100_000, 20_000, 4, 0, "parent")
    assert await show(notice(50), compaction, notice(55)) == ["🗜️ Hermes comp", "📏 Context: 55%"]


async def test_a_gauge_that_is_too_old_or_of_another_session_is_not_edited(world, show, editing):
    await show(notice(50))
    (gauge,) = standing(world.home.store, "chat")
    put_gauge(world.home.store, replace(gauge, sent_at=time.time() - 15 * 60))
    assert len(await show(notice(55), notice(60, "another"))) == 3


async def test_gauges_and_buttons_are_bounded_and_forgotten(world, show):
    store = world.home.store
    await show(notice(50))
    ids = [gauge.add_buttons(world.home, "chat", "parent", {}, ["mute"])["mute"] for _ in range(40)]
    assert [gauge.use_button(store, each) for each in (ids[0], ids[-1], ids[-1])] == [False, True, False]
    forgetting.forget_conversations(store, ["chat"])
    assert store.rows("SELECT id FROM gauges UNION SELECT id FROM buttons") == []
