import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_context_notifier.commands.command import Command
from hermes_context_notifier.commands.grammar import parse

VERBS = ["undo", "status", "decisions", "export", "mute", "quiet", "unmute", "help", "auto on", "auto off"]


@pytest.mark.parametrize(
    "text",
    ["handoff", "Handoff.", ' "HANDOFF!" ', "*handoff*", "handoff:", "handoff 🙏", "「handoff」。",
     "/carry", "/handoff@bot",
     "!handoff", "> 📏 Context: 50%\n> more\n\nhandoff", "handoff\nhandoff",
     "\u200fhandoff"],
)  # fmt: skip
def test_the_word_alone(text):
    assert parse(text) == Command("handoff")


@pytest.mark.parametrize(
    "text",
    ["handoff notes look wrong", "the handoff", "handoffs", "handoff status report", "carry", "carry: on", "> handoff",
     "handoff\nand then more", "/carrying", "/handoff/notes.md", "handoff.md", "handoff forget it", "handoff 2",
     "@bot", "", "handoff remember that", "handoff-status"],
)  # fmt: skip
def test_anything_more_is_for_the_model(text):
    assert parse(text) is None


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("handoff: Fix *it*, @bob.\nThen test!", Command("handoff", "Fix *it*, @bob.\nThen test!")),
        ("handoff：続けて", Command("handoff", "続けて")),
        ("/carry : status", Command("handoff", "status")),
        ("Handoff remember: No  meat.", Command("remember", "No  meat.")),
        ("handoff forget D12.", Command("forget", "12")),
        ("@bot, handoff status", Command("status", mentions=("bot",))),
        ("<@U12> handoff", Command("handoff", mentions=("U12",))),
        ("handoff @bot!", Command("handoff", mentions=("bot",))),
        ("/carry sideways", Command("unknown")),
    ],
)
def test_arguments(text, command):
    assert parse(text) == command


def test_further_words_work_beside_the_usual_one():
    words = ["引き継ぎ", "new page", "c++"]
    assert {parse(text, words) for text in ("引き継ぎ。", "New  Page", "c++", "handoff")} == {Command("handoff")}
    assert parse("引き継ぎをお願い", words) is None


@given(
    st.sampled_from(VERBS), st.text(" \t.!?\"'()*…¿", max_size=4), st.text(" \n.!?\"')*…。", max_size=4), st.booleans()
)
def test_case_and_surrounding_punctuation_never_matter(verb, before, after, shout):
    text = f"{before}handoff {verb}{after}"
    assert parse(text.upper() if shout else text) == Command(verb)


@given(st.text().filter(lambda text: any(map(str.isalnum, text)) and "handoff" not in text))
def test_a_task_is_kept_as_typed_and_words_before_the_trigger_disarm_it(text):
    assert parse(f"handoff: {text}") == Command("handoff", text.strip())
    assert parse(f"see {text} handoff") is None
