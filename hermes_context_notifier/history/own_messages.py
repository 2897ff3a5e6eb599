"""Recognises what our messages say about usage, where someone quotes one. The patterns come from the catalogue."""

import functools
import re
import string

from ..messages.catalogue import entries

_SIZE = r"[\d.]+[KM]?"
_EMOJI = r"(?:(?:[📏⚠🚨🗜🔁🔍]\ufe0f?|:[a-z_]{3,30}:) ?)?"  # Slack gives an emoji back by its name
_LEADING_EMOJI = re.compile(r"^(?:\{emoji\}|[^\w{]+?) ")
_VALUES = {
    **dict.fromkeys(("used", "limit", "wall", "before", "after", "tokens"), _SIZE),
    **dict.fromkeys(("system_prompt", "tools", "conversation", "tool_output"), _SIZE),
    "percent": r"\d{1,3}",
    "bar": "[▰▱]{10}",
    "model": r"\S+(?: (?:none|minimal|low|medium|x?high|max|ultra)\b)?",
}
_ANY_VALUE = r"[^\n]{0,200}?"
# The sentences that can follow a gauge, in a notice or a status. Alone, any of them may be a user's own.
_AFTER_GAUGE = (
    *("status.estimate", "usage.wall", "usage.limit", "notice.good_time", "notice.offer_with_mention"),
    *("notice.offer", "notice.how_to_mute", "usage.growth", "usage.contents", "usage.verdict"),
)


def without_gauges(text: str) -> str:
    """`text` without the figures of any message of ours that it quotes: the model is never told about usage."""
    hints, pattern = _recogniser()
    return pattern.sub(lambda found: found["title"] or "", text) if any(hint in text for hint in hints) else text


@functools.cache
def _recogniser() -> tuple[tuple[str, ...], re.Pattern[str]]:
    def any_of(*keys: str) -> str:
        return f"(?:{'|'.join(_pattern(_template(key)) for key in keys)})"

    gauge = any_of("usage.gauge_with_model", "usage.gauge")
    notice = rf"{gauge}(?:\s+(?:{any_of(*_AFTER_GAUGE)}|{_VALUES['bar']}))*"
    titles = any_of("receipt.title", "receipt.title_automatic", "preview.title")
    receipt = rf"(?P<title>{titles})\s+{any_of('usage.size')}"
    openings = ("usage.gauge", "usage.compacted", "usage.compacted_to", "usage.size")
    hints = tuple(max((literal for literal, *_ in _parts(_template(key))), key=len) for key in openings)
    return hints, re.compile(f"{notice}|{receipt}|{any_of('usage.compacted', 'usage.compacted_to')}")


def _template(key: str) -> str:
    group, name = key.split(".")
    return str(entries("en")[group][name])


def _parts(template: str) -> list[tuple[str, str | None]]:
    parsed = string.Formatter().parse(_LEADING_EMOJI.sub("", template))
    return [(literal, name) for literal, name, *_ in parsed]


def _pattern(template: str) -> str:
    parts = (re.escape(literal) + (_VALUES.get(name, _ANY_VALUE) if name else "") for literal, name in _parts(template))
    # A full stop inside a figure, as in 1.5M, does not end a sentence.
    return _EMOJI + "".join(parts) + (r"(?!\d)" if template.endswith(".") else "")
