"""Says which stored words are other forms of a query's word: its inflections, or the whole of a hash.

Only the words themselves are stored, each with a kind, and they are compared when a search runs. So the index
is the same whether or not the process that wrote it had snowballstemmer, and whichever version.
"""

import functools
import importlib
import re
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import NamedTuple

from .languages import LANGUAGES
from .terms import fold, spelt_words

# A word's kind is one of these, or a key of LANGUAGES.
ENGLISH, UNKNOWN, HASH, CYRILLIC = "en", "?", "#", "cyr"

_COMMON_WORDS = {code: frozenset(each.common_words.split()) for code, each in LANGUAGES.items() if each.common_words}
_ANY_COMMON_WORD = frozenset().union(*_COMMON_WORDS.values())
_LATIN = tuple(code for code in _COMMON_WORDS if code != ENGLISH)
_LATIN_PREFIXES = tuple(prefix for code in _LATIN for prefix in LANGUAGES[code].prefixes)
_SAMPLE = 600  # characters, by which to tell a text's language
_WORDS_A_SIGN = 25  # prose shows its language more often than this
_HASH = re.compile(r"(?=.*\d)(?=.*[a-z])(?:[0-9a-f]{7,}|[0-9a-z]{16,})")
_START_OF_HASH = re.compile(r"[0-9a-f]{6,}|(?=.*\d)(?=.*[a-z])[0-9a-z]{4,}")
_LONGEST_INFLECTED = 40
# Most words of an English text need not be stored, and this passes over them quickly.
_MAY_BE_STORED = re.compile(rf"(?:{LANGUAGES[ENGLISH].endings})\b|[0-9][A-Za-z]|[A-Za-z][0-9]")
# Where the language is unknown every language's rules are tried, but "plan" must not meet "planet".
_ENGLISH_ENDING = re.compile(
    r"(?:[dknmt]?(?:[aeiou]?[dklmnrstxy]e?|e|[ae]n[dt]|[ei]?st|i?on|ic|ow|ie)|.*(?:al|ed|ee|ize))s?"
)


class Word(NamedTuple):
    """A word, folded and as it was spelt. Stemmers want the accents."""

    folded: str
    spelt: str


def query_words(query: str) -> list[Word]:
    """The words of `query`."""
    return list(dict.fromkeys(word for chunk in query.split() for word in _words(chunk)))


def words_to_store(chunks: Iterable[str], languages: str) -> set[tuple[str, str, str]]:
    """The words in `chunks` of a text, each as its kind, its folded form, and its spelling where that differs.

    `chunks` hold no spaces. `languages` are the text's codes with spaces between, or empty if they are unknown.
    """
    words: set[tuple[str, str, str]] = set()
    if languages == ENGLISH:
        chunks = [chunk for chunk in chunks if not chunk.isascii() or (len(chunk) > 5 and _MAY_BE_STORED.search(chunk))]
    for chunk in chunks:
        words.update((_cached_to_store if len(chunk) <= _LONGEST_INFLECTED else _to_store)(chunk, languages))
    return words


def guess_languages(text: str) -> list[str]:
    """The likeliest languages of the Latin script in `text`. Empty if it gives no sign."""
    sample = text[:_SAMPLE].lower()
    words = fold(sample).split()
    found = _ANY_COMMON_WORD.intersection(words)
    letters = set() if sample.isascii() else set(sample)
    scores = {
        code: len(found & common) + min(2, len(letters.intersection(LANGUAGES[code].letters)))
        for code, common in _COMMON_WORDS.items()
    }
    best = max(scores.values())
    if len(words) >= _WORDS_A_SIGN and best <= len(words) // _WORDS_A_SIGN:
        return [ENGLISH]  # code, a log or some other language, for which English has the most cautious rules
    return [ENGLISH] if scores[ENGLISH] == best > 0 else [code for code, score in scores.items() if score == best > 0]


def bare_forms(word: Word) -> frozenset[str]:
    """`word` without a foreign ending, which is how an English text may hold it without storing it."""
    return _stems(word.folded, ENGLISH) - {word.folded}


@functools.lru_cache(maxsize=2**12)
def beginnings(word: Word, kind: str) -> frozenset[str]:
    """Every form of `word` among the stored words of this `kind` begins with one of these."""
    folded = word.folded
    if kind == HASH:
        return frozenset([folded[:6]] if _START_OF_HASH.fullmatch(folded) else [])
    if _script(folded) != (kind if kind in (CYRILLIC, "ar") else "latin"):
        return frozenset()
    if kind == ENGLISH:
        return _stems(folded, ENGLISH)
    if kind == UNKNOWN:
        return _with_prefixes({base[:2] for base in _unprefixed(folded, _LATIN_PREFIXES)}, _LATIN_PREFIXES)
    found: set[str] = set()
    for code in _codes(kind):
        stems = _stems(folded, code)
        starts = {stem[: max(2, len(stem) - 1)] for stem in stems}  # a stem's last letter may change
        starts.update(stem[:-2] + "і" for stem in stems if code == "uk" and stem[-2] in "оеє")  # and this vowel
        if len(stem := _snowball_stem(word.spelt, code)) >= 3:
            starts.add(stem)
        found |= _with_prefixes(starts, LANGUAGES[code].prefixes)
    return frozenset(start for start in found if not start[:-1].startswith(tuple(found)))


