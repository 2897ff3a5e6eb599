"""Leaves our usage figures out of a text that quotes a message of ours: the model is never told about usage.

Only the catalogue's own words and figures can go, and only where they run on from one of our first lines.
"""

import functools
import re

from ..base.messages import entries
from ..base.messages.languages import LANGUAGES

# Slack gives an emoji back by its name, and may join the lines.
_GAUGE = r"(?:[📏⚠🚨]\ufe0f?|:(?:straight_ruler|warning|rotating_light):) ?Context: \d+% \([\d.KM]+/[\d.KM]+\)"
_COMPACTED = r"(?:🗜\ufe0f?|:compression:|:clamp:)"
_RECEIPT = r"(?:🔁|:repeat:|🔍|:mag:)"
_OPENING = re.compile(f"{_GAUGE}|{_COMPACTED}|{_RECEIPT}")
_OUR_EMOJI = "🗜\ufe0f🔁🔍"  # that open a catalogue's entry
_EFFORT = r"(?: (?:none|minimal|low|medium|x?high|max|ultra)\b)"
_GAP = r"\s(?:\s|>|&gt;)*+"
_FIGURE = r"[\d\s.,KM▰▱]|\(\$[\d.]++\+?\)|`?(?:hermes(?: -p \S+)? --resume|/resume) [\w-]++`?"
# The beginnings of the keys of the sentences that follow a gauge, and of the phrases that are values in those.
_SENTENCES = (
    *("usage.wall", "usage.limit", "usage.message_limit", "usage.growth", "usage.contents", "usage.verdict"),
    *("notice.good_time", "notice.offer_with_mention", "notice.offer", "notice.how_to_mute", "status.estimate"),
    *("status.chain", "status.extraction", "status.in_terminal", "status.back_from_terminal", "status.choices"),
    *("status.spent_in_all", "status.spent_today"),
)
_SIGNS = ("usage.wall", "usage.limit", "usage.message_limit", "usage.compacted", "usage.size", "notice.offer")
_PHRASES = (
    *("count.", "verdict.", "common.and", "common.comma", "notice.window", "notice.forecast", "notice.a_summary"),
    *("status.on", "status.off", "status.quiet", "status.mute", "status.auto_at", "status.bill"),
)
# With no sentence of ours after it, the word that follows a gauge may be the user's. It must look like a model's name.
_LONE_GAUGE = re.compile(rf"{_GAUGE}(?:, (?=[A-Za-z]\S*?[\d/-])\S*\w(?:{_EFFORT}|(?= *(?:$|▰|▱))))?", re.MULTILINE)


def without_gauges(text: str) -> str:
    """`text` without the notices and statuses that it quotes, and without a quoted receipt's sizes."""
    if not _OPENING.search(text):
        return text
    for language in LANGUAGES:
        if any(max(wording, key=len) in text for wording in _wordings(language, *_SIGNS)):  # compiling is slow
            text = _quotation(language).sub(lambda found: found["title"] or "", text)
    return _LONE_GAUGE.sub("", text)


@functools.cache
def _wordings(language: str, *prefixes: str) -> list[list[str]]:
    """The entries whose keys begin so, each as the words around its values."""
    chosen = [entry for prefix in prefixes for key, entry in entries(language).items() if key.startswith(prefix)]
    forms = [form for entry in chosen for form in ([entry] if isinstance(entry, str) else entry.values())]
    return [re.split(r"(?:\{(?!word).*?\})+", form.replace("{word}", "handoff").lstrip(_OUR_EMOJI)) for form in forms]


@functools.cache
def _quotation(language: str) -> re.Pattern[str]:
    phrases = _wordings(language, *_PHRASES)
    parts = sorted({part.strip(" ,") for wording in phrases for part in wording} - {""}, key=len, reverse=True)
    value = f"(?>{'|'.join(map(re.escape, parts))}|{_FIGURE}){{0,80}}"

    def any_of(*prefixes: str, value: str = f"{value}?") -> str:
        return f"(?:{'|'.join(value.join(map(re.escape, each)) for each in _wordings(language, *prefixes))})"

    notice = rf"{_GAUGE}(?:, \S+{_EFFORT}?)?(?:{_GAP}[▰▱]{{10}})?(?:{_GAP}{any_of(*_SENTENCES)}(?!\d))+"
    title = any_of("receipt.title", "preview.title", value=".{0,400}?")
    receipt = rf"(?P<title>{_RECEIPT}{title}){_GAP}{any_of('usage.size', value='[0-9.]+[KM]?')}"
    return re.compile(rf"{notice}|{receipt}|{_COMPACTED}{any_of('usage.compacted')}(?!\d)")
