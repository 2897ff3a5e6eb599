"""Masks secrets before text is clipped, stored, logged or shown to a model.

`shapes` decodes the text and finds the secrets that are known by their form, and `rules` finds those that stand
beside a secret's name, as judged by `names` and `values`. Nothing but the secrets themselves is replaced.
"""

import re
from typing import NamedTuple

from ...base.bounded_dict import BoundedDict
from ...host import redactor
from . import rules, shapes

REDACTED = "[REDACTED]"

_JSON_NUMBER = re.compile(r"-?\d[\d.eE+-]*")
_JSON_KEY_END = re.compile(r'(?:(?<!\\)(\\(?:\\\\)*+))?"\s*:(?:\s|\\+[nrt])*\Z')
_MOST_PASSES = 4

# A chat is read many times over: to index it, to extract from it, to export it and to carry it.
_found_clean: BoundedDict[int, bool] = BoundedDict(20_000)


class Masked(NamedTuple):
    """A text without its secrets, and how many it had."""

    text: str
    secrets: int


def mask(text: str) -> Masked:
    """Replace each secret in `text` by [REDACTED]. Valid JSON stays valid, and masking again changes nothing."""
    masked = text and redactor.redact_vault_values(text)  # every time, since the vault can grow
    for _ in range(_MOST_PASSES):  # a secret that is gone can bring a name and another secret together
        if _found_clean.get(digest := hash(masked)):
            break
        decoded = shapes.decode(masked)
        spans = [*shapes.find(decoded), *rules.find(decoded)]
        if not spans:
            _found_clean[digest] = True
            break
        masked = _replace(masked, shapes.original_spans(masked, spans))
    if masked == text:
        return Masked(text, 0)
    return Masked(masked, max(1, masked.count(REDACTED) - text.count(REDACTED)))


def _replace(text: str, spans: list[shapes.Span]) -> str:
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            key = _JSON_NUMBER.fullmatch(text, start, end) and _JSON_KEY_END.search(text, max(0, start - 200), start)
            quote = f'{key[1] or ""}"' if key else ""  # in JSON, what replaces a number has to be a string
            parts += [text[done:start], quote, REDACTED, quote]
        done = max(done, end)
    return "".join(parts) + text[done:]
