"""Recognises our own messages where someone quotes them."""

import re

_GAUGE = re.compile(
    r"(?:(?:📏|⚠\ufe0f?|🚨|:[a-z_]{3,20}:) ?)?Context: \d{1,3}% \([\d.]+[KM]?/[\d.]+[KM]?\)[^\n]*"
    r"|(?:Hermes compacts at|The model's limit is) [\d.]+[KM]\b[^\n]*"
    r"|(?:🗜\ufe0f? ?)?Hermes compacted this chat: [^\n]*"
    r"|Size: [\d.]+[KM]? → about [\d.]+[KM]?[^\n]*"
    r"|[▰▱]{10}|Growth: about [\d.]+[KM]? a turn\.|Verdict: (?:STAY HERE|HAND OFF (?:SOON|NOW)) \([^\n]*"
)
_GAUGE_HINTS = ("Context: ", "Hermes compact", "The model's limit is", " → about ", "Verdict: ")


def without_gauges(text: str) -> str:
    """`text` without any notice of ours that it quotes: the model is never told about usage."""
    return _GAUGE.sub("", text) if any(hint in text for hint in _GAUGE_HINTS) else text
