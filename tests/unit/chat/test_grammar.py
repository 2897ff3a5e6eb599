import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_context_notifier.chat.commands import Command
from hermes_context_notifier.chat.grammar import parse, without_commands

VERBS = ["undo", "status", "decisions", "export", "mute", "quiet", "unmute", "help", "auto on", "auto off"]


@pytest.mark.parametrize(
    "text",
    ["handoff", "Handoff.", ' "HANDOFF!" ', "*handoff*", "handoff:", "handoff 🙏", "「handoff」。",
     "/carry", "/handoff@bot",
     "!handoff", "> 📏 Context: 50%\n> more\n\nhandoff", "handoff\nhandoff",
     "\u200fhandoff", "handoff :D", "handoff ;-P"],
)  # fmt: skip
def test_the_word_alone(text):
    assert parse(text) == Command("handoff")


@pytest.mark.parametrize(
    "text",
    ["handoff notes look wrong", "the handoff", "handoffs", "handoff status report", "carry", "carry: on", "> handoff",
     "handoff\nand then more", "/carrying", "/handoff/notes.md", "handoff.md", "handoff forget it", "handoff 2",
     "@bot", "", "handoff remember that", "handoff-status", "handoff remember doesn't work",
     "handoff remember anything?", "handoff remembers a lot", "handoff forget 2 things", "handoff auto 80 is too low"],
)  # fmt: skip
def test_anything_more_is_for_the_model(text):
    assert parse(text) is None


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("handoff: Fix *it*, @bob.\nThen test!", Command("handoff", "Fix *it*, @bob.\nThen test!")),
        ("handoff：続けて", Command("handoff", "続けて", is_in_doubt=True)),
        ("/carry 続けて", Command("handoff", "続けて")),
        ("/carry schreib die Tests, @bob", Command("handoff", "schreib die Tests, @bob")),
        ("/carry deploy", Command("handoff", "deploy")),
        ("/carry: stop", Command("handoff", "stop")),
        ("/carry never mind", Command("unknown")),
        ("/carry forgt 2 and 3", Command("unknown")),
        ("/carry auto maybe some day", Command("unknown")),
        ("handoff remember I am vegan", Command("remember", "I am vegan")),
        ("/carry remember that we ship on Friday.", Command("remember", "that we ship on Friday.")),
        ("handoff forget 2 3 4", Command("forget", "2 3 4")),
        ("handoff forget: D2, #5 and 7-9 please", Command("forget", "2 5 7 8 9")),
        ("handoff auto 80", Command("auto", "80")),
        ("handoff auto on at 80%", Command("auto", "80")),
        ("handoff?", Command("preview")),
        ("¿Handoff now?!", Command("preview")),
        ("/carry ？", Command("preview")),
        ("> Why?\nhandoff", Command("handoff")),
        ("handoff undo?", Command("help")),
        ("handoff status?", Command("status")),
        ("/carry : status", Command("handoff", "status")),
        ("Handoff remember: No  meat.", Command("remember", "No  meat.")),
        ("handoff forget D12.", Command("forget", "12")),
        ("@bot, handoff status", Command("status", mentions=("bot",))),
        ("<@U12> handoff", Command("handoff", mentions=("U12",))),
        ("handoff @bot!", Command("handoff", mentions=("bot",))),
        ("/carry sideways", Command("unknown")),
        ("**Handoff:** fix *it*", Command("handoff", "fix *it*")),
        ("handoff:/etc/hosts is broken", Command("handoff", "/etc/hosts is broken")),
        ("handoff: undo the last commit", Command("handoff", "undo the last commit")),
        ("handoff: undo", Command("undo")),
    ],
)
def test_arguments(text, command):
    assert parse(text) == command


@pytest.mark.parametrize(
    "task",
    ["write the tests", "continue with the parser", "deploy", "Deploy.", "water the plants", "please fix it",
     "write the tests, but do not push", "clean up my inbox", "draft a reply\nKeep it short", "fix the session bug"],
)  # fmt: skip
def test_an_order_hands_off_at_once(task):
    assert parse(f"handoff: {task}") == Command("handoff", task)


@pytest.mark.parametrize(
    "text",
    [*(f"handoff: {text}" for text in (
        "cancel", "stop", "never mind", "no, keep going here", "wait a minute", "I changed my mind", "continue here",
        "continue in this session", "cancel the request", "undo the handoff", "what the hell", "deploy?", "/stop",
        "❌ deploy", "continue as is",
        "abbrechen", "lieber nicht", "laisse tomber", "отмена", "やめて", "取消", "hapana", "the patient in bed 4")),
     "Handoff: Nurse Kim to Dr. Lee", "Handoff: Nurse Kim to Dr. Lee\nBed 4 is stable.", "HANDOFF: Test results",
     "**Handoff:**\ncheck the drip at six", "Handoff: Review the chart\nBP 120/80", "Übergabe: Wohnung Müller, 3. OG"],
)  # fmt: skip
def test_what_may_be_a_refusal_or_a_note_is_in_doubt(text):
    assert parse(text, ["Übergabe"]).is_in_doubt


def test_further_words_work_beside_the_usual_one():
    words = ["引き継ぎ", "new page", "c++"]
    assert {parse(text, words) for text in ("引き継ぎ。", "New  Page", "c++", "handoff")} == {Command("handoff")}
    assert parse("引き継ぎをお願い", words) is None


