import html
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hermes_context_notifier.chat.sender import pieces
from hermes_context_notifier.memory.decisions import SENTENCE_LIMIT
from hermes_context_notifier.state.platforms import PlatformTraits, allowlist, traits_for
from support import CHECKOUT

FRAGMENTS = [
    *"*_~`|<>[]()#@&!\\:/.;' \n\t\r\x00\u202e\u2028",
    *("@everyone", "<!channel>", "<@U1>", "<#C1>", "&lt;", "&#64;", "https://", "www.", "example.com", "](", "```"),
    *("Bob", "snake_case", "规则", "🚨", "\u200b", "\u200c"),
]
awkward = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=30).map("".join)
each = pytest.mark.parametrize("platform", [*allowlist(), "irc"])
_WAYS = {(p.quoting, p.entities, p.names_ping): name for name in allowlist() for p in [traits_for(name)]}
each_way = pytest.mark.parametrize("platform", _WAYS.values())  # one platform for each way of quoting


def units(text):
    return len(text.encode("utf-16-le")) // 2


def test_every_profile_loads_and_they_are_the_allowlist():
    named = "bluebubbles dingtalk discord feishu matrix mattermost signal slack telegram whatsapp"
    listed = re.findall(r"^\| (\w+) \| (?:deleted|edited|left) ", (CHECKOUT / "docs" / "settings.md").read_text(), re.M)
    assert set(named.split()) <= set(allowlist()) == set(map(str.lower, listed)), "docs/settings.md lists each"
    assert all(traits_for(platform).allowlisted for platform in allowlist())


@pytest.mark.parametrize("platform", ["irc", "email", "", "Slack", "../plugin"])
def test_any_other_name_gets_the_cautious_profile(platform):
    assert traits_for(platform) == PlatformTraits(allowlisted=False)


def test_the_contributors_guide_names_every_field():
    page = (CHECKOUT / "AGENTS.md").read_text()
    assert [
        field for field in PlatformTraits.model_fields if f" `{field}`" not in page.split("## Platform files")[1]
    ] == []


@each_way
@given(text=awkward)
@example(text="www.example.com WWW.example.com <https://example.com|x> [a](b) @@here")
def test_a_quote_is_one_line_with_no_mention_or_link(platform, text):
    quoted = traits_for(platform).quote(text)
    assert len(quoted.splitlines()) <= 1 and not re.search(r"[\x00-\x1f\u202a-\u202e]", quoted)
    assert not re.search(r"@(?!\u200b)|<[!#@]|://|www\.|\]\(", quoted, re.IGNORECASE)


def test_a_link_stays_broken_where_the_adapter_strips_invisible_characters():
    assert traits_for("whatsapp").quote("https:\u200b//example.com") == "“https[:]//example.com”"


@each_way
@given(text=awkward)
def test_a_quote_opens_no_markup(platform, text):
    profile = traits_for(platform)
    quoted = profile.quote(text)
    if profile.quoting == "code":
        assert re.fullmatch(r"(`[^`]+`)?", quoted)
    elif profile.quoting == "backslash":
        assert not re.search(r"[*_~`|<>\[\]\\]", re.sub(r"\\.", "", quoted))
    else:
        assert not re.search(r"[*~`<\\]|&#?\w+;|(?<![^\W_])_|_(?![^\W_])", quoted)
    if profile.entities:
        assert not re.search(r"[<>]|&(?!amp;|lt;|gt;)", quoted)


@each_way
@given(text=awkward)
def test_a_quote_keeps_every_letter_and_joiner(platform, text):
    profile = traits_for(platform)
    shown = html.unescape(profile.quote(text)) if profile.entities else profile.quote(text)
    kept = re.compile(r"[^\W_ˋ]|\u200c")
    assert kept.findall(shown) == kept.findall(text)


@given(name=st.from_regex(r"[A-Za-z]{2,12}", fullmatch=True), before=awkward)
def test_where_names_ping_no_name_stays_whole(name, before):
    assert f" {name} " not in traits_for("matrix").quote(f"{before} {name} ends")


@each
def test_the_longest_decision_fits_one_message(platform):
    profile = traits_for(platform)
    for fragment in FRAGMENTS:
        assert units(f"D100 {profile.quote((fragment * 300)[:SENTENCE_LIMIT])} (unconfirmed)") <= profile.max_length


@given(lines=st.lists(st.text("ab 🚨规", max_size=40), max_size=30), limit=st.integers(20, 200))
def test_pieces_are_whole_lines_in_order_within_the_limit(lines, limit):
    found = list(pieces("\n".join(lines), limit))
    assert [line for piece in found for line in piece.split("\n") if line.strip()] == [x for x in lines if x.strip()]
    assert all(units(piece) <= limit or "\n" not in piece for piece in found)
    assert all(piece.strip() for piece in found)  # platforms refuse an empty message


@given(lines=st.lists(st.text("ab🚨规", min_size=1, max_size=40), min_size=1, max_size=30), limit=st.integers(20, 200))
def test_pieces_are_as_few_as_can_be(lines, limit):
    found = list(pieces("\n".join(lines), limit))
    assert "\n".join(found) == "\n".join(lines)
    assert all(units(a + "\n" + b.split("\n")[0]) > limit for a, b in zip(found, found[1:], strict=False))