def is_form_of(word: Word, stored: Word, kind: str) -> bool:
    """Whether `stored`, a word of this `kind`, is another form of the query's `word`."""
    one, other = word.folded, stored.folded
    if kind == HASH:
        return other.startswith(one) or one.startswith(other)
    if kind == UNKNOWN:
        is_close = one[:3] in other or other[:3] in one or one[1:4] in other or other[1:4] in one
        return is_close and _share_a_stem_in_any_language(word, stored)
    codes = _codes(kind)
    return any(_share_a_stem(one, other, code) for code in codes) or any(
        _snowball_agrees(word, stored, code) for code in codes
    )


def _words(chunk: str) -> Iterator[Word]:
    return (Word(fold(spelt), spelt) for spelt in spelt_words(chunk) if len(spelt) > 1)


def _to_store(chunk: str, languages: str) -> tuple[tuple[str, str, str], ...]:
    return tuple(
        (kind, word.folded, word.spelt if word.spelt != word.folded else "")
        for word in _words(chunk)
        for kind in _kinds(word, languages)
    )


_cached_to_store = functools.lru_cache(maxsize=2**13)(_to_store)


def _kinds(word: Word, languages: str) -> list[str]:
    script = _script(word.folded)
    if script != "latin":
        return [script] if script else [HASH] if _HASH.fullmatch(word.folded) else []
    if languages == ENGLISH:
        return [UNKNOWN] if not word.spelt.isascii() else [ENGLISH] if bare_forms(word) else []
    return languages.split() or [UNKNOWN]


def _script(word: str) -> str:
    if not word.isalpha() or len(word) > _LONGEST_INFLECTED:
        return ""
    if word.isascii():
        return "latin"
    return CYRILLIC if "\u0430" <= word[0] <= "\u0491" else "ar" if "\u0621" <= word[0] <= "\u06d3" else ""


def _codes(kind: str) -> tuple[str, ...]:
    return ("ru", "uk") if kind == CYRILLIC else (kind,)


def _unprefixed(word: str, prefixes: Iterable[tuple[str, str]]) -> list[str]:
    bases = (own + word[len(shown) :] for shown, own in prefixes if word.startswith(shown))
    return [word, *(base for base in bases if len(base) >= 3)]


def _with_prefixes(starts: set[str], prefixes: Iterable[tuple[str, str]]) -> frozenset[str]:
    prefixed = (shown + start[len(own) :] for shown, own in prefixes for start in starts if start.startswith(own))
    return frozenset(starts.union(prefixed))


@functools.cache
def _rules(code: str) -> tuple[re.Pattern[str], list[tuple[re.Pattern[str], str]]]:
    language = LANGUAGES[code]
    return re.compile(f"(?:{language.endings})?"), [(re.compile(old), new) for old, new in language.changes]


@functools.lru_cache(maxsize=2**13)
def _stems(word: str, code: str) -> frozenset[str]:
    """Every stem that `word` could have."""
    language, (ending, changes) = LANGUAGES[code], _rules(code)
    stems = {
        base[:at]
        for base in _unprefixed(word, language.prefixes)
        for at in range(language.shortest_stem, len(base) + 1)
        if ending.fullmatch(base, at)
    }
    changed = [old.sub(new, stem) for stem in stems for old, new in changes if old.search(stem)]
    return frozenset(stems.union(stem for stem in changed if len(stem) >= 3))


def _share_a_stem(word: str, other: str, code: str) -> bool:
    stems, (ending, _) = _stems(word, code), _rules(code)
    if any(other.startswith(stem) and ending.fullmatch(other, len(stem)) for stem in stems):
        return True
    # Stemming `other` is slow. Without a prefix, it can help only if an ending begins about where a stem ends.
    is_near = LANGUAGES[code].prefixes or any(
        ending.fullmatch(other, at) for stem in stems for at in range(len(stem) - 1, len(stem) + 2)
    )
    return bool(is_near) and not stems.isdisjoint(_stems(other, code))


@functools.lru_cache(maxsize=2**12)
def _share_a_stem_in_any_language(one: Word, other: Word) -> bool:
    longer, has_accents = max(one.folded, other.folded, key=len), not (one.spelt + other.spelt).isascii()
    for code in (ENGLISH, *_LATIN):
        if stem := max(_stems(one.folded, code) & _stems(other.folded, code), key=len, default=""):
            ending = longer[len(stem) :]
            is_foreign = has_accents or code == ENGLISH or not _ENGLISH_ENDING.fullmatch(ending)
            if (is_foreign and len(longer) + has_accents >= 5) or (len(stem) >= 6 and "nt" not in ending):
                return True
    return False


def _snowball_agrees(word: Word, stored: Word, code: str) -> bool:
    stem = _snowball_stem(word.spelt, code)
    # Stemming is slow, and most words can be ruled out without it.
    return len(stem) >= 3 and stem in stored.folded and stem == _snowball_stem(stored.spelt, code)


@functools.lru_cache(maxsize=2**13)
def _snowball_stem(spelt: str, code: str) -> str:
    """Folded; empty without snowballstemmer, or if its version lacks the language."""
    name, snowball = LANGUAGES[code].snowball, _snowball()
    if snowball is None or name not in snowball.algorithms():
        return ""
    return fold(snowball.stemmer(name).stemWord(spelt))  # a stemmer holds state, so threads cannot share one


@functools.cache
def _snowball() -> ModuleType | None:
    try:
        return importlib.import_module("snowballstemmer")
    except ImportError:
        return None
