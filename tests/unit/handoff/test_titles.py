import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hermes_context_notifier.base.errors import Refusal
from hermes_context_notifier.handoff.plan import continuation_title


def after(title, *taken, marker=None):
    return continuation_title(title, holder=dict.fromkeys(taken, "chain").get, marker=marker)


@pytest.mark.parametrize("title", ["Auth", "重构认证模块", "Upgrade (Windows 11)", "Fix #42", "Use {n} and {}"])
@pytest.mark.parametrize(
    ("language", "second", "third"),
    [
        ("en", " (cont. 2)", " (cont. 3)"),
        ("de", " (cont. 2)", " (cont. 3)"),
        ("ar", " (الجزء ٢)", " (الجزء ٣)"),
        ("zh-hant", "（續 2）", "（續 3）"),
        ("ru", " (часть 2)", " (часть 3)"),
    ],
)
def test_a_chain_is_counted_in_the_configured_language_and_goes_on_so(title, language, second, third):
    assert continuation_title(title, holder={}.get, language=language) == title + second
    assert after(title + second) == title + third


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Auth (cont. 9)", "Auth (cont. 10)"),
        ("Auth (Part 4)", "Auth (Part 5)"),
        ("طرح — ادامه ۹", "طرح — ادامه ۱۰"),
        ("طرح - ادامه 2", "طرح - ادامه 3"),
        ("خطة (الجزء ١٩)", "خطة (الجزء ٢٠)"),
        ("计划（续９）", "计划（续１０）"),
        ("计划 (cont. 2)", "计划 (cont. 3)"),
        ("(cont. 2)", "(cont. 3)"),
        (" \n", "Untitled (cont. 2)"),
        ("a\tb\n\nc\x00d\u202ee", "a b cde (cont. 2)"),
    ],
)
def test_markers_count_up_as_they_were_written(title, expected):
    assert after(title) == expected


def test_taken_titles_are_skipped():
    assert after("Auth", "Auth (cont. 2)", "Auth (cont. 3)") == "Auth (cont. 4)"
    with pytest.raises(Refusal, match="taken"):
        continuation_title("Auth", holder=lambda title: "chain")


@pytest.mark.parametrize(
    ("marker", "second", "third"),
    [
        ("part", "Title (part 2)", "Title (part 3)"),
        ("{n}. Teil", "Title (2. Teil)", "Title (3. Teil)"),
        ("— take {n}", "Title — take 2", "Title — take 3"),
        ("#{n}", "Title #2", "Title #3"),
        ("（第{n}部）", "Title（第2部）", "Title（第3部）"),
        ("c++ {x}", "Title (c++ {x} 2)", "Title (c++ {x} 3)"),
        ("بخش پی", "Title (بخش پی 2)", "Title (بخش پی 3)"),
        (" ", "Title (cont. 2)", "Title (cont. 3)"),
    ],
)
def test_the_operators_marker(marker, second, third):
    assert after("Title", marker=marker) == second
    assert after(second, marker=marker) == third


def test_the_operators_marker_replaces_ours_and_keeps_the_count():
    assert after("Title (cont. 4)", marker="leg") == "Title (leg 5)"
    assert after("طرح — ادامه ۲", marker="part") == "طرح (part 3)"


@pytest.mark.parametrize("marker", ["x" * 41, "{n} of {n}"])
def test_a_marker_that_cannot_work_is_refused(marker):
    with pytest.raises(Refusal, match="marker"):
        after("Title", marker=marker)


def test_a_secret_is_masked_before_the_title_is_clipped():
    assert "sk-" not in after("x" * 78 + " sk-Zq8xV3nT7bK1mW5rY9cL2dF6")


TITLES = st.text(max_size=150) | st.text("ab ی\u200c续の한яא\n(2)", max_size=150)


@given(TITLES, st.sampled_from([None, "part", "{n}. Teil", "[{n}]"]), st.integers(1, 12))
def test_any_chain_has_distinct_clean_titles(title, marker, length):
    chain = [title]
    for _ in range(length):
        title = after(title, marker=marker)
        assert title not in chain
        assert 0 < len(title) <= 100
        assert title == " ".join(title.split())
        assert not any(unicodedata.category(character) in ("Cc", "Cs") for character in title)
        chain.append(title)


@given(st.text("abc ", min_size=1, max_size=300).filter(str.strip), st.integers(2, 10**6))
def test_the_marker_survives_clipping(base, number):
    title = after(f"{base} (cont. {number})")
    assert title.endswith(f" (cont. {number + 1})")
    assert title.count("cont.") == 1 and title.count("…") <= 1
