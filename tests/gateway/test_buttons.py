"""Buttons and the gauge on the three platforms that have both, through the real SDKs."""

import itertools
import shutil

import pytest
from platform_steps import assert_sound, begin, is_continuation, lines, warn

from rig import ADDING_BUTTONS, BOB, DELETING, STRANGER, discord, slack, telegram
from support import OFFER, PROBE, PluginRig

NUMBERS = itertools.count(1)
PLATFORMS = (telegram, slack, discord)
each = pytest.mark.parametrize("platform", PLATFORMS, ids=["telegram", "slack", "discord"])
USED, NOT_YOURS = "That button has been used.", "That button is for someone else's conversation."
MOVED_ON = "That button was for an earlier session of this chat."


@pytest.fixture(scope="module")
def gateway():
    with PluginRig(services=[telegram.TelegramServer(), slack.SlackServer(), discord.DiscordServer()]) as rig:
        yield rig


@pytest.fixture
def r(gateway):
    yield gateway
    gateway.configure()
    assert_sound(gateway)


def own(platform):
    """A conversation that is Alice's alone."""
    return {telegram: telegram.group, slack: slack.dm_thread, discord: discord.dm}[platform](next(NUMBERS))


def shared(platform):
    number = next(NUMBERS)
    return (
        (telegram.topic(7, number), "") if platform is telegram else (platform.thread(number), f"{platform.MENTION} ")
    )


def tap(r, chat, message, button_id, until):
    """Gives the message that answers the tap."""
    before = list(r.messages(chat))
    r.services[chat.platform].tap(chat, message, button_id)
    (answer,) = r.wait_for(lambda: [m for m in r.messages(chat) if until in m.text and m not in before], what=until)
    r.settle()
    return answer


def refusal(r, chat, message, button_id):
    """Gives what the tapper alone is told."""
    service = r.services[chat.platform]
    before = len(service.told)
    service.tap(chat, message, button_id)
    ((user, text),) = r.wait_for(lambda: service.told[before:], what="an answer to the tap")
    r.settle()
    assert user == chat.user
    return text


def gauges(r, chat):
    return [message for message in r.messages(chat) if "Context: " in message.text]


@each
def test_hand_off_and_undo_each_work_once(r, platform):
    chat = own(platform)
    codeword, offer = warn(r, chat)
    buttons, turns = dict(offer.buttons), len(r.turns())
    assert list(buttons) == ["Hand off", "Always", "Mute"]
    r.services[chat.platform].tap(chat, offer, buttons["Hand off"])  # a double tap
    receipt = tap(r, chat, offer, buttons["Hand off"], "Handed off")
    assert offer.deleted and list(receipt.buttons) == ["Undo"] and len(r.turns()) == turns
    assert refusal(r, chat, offer, buttons["Hand off"]) == USED
    assert refusal(r, chat, offer, buttons["Mute"]) == MOVED_ON
    assert is_continuation(r, chat, codeword)

    undo, text = receipt.buttons["Undo"], receipt.text
    tap(r, chat, receipt, undo, "Back on")
    assert not receipt.buttons and receipt.text == text
    assert refusal(r, chat, receipt, undo) == USED
    assert not is_continuation(r, chat, codeword)


