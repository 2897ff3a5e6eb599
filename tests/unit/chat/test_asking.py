import json

import pytest

from hermes_context_notifier.chat.turn import Turn, Turns


def hint_for(home, text, platform="telegram"):
    return Turns().begin(Turn(home, "key", platform, "s", platform != "cli", user=text), False)


@pytest.mark.parametrize(
    "text",
    ["can you hand off now?", "do the handoff", "handoff and then fix the tests", "Could you hand this chat off",
     "[Bob] let's do a hand-off to a new session", "let's continue in a fresh session", "ｈａｎｄｏｆｆ when done",
     "handoff sounds good", "handoff mute for today"],
)  # fmt: skip
def test_a_request_tells_the_model_in_one_line_what_the_user_should_write(home, text):
    line = hint_for(home, text)
    assert "you cannot hand off yourself" in line and 'write "handoff"' in line and "\n" not in line
    assert "skill" in hint_for(home, text, "cli") and hint_for(home, text, "irc") == ""


@pytest.mark.parametrize(
    "text",
    ["yes", "hands off the database",
     '[Replying to: "Just carry on; "handoff undo" goes back. Or handoff."]\n\nthanks', "Mach bitte die Übergabe"],
)  # fmt: skip
def test_other_messages_get_nothing(home, text):
    assert hint_for(home, text) == ""


def test_a_request_in_the_configured_language_counts(home):
    (home.path / "config.yaml").write_text(json.dumps({"display": {"language": "de"}}))
    home.refresh()
    assert hint_for(home, "Mach bitte die Übergabe") and hint_for(home, "kannst du handoff machen?")
    assert hint_for(home, "Wie spät ist es?") == ""
