"""The brief, the search, what `/new` leaves, whose a decision is, and "handoff to …", through the real adapters."""

import itertools
import re
import time

import pytest
from platform_steps import BRIEFLY, assert_sound, awkward_sentences, begin, command, lines, visible

from extractor import findings, is_extraction, pointer, take_minutes
from rig import ALICE, BOB, Reply, discord, slack, telegram
from rig.chat import NAMES
from support import PluginRig, on_newer_host

NUMBERS = itertools.count(1)
ADMIN, USERS = 2000, range(2001, 2020)
DIRECT = iter(USERS)
each = pytest.mark.parametrize("platform", (telegram, slack, discord), ids=["telegram", "slack", "discord"])
LEFT = '📌 Left behind: 2 decisions. To bring along what was decided, write "handoff keep".'


@pytest.fixture(scope="module")
def gateway():
    access = {"group_allow_admin_from": [str(ADMIN)], "group_user_allowed_commands": ["new"]}
    if on_newer_host():  # its own commands fill the menu's 60 places
        access["command_menu"] = {"priority": ["carry"]}
    servers = [telegram.TelegramServer(), slack.SlackServer(), discord.DiscordServer()]
    config = {"platforms": {"telegram": {"extra": access}}}
    with PluginRig(services=servers, config=config, allowed=(ALICE, BOB, ADMIN, *USERS)) as rig:
        yield rig


@pytest.fixture
def r(gateway):
    yield gateway
    gateway.configure()
    gateway.model.responder = take_minutes
    assert_sound(gateway)


def direct(platform):
    if platform is telegram:
        return telegram.dm(next(DIRECT))
    return (slack.dm_thread if platform is slack else discord.dm)(next(NUMBERS))


def shared(platform):
    number = next(NUMBERS)
    return (
        (telegram.topic(7, number), "") if platform is telegram else (platform.thread(number), f"{platform.MENTION} ")
    )


def holding(r, word):
    """The plugin's files, but for its database and the continuity files, that have `word` in them."""
    paths = [*r.data.rglob("*"), *(r.home / "handoffs").rglob("*")]
    ours = [path for path in paths if path.is_file() and not path.name.startswith(("state.", "DIALOGUE"))]
    return [path for path in ours if word.encode() in path.read_bytes()]


@each
def test_a_brief_is_one_masked_file_that_is_not_kept(r, platform):
    chat, secret = direct(platform), "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    codeword = begin(r, chat)
    r.say(chat, f"The token is {secret}", until="ok", **BRIEFLY)
    session, before = r.session_of(chat), len(r.messages(chat))
    r.send(chat, "handoff to claude code" if platform is telegram else "handoff brief")
    (sent,) = r.wait_for(lambda: r.messages(chat)[before:], what="the file")
    r.settle()
    name, text = sent.document[0], sent.document[1].decode()
    assert name == "brief.md" and text.startswith("# ") and f"> Decided: the codeword is {codeword}" in text
    assert [word for word in (secret, "recall_history", "handoff_record") if word in text] == []
    assert holding(r, codeword) == [] and r.session_of(chat) == session
    if platform is telegram:
        assert r.carry("brief", session).stdout == text
        group, _ = shared(telegram)
        begin(r, group)
        assert "exports are off in groups" in command(r, group, "handoff brief", "Not done").text


@each
def test_a_search_shows_this_chain_harmlessly(r, platform):
    other, (chat, mention) = direct(platform), shared(platform)
    r.say(other, "The walrus is a secret of another chat", until="ok", **BRIEFLY)
    r.say(chat, f"{mention}Tell me", "The walrus lives in bay nine.", until="walrus", **BRIEFLY)
    for sentence in awkward_sentences(r)[::3]:
        r.say(chat, f"{mention}walrus {sentence}", until="ok", **BRIEFLY)
    r.hand_off(chat, f"{mention}handoff")
    before = len(r.messages(chat))
    answer = command(r, chat, f"{mention}handoff search walrus", "bay nine")
    assert len(lines(answer)) == 3 and all(re.match(r"• \d{4}-\d\d-\d\d \d\d:\d\d ", line) for line in lines(answer))
    assert "another chat" not in answer.text and "plan.pdf" in visible(answer.text)
    assert [message.document for message in r.messages(chat)[before:]] == [None]
    assert "@everyone" not in answer.raw if platform is telegram else not platform.pings(answer)


def test_a_search_shows_tool_output_only_in_a_direct_message(r):
    (path := r.root / "work" / "pay.txt").write_text("The narwhal earns 9000")
    for chat, shown in ((direct(telegram), "earns 9000"), (telegram.group(next(NUMBERS)), "Nothing in this")):
        replies = [Reply("", tool_calls=[("read_file", {"path": str(path)})]), Reply("I have read it")]
        r.say(chat, "Read the file", replies, until="I have read it", **BRIEFLY)
        command(r, chat, "handoff search narwhal", shown)


