import dataclasses

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_context_notifier.base.messages import Catalogue, Phrase, size
from hermes_context_notifier.chat import policy
from hermes_context_notifier.chat.notices import Compaction
from hermes_context_notifier.chat.policy import Cycle
from hermes_context_notifier.chat.presenters import announcement, gauge_line
from hermes_context_notifier.host.database import Activity
from hermes_context_notifier.host.limits import Limits
from hermes_context_notifier.state.own_messages import without_gauges
from hermes_context_notifier.state.settings import Settings
from hermes_context_notifier.state.usage import HandoffGain, Reading

LIMITS = Limits(200_000, 100_000, True)


class Chat:
    def __init__(self, **settings):
        self.settings, self.cycle, self.now = Settings(**settings), Cycle(), 0

    def turn(self, percent, *, minutes=1, session="s", after=20_000, **activity):
        self.now += 60 * minutes
        reading = Reading(session, int(percent * 1000), LIMITS)
        self.cycle = Cycle.load(policy.observe(self.cycle, reading, self.settings).dump())
        notice = policy.notice_due(
            self.cycle, reading, self.settings, lambda: HandoffGain(after, Activity(**activity), False), self.now
        )
        self.cycle = notice.once_sent if notice else self.cycle
        return notice

    def buckets(self, *percents, **options):
        return [notice and notice.bucket for notice in (self.turn(percent, **options) for percent in percents)]

    def offers(self, *percents, **options):
        return [percent for percent in percents if (notice := self.turn(percent, **options)) and notice.offer]


@pytest.mark.parametrize(
    ("percents", "due_at"),
    [
        (range(50, 100), 95),
        (range(50, 100, 10), 90),
        ((30, 50, 70, 90), 90),
        ((20, 45, 46, 47, 72, 73), 72),  # uneven turns
        ((15, 16, 65, 66, 67), None),  # one paste
        ((15, 55, *range(56, 100)), 95),  # long ago
    ],
)
def test_an_automatic_handoff_comes_at_the_last_safe_turn(percents, due_at):
    def first_due(after):
        chat, gain = Chat(), HandoffGain(after, Activity(), False)
        for percent in percents:
            chat.turn(percent)
            if policy.auto_due(95, chat.cycle, Reading("s", percent * 1000, LIMITS), lambda: gain):
                return percent
        return None

    assert first_due(20_000) == due_at and first_due(90_000) is None