def test_nothing_moves_on_a_guess_and_no_message_is_lost(r):
    chat, asks = own(telegram), "Is that a task for a fresh session?"
    note = "Handoff: Nurse Kim to Dr. Lee\nBed 4 is stable."
    r.say(chat, note, "filed", until="filed")  # there is no session to leave yet
    session = r.session_of(chat)

    before = len(r.turns())
    (question,) = r.say(chat, note, [], until=asks)
    assert list(question.buttons) == ["Hand off", "Stay here"] and len(r.turns()) == before
    tap(r, chat, question, question.buttons["Stay here"], "Called off")
    r.say(chat, "handoff: cancel", [], until=asks)
    r.say(chat, "handoff stay", [], until="Called off")
    r.say(chat, "handoff: no, keep going here", [], until=asks)
    r.say(chat, "and the roses", "pruned", until="pruned")
    r.say(chat, "handoff?", [], until="Would carry")
    said = [note, "handoff: cancel", "handoff: no, keep going here", "and the roses"]
    assert [text in turn.last_user for text, turn in zip(said, r.turns()[before:], strict=True)] == [True] * 4
    assert r.session_of(chat) == session

    for text in ("I am vegan", "the van is green", "we leave at six"):
        r.say(chat, f"handoff remember {text}", [], until="Remembered")
    r.say(chat, "handoff forget 2 9", [], until="there is no decision 9")
    assert r.tell(chat, "handoff forget 2 3", [], until="Forgot")[0].count("Forgot") == 2
    r.say(chat, "handoff auto 5", [], until="from 10 to 100")
    r.say(chat, "handoff auto 80", [], until="at 80%")
    r.say(chat, "handoff status", [], until="Automatic handoff: at 80%")

    before = len(r.turns())
    (question,) = r.say(chat, "handoff: schreib die Tests", [], until=asks)
    tap(r, chat, question, question.buttons["Hand off"], "Handed off")
    r.say(chat, "handoff: deploy", "deployed", until="deployed")
    r.say(chat, "/carry gieß die Blumen", "watered", until="watered")
    tasks = ["schreib die Tests", "deploy", "gieß die Blumen"]
    assert [turn.last_user.partition("\n")[0].removeprefix("[Alice] ") for turn in r.turns()[before:]] == tasks
    assert sum("Handed off" in text for text in r.texts(chat)) == 3 and "I am vegan" in r.last_turn().text
    assert r.state("select * from held_messages") == []


@each
def test_in_a_shared_thread_a_member_may_tap_and_a_stranger_may_not(r, platform):
    chat, mention = shared(platform)
    _, offer = warn(r, chat, mention)
    for button_id in offer.buttons.values():
        assert refusal(r, chat.by(STRANGER), offer, button_id) == NOT_YOURS
    assert len(offer.buttons) == 3
    tap(r, chat.by(BOB), offer, offer.buttons["Mute"], "🔕")
    assert r.notices(chat, 136_000, f"{mention}go on", expected=False) == []


@each
def test_always_hands_off_now_and_again_before_the_next_compaction(r, platform):
    chat = own(platform)
    codeword, offer = warn(r, chat)
    tap(r, chat, offer, offer.buttons["Always"], "Handed off")
    assert any("Automatic handoff is on" in text for text in r.texts(chat)) and is_continuation(r, chat, codeword)
    session = r.session_of(chat)
    for used in (60_000, 90_000):
        r.say(chat, "go on", prompt_tokens=used)
    assert r.session_of(chat) == session
    r.say(chat, "go on", prompt_tokens=120_000, until="Handed off automatically")


def test_auto_on_hands_off_at_once_if_the_next_turn_would_compact(r):
    chat = own(telegram)
    begin(r, chat)
    for used in (90_000, 105_000, 120_000, 135_000):
        r.say(chat, "go on", prompt_tokens=used)
    r.tell(chat, "handoff auto on", until="Handed off automatically")


def test_a_member_cannot_tap_for_anothers_conversation(r):
    chat = own(telegram)
    begin(r, chat.by(BOB))
    _, offer = warn(r, chat)
    sessions = r.session_of(chat), r.session_of(chat.by(BOB))
    assert refusal(r, chat.by(BOB), offer, offer.buttons["Hand off"]) == NOT_YOURS
    assert refusal(r, chat, offer, offer.buttons["Hand off"][:-4] + "none") == MOVED_ON
    assert (r.session_of(chat), r.session_of(chat.by(BOB))) == sessions