@each
def test_new_stays_clean_and_says_once_what_it_left(r, platform):
    # 0.19 hears none of its own commands in a thread of a direct message on Slack.
    (chat, mention), new = (shared(slack), "!new") if platform is slack else ((direct(platform), ""), "/new")
    begin(r, chat, mention)
    for rule in ("Water the ferns at dusk.", "Never prune the quince."):
        command(r, chat, f"handoff remember: {rule}", "Remembered")
    *earlier, line = r.say(chat, new, until="Left behind")
    assert earlier and line.text == LEFT
    if platform is telegram:
        assert not any("Left behind" in text for text in r.tell(chat, new))
        assert "quince" not in r.prompt(chat)
        command(r, chat, "handoff keep", "Brought along: 2 decisions.")
    else:
        r.services[chat.platform].tap(chat, line, r.wait_for(lambda: line.buttons)["Bring along"])
        r.wait_for(lambda: "Brought along: 2 decisions." in "".join(r.texts(chat)))
    assert r.prompt(chat).count(f"Never prune the quince. (by {NAMES.get(chat.user, 'User')})") == 1
    command(r, chat, "handoff keep", "no decisions are waiting")
    assert sum("Left behind" in text for text in r.texts(chat)) == 1
    command(r, chat, "handoff mute", "No more notices")
    assert not any("Left behind" in text for text in r.tell(chat, new))
    command(r, chat, "handoff keep", "Brought along: 2 decisions.")


@each
def test_a_member_cannot_drop_anothers_decision(r, platform):
    chat, mention = shared(platform)
    begin(r, chat, mention)
    command(r, chat, f"{mention}handoff remember: Deploy on Mondays.", "Remembered")
    command(r, chat.by(BOB), f"{mention}handoff remember: Lunch is at noon.", "Remembered")
    assert "Alice" in visible(command(r, chat.by(BOB), f"{mention}handoff forget 1 2", "only its author").text)
    command(r, chat.by(BOB), f"{mention}handoff forget 2", "Forgot decision 2")
    command(r, chat, f"{mention}handoff forget 1", "Forgot decision 1")


def test_a_copied_name_neither_replaces_nor_drops_a_decision_and_an_admin_can(r, monkeypatch):
    chat, _ = shared(telegram)
    twin = chat.by(next(DIRECT))
    monkeypatch.setitem(NAMES, twin.user, "Alice")
    r.configure(extract="every_turn")

    def decide(by, sentence, replaces=None):
        found = Reply(findings(pointer(None, sentence, replaces=replaces)))
        r.model.responder = lambda request: found if is_extraction(request) else None
        time.sleep(1)  # Telegram's times are whole seconds
        r.say(by, sentence, until="ok", **BRIEFLY)
        r.wait_for(lambda: r.state("select 1 from decisions where sentence = ?", sentence), what="extraction")

    decide(chat, "The launch banner must be green.")
    decide(twin, "The launch banner must be pink.", replaces=1)
    decide(chat.by(BOB), "The launch banner must be orange.", replaces=1)
    r.model.responder = take_minutes
    r.configure()
    command(r, twin, "handoff forget 1", "only its author")
    command(r, chat, "handoff forget 2", "only its author")
    command(r, chat.by(ADMIN), "handoff forget 2", "Forgot decision 2")
    r.tell(chat, "/new", until="Left behind")
    command(r, chat.by(BOB), "handoff keep", "Brought along: 2 decisions.")
    prompt = r.prompt(chat)
    assert "must be green. (by Alice) [D2 by Bob may differ" in prompt
    assert "must be orange. (by Bob; it conflicts with a decision by Alice" in prompt
    command(r, chat.by(BOB), "handoff forget 1", "only its author")
    command(r, chat, "handoff forget 1", "Forgot decision 1")


def test_handoff_to_a_place_is_answered_and_a_note_reaches_the_model(r):
    chat, note = direct(telegram), "Handoff to Dr. Lee at 7: patient stable"
    begin(r, chat)
    session = r.session_of(chat)
    assert lines(command(r, chat, "handoff to cursor?", "For that"))[1].startswith("• handoff brief")
    assert "• handoff brief" in command(r, chat, "handoff to my laptop", "For that").text
    r.say(chat, "handoff to slack", until="handoff take ")
    thread = slack.dm_thread(next(NUMBERS))
    begin(r, thread)
    r.say(thread, "handoff to a new thread", until="Opened a side thread")
    assert note in r.prompt(chat, note) and r.session_of(chat) == session
    leading = [line.split(" — ")[0] for line in lines(command(r, chat, "handoff help", "this list"))[:5]]
    assert leading == ["• handoff", "• handoff undo", "• handoff status", "• handoff mute, quiet, unmute", ""]


def test_the_menus_list_carry(r):
    menus = r.wait_for(lambda: [call for call in r.telegram.calls if call.method == "setMyCommands"])
    assert all("carry" in str(call.params["commands"]) for call in menus)
    r.wait_for(lambda: "carry" in r.services["discord"].commands, what="Discord's commands")
    chat = slack.dm(next(NUMBERS))
    assert "handoff undo" in r.say(chat, "/hermes carry help", until="this list")[-1].text