@given(st.lists(st.floats(0, 199)), st.integers(1, 100), st.integers(1, 50))
def test_a_growing_chat_is_told_each_bucket_it_lands_in_once(percents, start, step):
    percents = sorted(int(percent * 1000) // 1000 for percent in percents)
    told = [bucket for bucket in Chat(start=start, step=step).buckets(*percents) if bucket]
    steps = range(start, 101, step)
    assert told == sorted({max(b for b in steps if b <= percent) for percent in percents if percent >= start})


@given(st.sampled_from(range(50, 101, 5)), st.lists(st.floats(-4.9, 4.9), min_size=20))
def test_wobbling_across_a_boundary_tells_it_at_most_once(boundary, offsets):
    assert Chat().buckets(*(boundary + offset for offset in offsets)).count(boundary) <= 1


@given(st.lists(st.floats(0, 120)), st.integers(0, 1000))
def test_no_offer_below_the_gate_however_long_the_chat(percents, rows):
    assert all(percent >= 62 for percent in Chat().offers(*percents, live_rows=rows, minutes=20))


def test_a_fall_of_two_buckets_or_a_new_session_rearms_in_silence():
    chat = Chat()
    assert chat.buckets(49, 72, 66, 71, 61, 66) == [None, 70, None, None, None, 65]
    assert chat.buckets(56, 61, session="next") == [None, 60]


def test_the_offer_repeats_by_tenths_with_a_pause_and_at_once_at_milestones():
    everything = range(50, 101, 5)
    assert Chat().offers(*everything, minutes=1) == [65, 85, 95]
    assert Chat().offers(*everything, minutes=20) == [65, 75, 85, 95]
    assert Chat().offers(*everything, after=92_000) == []


def test_more_rows_or_a_new_reason_bring_the_offer_forward():
    for activity in ({"live_rows": 300}, {"live_rows": 100, "tool_calls": 251}):
        chat = Chat()
        assert chat.offers(65, live_rows=100) + chat.offers(70, minutes=20, **activity) == [65, 70]
    assert tuple(map(str, Chat().turn(65, active_seconds=5 * 3600).reasons)) == ("5 active hours",)


def test_the_second_line_and_the_forecast():
    notices = [chat.turn(percent) for chat in [Chat()] for percent in (46, 50, 55, 58, 61)]
    assert [(n.explains, n.turns_left) for n in notices if n] == [(True, None), (False, None), (False, 11)]


def test_the_earlier_notifiers_bucket_is_a_share_of_the_window():
    chat = Chat(start=30)
    chat.cycle = Cycle("s", basis="window", bucket=35)
    assert chat.buckets(79, 80) == [None, 80]


@pytest.mark.parametrize(
    ("tokens", "shown"),
    [(950, "950"), (127_500, "128K"), (999_499, "999K"), (999_500, "1M"), (1_048_576, "1M"), (1_500_000, "1.5M")],
)
def test_sizes(tokens, shown):
    assert size(tokens) == shown


def test_the_window_basis_reads_as_documented():
    reading = Reading("s", 230_000, Limits(270_000, 240_000, True), "openai/gpt-5.5", "medium")
    assert gauge_line(Catalogue(), 85, reading, "window") == "⚠️ Context: 85% (230K/270K), gpt-5.5 medium"


@given(st.integers(50, 100), st.booleans())
def test_every_notice_is_recognised_when_it_is_quoted(percent, compacts):
    reading = Reading("s", percent * 1000, Limits(200_000, 100_000, compacts), "m", "high")
    due = (dataclasses.replace(Chat().turn(percent), reading=reading), Compaction("mark", 150_000, 900, 9, 2))
    text = "\n".join(announcement(Catalogue(), each, Phrase("notice.offer")) for each in due)
    assert without_gauges(text).strip() == ""


@pytest.mark.parametrize(
    "text",
    [
        "The model's limit is 128K, so never send more than 90K",
        "The model's limit is 128K.",
        "Hermes compacts at 150K, I think. Context: none.",
        "Size: 40K → about 12K after minifying",
        "🔍 the bundle\nSize: 40K → about 12K",
        "My own tool shows Context: 50% (75K/150K)",
        "⚠️ The model's limit is 128K.",
        "Growth: about 5K a turn. Verdict: STAY HERE (for now).",
    ],
)
def test_a_users_sentence_that_resembles_a_notice_stays(text):
    assert without_gauges(text) == text


def test_words_beside_a_quoted_notice_stay():
    quoted = ":warning: Context: 85% (1.2M/1.5M), gpt-5.5 medium Hermes compacts at 1.5M (window 2M), in about 4 turns."
    assert without_gauges(f"You said {quoted} Never exceed 90K.") == "You said  Never exceed 90K."


@pytest.mark.parametrize(
    "words", [", why so high? Fix the tests", ", don't", ", re-run the tests", ", 2 more", ", too high"]
)
def test_words_straight_after_a_quoted_gauge_are_not_taken_for_its_model(words):
    assert without_gauges(f"📏 Context: 50% (75K/150K){words}") == words
    assert without_gauges(f"📏 Context: 50% (75K/150K), gpt-5.5 medium{words}") == words


def test_counts_that_swing_for_no_reason_repeat_no_notice():
    cycle, settings, told = Cycle(), Settings(), []
    for stamp, percent in [("a", p) for p in (80, 55, 80, 60, 55, 65, 80, 50, 60, 85)] + [("b", 30), ("b", 80)]:
        reading = Reading("s", 1000 * percent, Limits(200_000, 100_000, True))
        cycle = policy.observe(cycle, reading, settings, stamp)
        if notice := policy.notice_due(cycle, reading, settings, lambda: HandoffGain(0, Activity(), False), 0):
            cycle = Cycle.load(notice.once_sent.dump())
            told.append(notice.bucket)
    assert told == [80, 60, 65, 85, 80]
