"""Masks secrets before text is clipped, stored, logged or shown to a model.

`shapes` decodes the text and finds the secrets that are known by their form, and `rules` finds those that stand
beside a secret's name, as judged by `names` and `values`. Nothing but the secrets themselves is replaced.
`known` adds what a whole chain shows, with the help of `setting`.
"""

import itertools
import re
from typing import NamedTuple

from ...base.bounded_dict import BoundedDict
from ...host import redactor
from . import names, rules, shapes, tables

REDACTED = "[REDACTED]"
EXPLANATION = f"The mark {REDACTED} stands where a secret was removed. It is not the value, so never use it as one."

_JSON_NUMBER = re.compile(r"-?\d[\d.eE+-]*")
_JSON_KEY_END = re.compile(r'(?:(?<!\\)(\\(?:\\\\)*+))?"\s*:(?:\s|\\+[nrt])*\Z')
_MOST_PASSES = 4
MOST_NAMES = 20_000  # in one text, since each takes a while to judge
_CUT = f"{REDACTED} (the rest is left out: the limit for one text is {MOST_NAMES:,} names of sensitive values)"

# A chat is read many times over: to index it, to extract from it, to export it and to carry it.
_found_clean: BoundedDict[int, bool] = BoundedDict(20_000)


class Masked(NamedTuple):
    """A text without its secrets, and how many it had."""

    text: str
    secrets: int


def mask(text: str) -> Masked:
    """Replace each secret in `text` by [REDACTED]. Valid JSON stays valid, and masking again changes nothing."""
    masked = text and redactor.redact_vault_values(_within_limit(text))  # every time, since the vault can grow
    for _ in range(_MOST_PASSES):  # a secret that is gone can bring a name and another secret together
        if not (spans := _find(masked)):
            break
        masked = replaced(masked, spans)
    if masked == text:
        return Masked(text, 0)
    return Masked(masked, max(1, masked.count(REDACTED) - text.count(REDACTED)))


def explained(text: str) -> str:
    """`text` for a model: with a line that says what the mark is, if it has one."""
    return f"{text}\n{EXPLANATION}" if REDACTED in text and EXPLANATION not in text else text


def secrets_in(text: str) -> list[str]:
    """The values that `mask` would replace, decoded."""
    spans = _find(text := _within_limit(text))
    decoded = shapes.decode(text) if spans else ""
    return [decoded[start:end] for start, end in spans]


def _within_limit(text: str) -> str:
    is_long = len(text) > 10 * MOST_NAMES and not _found_clean.get(hash(text))
    beyond = next(itertools.islice(names.find(text), MOST_NAMES, None), None) if is_long else None
    return text[: beyond[1]] + _CUT if beyond else text


def _find(text: str) -> list[shapes.Span]:
    if _found_clean.get(digest := hash(text)):
        return []
    decoded = shapes.decode(text)
    if not (spans := [*shapes.find(decoded), *rules.find(decoded), *tables.find(decoded)]):
        _found_clean[digest] = True
    return spans


def replaced(text: str, spans: list[shapes.Span]) -> str:
    """`text` with the mark in place of each of `spans`, which are those of its decoded form."""
    parts, done = [], 0
    for start, end in sorted(shapes.original_spans(text, spans)):
        if start >= done:
            key = _JSON_NUMBER.fullmatch(text, start, end) and _JSON_KEY_END.search(text, max(0, start - 200), start)
            quote = f'{key[1] or ""}"' if key else ""  # in JSON, what replaces a number has to be a string
            parts += [text[done:start], quote, REDACTED, quote]
        done = max(done, end)
    return "".join(parts) + text[done:]
