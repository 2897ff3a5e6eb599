"""Status, the preview, natural replies, names in shared chats and languages, as a chat sees them."""

import re
import shlex

import pytest
from platform_steps import BRIEFLY, assert_sound, command, usage_in, visible

from rig import BOB, Reply, discord, slack, topic
from support import SOME_CALL, PluginRig, fingerprint, on_newer_host, words

TODO = SOME_CALL[0][0], {"todos": [{"id": "1", "content": "paint the fence", "status": "pending"}]}
CANNOT = "you cannot hand off yourself"


def said(r, chat, text, until):
    return visible(command(r, chat, text, until).text)


def test_status_divides_the_reading_and_a_quoted_one_tells_the_model_nothing(r):
    chat = r.new_dm()
    r.tell(chat, "hello", prompt_tokens=20_000)
    (r.root / "work" / "long.txt").write_text(words(9000))
    reading = Reply("", tool_calls=[("read_file", {"path": str(r.root / "work" / "long.txt"), "limit": 2000})])
    r.tell(chat, words(2000), [reading, Reply("read", prompt_tokens=40_000)], until="read")
    assert "line 700 of" in r.last_turn().messages[-1]["content"], r.last_turn().messages[-1]
    status = command(r, chat, "handoff status", "Verdict")
    parts = r"In it, roughly: system prompt (\d+)K, tools (\d+)K, conversation (\d+)K, tool output (\d+)K\."
    assert re.search(parts, status.text), status.text
    system, tools, conversation, output = map(int, re.search(parts, status.text).groups())
    assert abs(system - len(r.last_turn().messages[0]["content"]) / 4000) < 2
    assert 38 <= system + tools + conversation + output <= 42 and output > 3 * conversation
    prompt = r.prompt(chat, "what is this?", reply_to=status)
    assert usage_in(prompt) == [] and "In it, roughly" not in prompt and "--resume" not in prompt

    group = r.new_group()
    r.tell(group, "hello")
    assert "terminal" not in said(r, group, "handoff status", "Verdict")


def test_the_commands_in_the_status_lead_to_a_terminal_and_back(r):
    chat = r.new_dm()
    r.tell(chat, "The codeword is juniper.")
    session, status = r.session_of(chat), said(r, chat, "handoff status", "Verdict")
    there, back = re.findall("`(.+?)`", status)
    program, *arguments = shlex.split(there)
    r.model.script(Reply("at the desk"), when="Which codeword")
    assert program == "hermes" and r.cli(*arguments, "chat", "-Q", "-q", "Which codeword?").returncode == 0
    assert "juniper" in r.turns("Which codeword")[0].text
    if not on_newer_host():  # where only an interactive run ends its session
        r.run(r.command()[0], "-c", f"import hermes_state as s; s.SessionDB().end_session({session!r}, 'cli_close')")
    r.say(chat, back, [])
    prompt = r.prompt(chat)
    assert r.session_of(chat) == session and "juniper" in prompt and "at the desk" in prompt


def test_a_chat_whose_session_a_terminal_closed_keeps_its_decisions(r):
    chat = r.new_dm()
    r.tell(chat, "hello")
    r.tell(chat, "handoff remember: the van is green")
    closing = f"import hermes_state as s; s.SessionDB().end_session({r.session_of(chat)!r}, 'cli_close')"
    assert r.run(r.command()[0], "-c", closing).returncode == 0
    assert "the van is green" in r.prompt(chat)
    assert "the van is green" in said(r, chat, "handoff decisions", "decision")


def test_the_preview_foretells_the_receipt_and_changes_nothing(r):
    chat = r.new_dm()
    r.tell(chat, "plan it", [Reply("", tool_calls=[TODO]), Reply("planned", prompt_tokens=20_000)], until="planned")
    r.tell(chat, "handoff remember: the van is green")

    def everything():
        sessions = r.db("select id, end_reason, message_count from sessions")
        tables = [r.state(f"select * from {table}") for table in ("decisions", "usage_readings", "notice_state")]
        return r.session_of(chat), sessions, tables, fingerprint(r.home / "handoffs")

    before = everything()
    preview = command(r, chat, "handoff preview", "Would carry")
    assert everything() == before and "Would go along: 1 open to-do." in preview.text
    receipt = r.hand_off(chat)
    foretold = preview.text.replace("🔍 A handoff would start", "🔁 Handed off").replace("Would carry", "Carried")
    assert foretold.split("\n")[:3] == receipt.split("\n")[:3]
    prompt = r.prompt(chat, "what was this?", reply_to=preview)
    assert "Would carry" in prompt and usage_in(prompt) == []


def test_natural_replies_hand_off_and_a_request_in_a_sentence_tells_the_model(r):
    chat = r.new_dm()
    assert CANNOT not in r.prompt(chat, "yes")
    for text in ("no handoff", "could you hand off for me?"):
        r.prompt(chat, text)
    assert r.last_turn().last_user.count(CANNOT) == 1
    for text in ("yes handoff", "handoff please", "handoff now", "hand off", "ｈａｎｄｏｆｆ"):
        parent = r.session_of(chat)
        command(r, chat, text, "Handed off")
        assert r.session_of(chat) != parent and CANNOT not in r.prompt(chat)


