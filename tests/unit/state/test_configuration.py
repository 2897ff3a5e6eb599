import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_context_notifier import NAME
from hermes_context_notifier.state.settings import KEYS, PREFIX, Configuration, Settings


def configured(settings=None, **variables):
    config = {"plugins": {"entries": {NAME: {"settings": settings}}}}
    return Configuration(config, {PREFIX + name: value for name, value in variables.items()})


def test_the_first_source_wins():
    settings, variables = {"start": 10, "platforms": {"slack": {"start": 20}}}, {"START": "30", "SLACK_START": "40%"}
    assert configured(settings, **variables).explain("slack")["start"] == (40, PREFIX + "SLACK_START")
    assert configured(settings, **variables).settings("discord").start == 30
    assert configured(settings, START="30").settings("slack").start == 30
    assert configured(settings).explain("slack")["start"] == (20, "settings.platforms.slack.start")
    assert configured(settings).settings("discord").start == 10
    assert configured().explain("slack")["start"] == (50, "default")


def test_a_platform_outside_the_allowlist_must_be_named():
    assert configured().settings("signal").notices and not configured({"notices": False}).settings("signal").notices
    assert not configured({"notices": True}, NOTICES="1").settings("google_chat").notices
    assert configured(GOOGLE_CHAT_NOTICES="yes").settings("google_chat").notices
    assert configured({"platforms": {"IRC": {"notices": True}}}).settings("irc").notices


def test_values_as_people_write_them():
    found = configured(
        {"extract": False, "basis": " Window", "auto_at": 80}, WORDS="[weiter, 'next page']", AUTO_AT="off"
    )
    settings = found.settings("slack")
    assert (settings.extract, settings.basis, settings.auto_at) == ("off", "window", None)
    assert settings.words == ("weiter", "next page") and found.problems == []


@pytest.mark.parametrize("comma", ",，、،")
def test_words_are_parted_by_any_keyboards_comma(comma):
    assert configured(WORDS=f"交接{comma}ادامه").settings("slack").words == ("交接", "ادامه")


def test_a_terminal_is_on_until_a_setting_names_it():
    assert configured({"notices": False}).explain("cli")["notices"] == (True, "default")
    assert not configured(CLI_NOTICES="false").settings("cli").notices


@pytest.mark.parametrize(
    ("settings", "variables", "named"),
    [
        ({"start": 0}, {}, "settings.start"),
        ({"start": True}, {}, "settings.start"),
        ({"start": None}, {}, "settings.start cannot be empty:"),
        ({"strat": 5}, {}, "settings.strat"),
        ({"words": ["!"]}, {}, "settings.words"),
        ({"platforms": {"slack": {"read": "all"}}}, {}, "settings.platforms.slack.read"),
        ({"platforms": ["slack"]}, {}, "settings.platforms"),
        ({}, {"SLACK_STRAT": "5"}, PREFIX + "SLACK_STRAT"),
    ],
)
def test_a_bad_setting_is_named_and_the_rest_apply(settings, variables, named):
    found = configured({**settings, "step": 10}, **variables)
    assert len(found.problems) == 1 and found.problems[0].startswith(named + " ")
    assert found.settings("slack") == Settings(notices=True, step=10)


ANY = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*KEYS, "platforms", "slack", 1]), inner, max_size=4)
    ),
)


@given(ANY, st.dictionaries(st.sampled_from([key.upper() for key in KEYS]), st.text(), max_size=3))
def test_whatever_is_written_the_result_is_valid(settings, variables):
    result = configured(settings, **variables).settings("slack")
    assert Settings.model_validate(result.model_dump()) == result