@each
def test_each_notice_replaces_the_one_before(r, platform):
    chat = own(platform)
    service = r.services[chat.platform]
    begin(r, chat)
    for percent in (50, 55, 65, 70, 75, 80, 90):
        if percent == 75:  # Slack's edit, and the others' deletion
            service.fail("75%" if platform is slack else DELETING, status=429)
            service.fail(ADDING_BUTTONS, status=429)
        r.say(chat, "go on", prompt_tokens=1500 * percent)
        (gauge,) = gauges(r, chat)
        assert f"Context: {percent}%" in lines(gauge)[0] and (OFFER in gauge.text) == bool(gauge.buttons) == (
            percent > 60
        )
    sent = [m for m in service.sent if m.chat_id == chat.id and "Context: " in m.text]
    if platform is slack:  # a new message for each emoji and for the first offer
        assert [len(message.edits) for message in sent] == [1, 0, 2, 0]
    else:
        assert len(sent) == 7 and not any(message.edits for message in sent)
    if platform is discord:
        assert all(message.params["flags"] & discord.SUPPRESS_NOTIFICATIONS for message in sent)


def test_buttons_survive_a_restart_and_a_reconnect(r):
    offers = {chat: warn(r, chat)[1] for chat in map(own, PLATFORMS)}
    r.restart()
    r.settle()
    receipts = {chat: tap(r, chat, offer, offer.buttons["Hand off"], "Handed off") for chat, offer in offers.items()}
    for chat, receipt in receipts.items():
        service = r.services[chat.platform]
        r.send(chat, "probe: reconnect")
        r.wait_for((r.home / f"reconnected-{chat.platform}").exists, 90, f"{service.platform} to reconnect")
        r.settle(1)
        tap(r, chat, receipt, receipt.buttons["Undo"], "Back on")


def test_hermes_other_access_rules_and_a_telegram_that_always_rings():
    extra = {"group_allow_admin_from": ["1001"], "allow_from": ["1001", "1002"]}
    extra["group_allow_from"] = extra["allow_from"]  # what newer hosts ask in a group
    options = {
        "config": {"platforms": {"telegram": {"extra": extra}}},
        "env": {
            "HERMES_TELEGRAM_NOTIFICATIONS": "all",
            "TELEGRAM_ALLOWED_USERS": "*",
            "DISCORD_ALLOWED_ROLES": str(discord.ROLE),
        },
    }
    with PluginRig(services=[telegram.TelegramServer(), discord.DiscordServer()], **options) as r:
        chat, _ = shared(telegram)
        _, offer = warn(r, chat)
        r.say(chat, "go on", prompt_tokens=113_000)
        assert gauges(r, chat) == [offer] and "75%" in offer.text and "disable_notification" not in offer.params
        assert "Only people who may run /new" in refusal(r, chat.by(BOB), offer, offer.buttons["Hand off"])
        assert refusal(r, chat.by(STRANGER), offer, offer.buttons["Hand off"]) == NOT_YOURS
        tap(r, chat, offer, offer.buttons["Hand off"], "Handed off")

        chat, mention = shared(discord)
        _, offer = warn(r, chat, mention)
        tap(r, chat.by(STRANGER), offer, offer.buttons["Hand off"], "Handed off")
        assert_sound(r)


def test_each_profiles_bot_hears_its_own_taps_in_a_topic_of_a_dm():
    config = {"gateway": {"multiplex_profiles": True}, "multiplex_profiles": True}
    with PluginRig(services=[telegram.TelegramServer()], config=config, start=False) as r:
        work = r.add_profile("work", telegram.TelegramServer(platform="work"))
        shutil.copytree(r.home / "plugins", work / "plugins", ignore=shutil.ignore_patterns(PROBE.name))
        r.start()
        r.say(telegram.dm(), "/topic")
        chats, offers = {r.home: telegram.dm(thread=77), work: telegram.dm(BOB).on("work")}, {}
        for chat in chats.values():
            begin(r, chat)
            offers[chat] = r.say(chat, "go on", prompt_tokens=106_000, until="Context")[-1]
        r.restart()
        r.settle()
        for home, chat in chats.items():
            offer = offers[chat]
            assert refusal(r, chat.by(STRANGER), offer, offer.buttons["Hand off"]) == NOT_YOURS
            tap(r, chat, offer, offer.buttons["Hand off"], "Handed off")
            assert offer.deleted and len(list((home / "handoffs").glob("*/handoff.json"))) == 1
            assert "<handoff_record>" in r.prompt(chat)
