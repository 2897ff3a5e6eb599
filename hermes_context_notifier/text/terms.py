"""Turns text into search terms, in the same way for a passage and for a query.

SQLite's tokenizers know neither unspaced scripts nor Persian spelling, and lose the shape of an id.
"""

import functools
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

_HAN = r"\u3005\u3400-\u9fff\U00020000-\U0003134f"
_UNSPACED = _HAN + r"\u3041-\u30fa\u30fc\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\uac00-\ud7a3"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_IDEOGRAPH = re.compile(rf"[{_HAN}\uac00-\ud7a3]")
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0970-\u0dff])+")  # Indic vowel signs are not \w
_JOINED = re.compile(r"\w++(?:[-./\\:@]++\w++)+|\w*_\w*")
_MARKS = re.compile(r"[\u0300-\u036f\u0591-\u05bd\u0640\u064b-\u065f\u0670\u00ad\u200d-\u200f\ufeff]")
_NON_JOINER = "\u200c"
_VARIANTS = str.maketrans("يىكةۀہە٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "ییکهههه" + "0123456789" * 2)
_ARABIC_SCRIPT = re.compile(r"(?:وال|بال|ال|نمی|می)?(?P<stem>[\u0621-\u06d3]{3,}?)(?:هایی|های|ها|ات|ان)?")
_ENGLISH_ENDING = re.compile(r"(?<=...)(?:ation|ating|ated?|ment|ness|ing|ion|ed|ly)$")
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_ISO_DATE = re.compile(r"(?<![\w-])\d{4}-(\d\d)(?:-(\d\d))?(?![\w-])")
_SPELT_DATE = re.compile(
    rf"\b(?:(\d\d?)[a-z]{{0,2}} (?:of )?)?({'|'.join(_MONTHS)})\b(?! I\b| we\b)(?: (\d\d?)(?!\d))?"
)
_LONGEST_WORD = 100
_MOST_QUERY_TERMS = 32
_LONGEST_QUERY = 2000

# Left out of a query that has other words: they say nothing, and have the longest lists to read.
_COMMON = frozenset(
    """a about across after again against all also am among an and any are as at be because been before being
    between both but by can could d did do does doing during each either ever few for from further had has have
    he her here hers him his how i if in into is it its just ll m many me might more most much must my of off on
    once only or other our out over own re s same shall she should since so some such t than that the their them
    then there these they this those through throughout to too under until up upon us ve very was we were what
    when where whether which while who whom whose why will with within would you your""".split()  # noqa: SIM905
)


def fold(text: str) -> str:
    """`text` without the differences of case, accent, width and keyboard that a searcher cannot know."""
    if text.isascii():
        return text.lower()
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_VARIANTS)


def passage_terms(text: str) -> set[str]:
    terms: set[str] = set()
    for chunk in set(fold(text).split()):
        terms.update(_cached_terms(chunk) if len(chunk) <= 30 else _terms(chunk))
    return terms


def query_terms(query: str) -> list[str]:
    chunks = fold(query[:_LONGEST_QUERY]).split()
    telling = dict.fromkeys(term for chunk in chunks for term in _terms(chunk, without=_COMMON))
    telling = telling or dict.fromkeys(term for chunk in chunks for term in _terms(chunk))
    dates = dict.fromkeys(_dates_named(query[:_LONGEST_QUERY]))
    return [*dates, *sorted(telling, key=len, reverse=True)][:_MOST_QUERY_TERMS]


def date_terms(month: int, day: int) -> list[str]:
    """Terms for when something was said. No text gives them, so a date is found only by asking for one."""
    return [f"@{month}", f"@{month}-{day}"] if day else [f"@{month}"]


def literals(query: str) -> list[str]:
    """The ids and paths in `query`, folded."""
    found = _JOINED.findall(_UNSPACED_RUN.sub(" ", fold(query[:_LONGEST_QUERY])))
    return [literal for literal in found if not literal.replace("-", "").isalpha()]  # "follow-up" is only a word


def _dates_named(query: str) -> Iterator[str]:
    for month, day in _ISO_DATE.findall(query):
        yield from date_terms(int(month), int(day or 0))
    for before, month, after in _SPELT_DATE.findall(query):
        yield from date_terms(_MONTHS.index(month) + 1, int(before or after or 0))


def _terms(chunk: str, without: frozenset[str] = frozenset()) -> Iterator[str]:
    """The terms of text without spaces: its words, and each pair of them that punctuation joins."""
    if not chunk.isascii():
        if _NON_JOINER in chunk:  # typed as nothing or as a space just as often
            yield from _terms(chunk.replace(_NON_JOINER, ""))
            yield from (_stem(word[:_LONGEST_WORD]) for word in _WORD.findall(chunk))
            return
        for run in _UNSPACED_RUN.findall(chunk):
            yield from (first + second for first, second in pairwise(run))
            yield from _IDEOGRAPH.findall(run) if len(run) > 1 else run
        chunk = _UNSPACED_RUN.sub(" ", chunk)
    words = _WORD.findall(chunk)
    yield from (_stem(word[:_LONGEST_WORD]) for word in words if word not in without)
    if len(words) > 1:
        for joined in _JOINED.findall(chunk):
            yield from (f"{first} {second}" for first, second in pairwise(_WORD.findall(joined)))


@functools.lru_cache(maxsize=2**14)
def _cached_terms(chunk: str) -> tuple[str, ...]:
    return tuple(_terms(chunk))


def _stem(word: str) -> str:
    if word in _COMMON or not word.isalpha():  # or "same" would meet "Sam"
        return word
    if word.isascii():
        return _english_stem(word)
    if arabic := _ARABIC_SCRIPT.fullmatch(word):
        return arabic["stem"]
    return word[: max(4, min(6, len(word) - 1))]  # other alphabets mostly inflect at the end


def _english_stem(word: str) -> str:
    if len(word) > 4 and word.endswith(("ies", "ied")):
        word = word[:-3] + "y"
    elif len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    word = _ENGLISH_ENDING.sub("", word)
    while len(word) > 3 and (word[-1] in "eyi" or word[-1] == word[-2]):
        word = word[:-1]  # so that "hike" meets "hiking", and "run" "running"
    return word