@given(
    st.sampled_from(VERBS), st.text(" \t.!\"'()*…¡", max_size=4), st.text(" \n.!\"')*…。", max_size=4), st.booleans()
)
def test_case_and_surrounding_punctuation_never_matter(verb, before, after, shout):
    text = f"{before}handoff {verb}{after}"
    assert parse(text.upper() if shout else text) == Command(verb)


@given(st.text().filter(lambda text: any(map(str.isalnum, text)) and "handoff" not in text))
def test_a_task_is_kept_as_typed_and_words_before_the_trigger_disarm_it(text):
    assert parse(f"handoff: {text}").text == parse(f"/carry: {text}").text == text.strip()
    assert not parse(f"/carry: {text}").is_in_doubt
    assert parse(f"see {text} handoff") is None


@pytest.mark.parametrize(
    "text",
    ["yes handoff", "handoff please", "handoff now", "hand off", "Hand-off!", "ｈａｎｄｏｆｆ",
     "Yes, hand off now, please.", "ok\nhandoff", "OK — handoff. Please", "ｙｅｓ　ｈａｎｄｏｆｆ！", "yes /handoff",
     "handoff please :pray:", ":+1::skin-tone-2: handoff", "please handoff 🙏", "/carry now", "handoff plz",
     "handoff yes thanks"],
)  # fmt: skip
def test_a_natural_reply_is_the_word(text):
    assert parse(text) == Command("handoff")


@pytest.mark.parametrize(
    "text",
    ["yes", "ok please", "no handoff", "handoff no", "handoff not now", "please don't hand off", "yes, no handoff",
     "handoff later please", "ok so what is a handoff", "hands off", "hand off the keys", "handoff now works",
     "okhandoff", "handoffnow", "handoff.ok", "ok-handoff", "handoff nowhere", "yes carry", "handoff 👎", "❌ handoff",
     "~~handoff~~", "handoff :-1:", "ja handoff", "most handoff", "Übergabe", "ok /carry sideways",
     "handoff :( not yet", "handoff:thumbsdown:", "Handoff::new(x) panics", "handoff://open", "Handoff: not now",
     "handoff: No, thanks.", "handoff no thanks", "handoff :no_good:", "handoff ✘"],
)  # fmt: skip
def test_a_bare_yes_a_refusal_and_a_sentence_are_not(text):
    assert parse(text) is None


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("handoff status please", Command("status")),
        ("ok, hand off undo", Command("undo")),
        ("yes @bot handoff", Command("handoff", mentions=("bot",))),
        ("handoff @bot please", Command("handoff", mentions=("bot",))),
        ("handoff please @bot", Command("handoff", mentions=("bot",))),
        ("handoff: :tada: ship it", Command("handoff", ":tada: ship it")),
        ("ok handoff now: say ok please", Command("handoff", "say ok please")),
        ("ｈａｎｄｏｆｆ：ＡＢＣ　を直す！ it’s 👎", Command("handoff", "ＡＢＣ　を直す！ it’s 👎", is_in_doubt=True)),
        (" handoff: ｘ\n handoff: ｘ", Command("handoff", "ｘ", is_in_doubt=True)),
    ],
)
def test_courtesies_surround_any_command_and_never_change_its_text(text, command):
    assert parse(text) == command


def test_a_configured_word_may_itself_be_a_courtesy():
    assert parse("now", ["now"]) == Command("handoff")


DISCORD = "[Recent channel messages]\n"
SLACK = "[Thread context — prior messages in this thread (not yet in conversation history):]\n"
SLACK_END = "[End of thread context]\n\n"


@pytest.mark.parametrize(
    ("history", "kept"),
    [
        (f"{DISCORD}[Al] @Hermes handoff status\n[Bo] lunch?", f"{DISCORD}[Bo] lunch?"),
        (f"{DISCORD}[Bo] lunch?\n[Al] handoff: fix it\nand test", f"{DISCORD}[Bo] lunch?\n"),
        (f"{DISCORD}[Al] handoff: fix it\n[CI [bot]] build failed", f"{DISCORD}[CI [bot]] build failed"),
        (f"{DISCORD}[unverified] [Eve] weiter\n[Al] yes handoff", ""),
        (
            f"{SLACK}[thread parent] Al: hi\nBo: handoff mute\n{SLACK_END}",
            f"{SLACK}[thread parent] Al: hi\n{SLACK_END}",
        ),
        (f"{SLACK}Bo: handoff\n{SLACK_END}", ""),
        (f"{DISCORD}[Al] handoff\nis a word\n[Bo] the handoff notes", None),
        (f"{SLACK}Bo: write this\nhandoff\n[assistant] ok\n{SLACK_END}", None),
        (f"{DISCORD}[Al] Handoff: Nurse Kim to Dr. Lee", None),
        ("handoff", None),
        ("[Al] handoff\nBo: handoff", None),
    ],
)
def test_our_commands_leave_the_history_that_comes_with_a_message(history, kept):
    assert without_commands(history, ["weiter"]) == (history if kept is None else kept)


def test_words_that_lead_in_to_an_order_make_no_difference_to_it():
    orders = ("let's finish the README", "next, fix the login", "can you add a page?", "go on with step 3")
    others = ("let's not", "let's stay with the chat", "next time", "can you wait?", "go on with this chat")
    assert [parse(f"handoff: {text}").is_in_doubt for text in (*orders, *others)] == [False] * 4 + [True] * 5