def who_did_what(r, chat, mention=""):
    """Alice decides; Bob mutes, cannot drop one of hers, hands off and goes back."""
    bob = chat.by(BOB)
    r.say(chat, f"{mention}hello", until="ok", **BRIEFLY)
    r.say(bob, f"{mention}hello too", until="ok", **BRIEFLY)
    for text in ("the van is green", "we leave at six"):
        assert re.search(r"\nAsked for by .?Alice.?\.$", said(r, chat, f"{mention}handoff remember: {text}", text))
    by_bob, hers = r"\nAsked for by .?Bob.?\.", r".? \(from .?Alice.?\)"
    assert re.search(by_bob, said(r, bob, f"{mention}handoff mute", "No more notices"))
    assert re.search(f"green{hers}", said(r, bob, f"{mention}handoff decisions", "2 decisions"))
    assert "Alice" in said(r, bob, f"{mention}handoff forget 1", "only its author")
    assert re.search(r"green.*\nAsked for by .?Alice", said(r, chat, f"{mention}handoff forget 1", "Forgot"))
    for _ in range(2):  # a continuation is shared too
        receipt = said(r, bob, f"{mention}handoff", "Handed off")
        assert re.match(r"🔁 Handed off: .*\nSize: .*\nCarried: \d messages", receipt)
        assert re.search(f"six{hers}", receipt) and re.search(by_bob, receipt)
        r.say(chat, f"{mention}more", until="ok", **BRIEFLY)
    assert re.search(by_bob, said(r, bob, f"{mention}handoff undo", "Back on"))


def test_a_shared_topic_is_told_who_acted_and_a_direct_message_is_not(r):
    who_did_what(r, topic(77, 77))
    chat = r.new_dm()
    r.tell(chat, "hello")
    for text in ("handoff remember: the van is green", "handoff decisions", "handoff quiet", "handoff"):
        assert not re.search(r"Asked for|\(from", "".join(r.tell(chat, text)))


def test_an_automatic_handoff_names_nobody(r):
    chat = topic(78, 78)
    r.tell(chat, "hello", prompt_tokens=20_000)
    assert "Asked for by" in said(r, chat, "handoff auto on", "Automatic")
    receipt = r.tell(chat, "go on", prompt_tokens=146_000, until="Handed off automatically")[-1]
    assert "Asked for" not in receipt and "your" not in receipt


def test_a_chat_in_russian_and_then_in_an_unknown_language(r):
    r.configure(language="ru")
    chat = r.new_dm()
    r.tell(chat, "привет", prompt_tokens=20_000)
    notice = r.say(chat, "дальше", prompt_tokens=106_000, until="Context:")[-1]
    assert notice.text.startswith("⚠️ Context: 70% (106K/150K), rig-model\nHermes сожмёт чат при 150K (окно 200K).")
    assert "«передача»" in notice.text
    assert not re.search("150K|передача", r.prompt(chat, "что это?", reply_to=notice, prompt_tokens=106_000))
    assert "{word} *всё*" in said(r, chat, "handoff remember: {word} *всё*", "Записано как решение 1")
    receipt = command(r, chat, "Да, передача, пожалуйста", "Handed off")
    assert "\nРазмер: 106K → около " in receipt.text and "3 ваших сообщения" in receipt.text
    assert "106K" not in r.prompt(chat, "а это?", reply_to=receipt)

    r.configure(language="klingon")
    for _ in range(2):
        said(r, chat, "handoff help", "this list")
    assert len([line for line in r.our_warnings() if "klingon" in line]) == 1


@pytest.fixture(scope="module")
def others():
    config = {"display": {"language": "de-AT", "tool_progress": "off"}}
    settings = {"platforms": {"slack": {"language": "ja"}}}
    with PluginRig(services=[slack.SlackServer(), discord.DiscordServer()], config=config, settings=settings) as rig:
        yield rig
        assert_sound(rig)


@pytest.mark.parametrize(
    ("chat", "offer", "word", "carried"),
    [
        (discord.dm(1), "Antworte mit „Übergabe“", "Übergabe bitte", "Übernommen: deine 2 Nachrichten"),
        (slack.dm_thread(1), "「引き継ぎ」または", "引き継ぎお願いします", "あなたのメッセージ2件"),
    ],
    ids=["discord", "slack"],
)
def test_each_platform_has_its_language(others, chat, offer, word, carried):
    others.say(chat, "hallo", prompt_tokens=20_000, until="ok")
    assert offer in others.say(chat, "mehr", prompt_tokens=106_000, until="Context:")[-1].text
    assert carried in said(others, chat, word, "🔁 Handed off: ")
    assert not re.search("106K|150K", others.prompt(chat))


@pytest.mark.parametrize("platform", [slack, discord], ids=["slack", "discord"])
def test_a_shared_thread_is_told_who_acted(others, platform):
    others.configure(language="en", platforms={})
    try:
        who_did_what(others, platform.thread(7), f"{platform.MENTION} ")
    finally:
        others.configure()
        others.say(discord.dm(9), "handoff help", [])  # which reads the settings again


def test_our_commands_are_left_out_of_discords_backfill(others):
    chat, mention = discord.thread(8), f"{discord.MENTION} "
    others.say(chat, f"{mention}hello", until="ok", **BRIEFLY)
    others.say(chat, f"{mention}handoff quiet", [], until="🔉", **BRIEFLY)
    others.say(chat, f"{mention}yes handoff help", [], until="‹n›", **BRIEFLY)
    others.prompt(chat, f"{mention}And now?", **BRIEFLY)
    assert others.last_turn().last_user == "[Alice] And now?"
