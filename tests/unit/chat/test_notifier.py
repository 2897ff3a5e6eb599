import asyncio

import pytest

from hermes_context_notifier.chat.turn import Notifier, Turn
from hermes_context_notifier.host.limits import Limits
from hermes_context_notifier.host.native import Sent

pytestmark = pytest.mark.looptime


@pytest.fixture
def turn_ends(world):
    world.home.chat("parent", "hello", "ok")
    world.running = False
    notifier = Notifier(world.tasks, world.coordinator, lambda key: world.running)

    def turn_ends(used, delivery=0):
        world.chat.run_turn(delivery)
        limits = Limits(2000_000, 1000_000, True)
        notifier.turn_ended(Turn(world.home, "chat", "telegram", "parent", True, used=used, limits=limits), world.chat)

    (world.home.path / ".env").write_text("HERMES_CONTEXT_NOTIFIER_EXTRACT=off")
    return turn_ends


async def notices(world):
    return [(moment, text[:14]) for moment, text in await world.finished()]


async def test_a_notice_waits_for_hermes_work_behind_the_callback(world, turn_ends):
    turn_ends(500_000, delivery=7)
    await asyncio.sleep(3)
    world.chat.callback()
    assert await notices(world) == [(7, "📏 Context: 50%")]


async def test_it_does_not_wait_for_a_queued_turn(world, turn_ends):
    turn_ends(500_000, delivery=600)
    await asyncio.sleep(2.9)
    world.chat.callback()
    world.running = True
    assert await notices(world) == [(3, "📏 Context: 50%")]


async def test_two_quick_turns_in_one_bucket_give_one_notice(world, turn_ends):
    turn_ends(500_000, delivery=5)
    turn_ends(510_000, delivery=5)
    assert await notices(world) == [(5, "📏 Context: 50%")]


async def test_a_rate_limit_is_waited_out_and_another_failure_waits_for_the_next_turn(world, turn_ends):
    world.chat.failures = [Sent(False, "429", retry_after=20), Sent(False, "forbidden")]
    turn_ends(500_000)
    assert await notices(world) == []
    turn_ends(510_000)
    assert await notices(world) == [(20, "📏 Context: 50%")]


async def test_nothing_is_said_of_a_session_that_the_chat_has_left(world, turn_ends):
    turn_ends(500_000, delivery=5)
    world.chat.session_id = "another"
    assert await notices(world) == []


async def test_a_reply_that_is_never_delivered_gets_no_notice(world, turn_ends):
    turn_ends(500_000, delivery=10_000)
    assert await notices(world) == []
    world.chat.current.cancel()


async def test_a_folder_that_takes_no_file_withdraws_the_offer_until_it_is_mended(world, turn_ends, caplog):
    turn_ends(10_000)
    for used, is_broken in ((700_000, False), (750_000, True), (800_000, False)):
        world.home.exports.touch() if is_broken else world.home.exports.unlink(missing_ok=True)
        turn_ends(used)
        assert ('Reply "handoff"' in (await world.finished())[-1][1]) != is_broken
    assert caplog.text.count("Handoffs are off on telegram") == 1 and str(world.home.exports) in caplog.text
