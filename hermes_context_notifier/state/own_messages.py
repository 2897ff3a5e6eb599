"""Recognises what our messages say about usage, where someone quotes one. The patterns come from the catalogues."""

import functools
import re
import string

from ..base.messages import entries
from ..base.messages.languages import LANGUAGES

# In every language, a message that tells of usage has one of these. Slack gives an emoji back by its name.
_SIGNS = ("Context: ", "Handed off", "Hermes", "🔍", ":mag:")
_OUR_EMOJI = r"[📏⚠🚨🗜🔁🔍]\ufe0f?"
_EMOJI = rf"(?:(?:{_OUR_EMOJI}|:[a-z_]{{3,30}}:) ?)?"
_LEADING_EMOJI = re.compile(rf"^(?:\{{emoji\}}|{_OUR_EMOJI}) ")
_GAP = r"\s(?:\s|>|&gt;)*"  # between two lines, which may be those of a block quotation
_SIZE, _NUMBER = r"\d+(?:\.\d)?[KM]?", r"\d+(?:[,.\s]\d{3})*"
_EFFORT = r" (?:none|minimal|low|medium|x?high|max|ultra)\b"
# With no sentence of ours after it, the word that follows a gauge may be the user's. It must look like a model's name.
_SURELY_A_MODEL = rf"(?=[A-Za-z]\S*?[\d/-])\S*\w(?:{_EFFORT}|(?= *(?:\n|\Z|▰|▱)))"
_SIZES = ("used", "limit", "wall", "window", "before", "after", "tokens")
_VALUES = {
    **dict.fromkeys((*_SIZES, "system_prompt", "tools", "conversation", "tool_output"), _SIZE),
    **dict.fromkeys(("percent", "count", "number"), _NUMBER),
    "bar": "[▰▱]{10}",
    "model": rf"\S+(?:{_EFFORT})?",
    "title": r"[^\n]{0,400}?",
    "command": r"`?(?:hermes(?: -p \S+)? --resume |/resume )[\w-]+`?",
    "word": "handoff",
}
# The values that are phrases themselves, and their keys. Nothing else is taken for one, so no user's words are.
_PHRASES = {
    "window": ("notice.window",),
    "forecast": ("notice.forecast",),
    "turns": ("count.turns",),
    "calls": ("count.calls",),
    "decisions": ("count.decisions",),
    "verdict": ("verdict.stay", "verdict.soon", "verdict.now"),
    "reasons": (
        *("verdict.below_gate", "verdict.frees_little", "verdict.share", "verdict.topic_changed"),
        *("verdict.messages", "verdict.tool_calls", "verdict.hours"),
    ),
    "kept": ("common.and",),
    "first": ("notice.a_summary", "count.messages"),
    "last": ("count.messages", "count.decisions"),
    "notices": ("status.on", "status.quiet", "status.mute", "status.off"),
    "auto": ("status.auto_at", "status.off"),
}
# The sentences that can follow a gauge, in a notice or a status. Alone, any of them may be a user's own.
_AFTER_GAUGE = (
    *("status.estimate", "usage.wall", "usage.limit", "notice.good_time", "notice.offer_with_mention"),
    *("notice.offer", "notice.how_to_mute", "usage.growth", "usage.contents", "usage.verdict", "status.chain"),
    *("status.extraction", "status.extraction_failing", "status.extraction_skipped", "status.extraction_waiting"),
    *("usage.message_limit", "status.in_terminal", "status.back_from_terminal", "status.choices"),
)
_COMPACTIONS = ("usage.compacted", "usage.compacted_to")


def without_gauges(text: str) -> str:
    """`text` without the figures of any message of ours that it quotes: the model is never told about usage."""
    if not any(sign in text for sign in _SIGNS):
        return text
    for language in LANGUAGES:
        if any(hint in text for hint in _hints(language)):
            text = _recogniser(language).sub(lambda found: found["title"] or "", text)
    return _gauge(_SURELY_A_MODEL).sub("", text)


@functools.cache
def _hints(language: str) -> tuple[str, ...]:
    """Pieces of text without which the language's pattern cannot match, so that it is seldom compiled."""
    openings = ("usage.wall", "usage.limit", "usage.message_limit", "notice.offer", "usage.size", *_COMPACTIONS)
    return tuple(_hint(language, key) for key in openings)


def _hint(language: str, key: str) -> str:
    return max((literal.strip() for literal, _ in _parts(str(entries(language)[key]))), key=len)


@functools.cache
def _gauge(model: str = _VALUES["model"]) -> re.Pattern[str]:
    """A notice's first line, which is the same in every language."""
    line = _any_of("en", "usage.gauge_with_model", "usage.gauge").replace(_VALUES["model"], model)
    return re.compile(f"{_EMOJI}{line}(?:{_GAP}{_VALUES['bar']})?")


@functools.cache
def _recogniser(language: str) -> re.Pattern[str]:
    any_of = functools.partial(_any_of, language)
    # A full stop inside a figure, as in 1.5M, does not end a sentence.
    sentence = rf"{_GAP}{any_of(*_AFTER_GAUGE)}(?!\d)"
    titles = any_of("receipt.title", "receipt.title_automatic", "preview.title")
    receipt = f"(?P<title>{_EMOJI}{titles}){_GAP}{any_of('usage.size')}"
    return re.compile(f"{_gauge().pattern}(?:{sentence})+|{receipt}|{_EMOJI}{any_of(*_COMPACTIONS)}")


def _any_of(language: str, *keys: str) -> str:
    patterns = []
    for key in keys:
        entry = entries(language)[key]
        for parts in map(_parts, [entry] if isinstance(entry, str) else entry.values()):
            patterns.append("".join(re.escape(t) + (_value(language, key, name) if name else "") for t, name in parts))
    return f"(?:{'|'.join(dict.fromkeys(patterns))})"


def _value(language: str, key: str, name: str) -> str:
    if name not in _PHRASES or (key, name) == ("notice.window", "window"):
        return _VALUES[name]
    return f"(?:{_any_of(language, *_PHRASES[name])}(?:{_any_of(language, 'common.comma')})??){{0,6}}"


def _parts(template: str) -> list[tuple[str, str | None]]:
    parsed = string.Formatter().parse(_LEADING_EMOJI.sub("", template))
    return [(literal, "count" if grouped else name) for literal, name, grouped, _ in parsed]
