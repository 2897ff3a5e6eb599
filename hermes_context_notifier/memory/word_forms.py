"""Says which stored words are other forms of a query's word: its inflections, or the whole of a hash.

Only the words themselves are stored, each with a kind, and they are compared when a search runs.
Words and patterns are folded (see `terms.fold`): no accents, and й and ї are written и and і.
English's own forms are in `terms.stem`. Chinese, Japanese and Korean are found by their characters.
"""

import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .terms import fold, spelt_words


@dataclass(frozen=True)
class Language:
    """A word is a prefix, a stem and an ending. Two words are forms of one if they can have the same stem."""

    endings: str  # a pattern
    changes: tuple[tuple[str, str], ...] = ()  # how the end of a stem varies, as patterns and their replacements
    prefixes: tuple[tuple[str, str], ...] = ()  # how a word may begin, and how its stem then does
    shortest_stem: int = 3
    common_words: str = ""  # frequent in it, and not in English or in code
    letters: str = ""  # typical of it; not folded


_ARABIC_PREFIXES = "ال وال بال فال کال لل ولل و ب ل ف ی ت ن سی ست سن وی وت"
_IRISH_MUTATIONS = (
    *((f"{letter}h", letter) for letter in "bcdfgmpst"),
    *((eclipsed, eclipsed[-1]) for eclipsed in ("mb", "gc", "nd", "bhf", "ng", "bp", "dt", "ts")),
    *((f"h{vowel}", vowel) for vowel in "aeiou"),
)

LANGUAGES = {
    "af": Language(
        r"e|s|te|de|ers?|ste|ens|(?:tj|j|etj|p|k)?ies?",
        changes=((r"([aeou])\1([^aeiou])$", r"\1\2"), (r"([^aeiou])\1$", r"\1"), ("f$", "w")),
        prefixes=(("ge", ""),),
        common_words="die nie het ek jy ons vir hulle baie asseblief wat hierdie sal moet van op was gister",
    ),
    "ar": Language(
        r"(?:ت|ات|ی|و|تی)?(?:ه|ها|هم|هما|هن|ک|کم|نا|ی)?|ت?(?:ان|ین)|ون|وا|ا|تم",
        prefixes=tuple((prefix, "") for prefix in _ARABIC_PREFIXES.split()),
    ),
    "de": Language(
        r"(?:er|e?st|e?t|end)?(?:e[mnrs]?)?|e?s|n|ern|nen|sen?|e?te[ts]t?",
        prefixes=(("ge", ""),),
        common_words="der die das und ist nicht ich wir ein eine einen mit fur auf dem den sind bitte wurde von zu im"
        " habe haben hat noch auch nach bei aus sie es wo wie",
        letters="äöüß",
    ),
    "en": Language(  # the endings that foreign words bring into an English text
        r"[aiou]|e[mn]|ern|ie|ow|owi|ami|ach|(?<!l)l[ae]r(?:i|in|d[ae]n?)?|b[ae]n|n[ae]k|[eo]k|anna",
        shortest_stem=5,
        common_words="the and of that this with for you it are be have not from my what please at your can should they",
    ),
    "es": Language(
        r"[aeo]s?|s|[aei]r(?:l[aeo]s?|se|me|nos|e|a[ns]?|emos|ia[ns]?)?|[aei]mos|[ae]n|[ai]d[ao]s?|(?:a|ie)ndo"
        r"|(?:ab|i)a(?:n|s|mos)?|(?:a|ie)ron|[ai]ste|io?|[ae]is",
        changes=(("z$", "c"), ("qu$", "c"), ("gu$", "g"), ("ue([^aeiou]+)$", r"o\1"), ("ie([^aeiou]+)$", r"e\1")),
        common_words="el la los las que de y en un una por para con es esta estan del se lo mi pero ya muy ayer hay",
        letters="ñ¿¡áéíóú",
    ),
    "fr": Language(
        r"e{0,2}s?|x|[ei]?r(?:e|a|ai[st]?|as|ons|ez|ont|aient)?|(?:iss)?(?:i?ons|i?ez|ent|ai[st]|aient|ant)"
        r"|[iu]e?s?|it|eons",
        changes=(("(?<!e)au$", "al"), ("ail$", "al"), (r"([lnt])\1$", r"\1"), ("v$", "f"), ("eus$", "eu")),
        common_words="le la les des de du et est un une que pas pour dans sur avec je nous vous il elle sont au aux ce"
        " cette ces mon mes ont",
        letters="çéèêàùâîôûœ",
    ),
    "ga": Language(
        r"[aei]|e?anna|e?acha|t[ae]|th[ae]|a?i|e?a[dm]h|a?igh|e?ann|a?ionn|f?a?idh|e?amar|a?ithe",
        changes=(("(?<=[aou])i([^aeiou]+)$", r"\1"), ("ea([^aeiou]+)$", r"i\1"), ("e?ach$", "")),
        prefixes=_IRISH_MUTATIONS,
        common_words="agus ta na ar ag bhi leis sa seo nil bhfuil mo ach le ni go chuig faoi anseo",
        letters="áéíóú",
    ),
    "hu": Language(
        r"(?:[aeo]?[kmd]|j?[ae]?i(?:m|d|nk|k)?|j?[ae]|u?nk|j?uk)?"
        r"(?:[aeo]?t|b[ae]n?|[brt]ol|r[ae]|n[ae][kl]|h[eo]z|v?[ae]l|[eo]?n|ert|ig|kent)?"
        r"|ni|(?:[eo]?t)?t(?:[ae][mdk]?|un?k)?|sz|j[ae]k",
        changes=((r"([^aeiou])\1$", r"\1"), ("(?<=[^aeiou])[eo]([glmr])$", r"\1"), ("ssz$", "sz")),
        shortest_stem=2,
        common_words="az es hogy nem egy van meg volt ez csak mar kell vagy kerem hol vannak tegnap",
        letters="őűáéíóöúü",
    ),
    "it": Language(
        r"[aeio]|[aei]r(?:e|l[aeio]|si|o|a|emo|anno|ono)|[aiu]t[aeio]|iamo|ete|[ao]no|[ae]ndo|[aei]v(?:[aio]|ano|amo)"
        r"|isc(?:[eio]|ono)|issim[aeio]",
        changes=(("([cg])h$", r"\1"),),
        common_words="il lo la gli le di che e un una per con non sono del della dei delle nel nella ho ha abbiamo"
        " questo questa sul ieri",
        letters="àèìòù",
    ),
    "pl": Language(
        r"i?(?:[aeouy]|em|om|ow|owi|owie|ami|ach|ego|emu|ej)|i|[iy](?:mi?|ch)"
        r"|(?:ow)?[aeiy](?:c|l[aoiy]?|l[ae][ms]|lismy|m|sz|my|cie|ja?|n[aeoy])|uj(?:[ae]|esz|emy)?",
        changes=(
            *(("rz$", "r"), ("dz$", "g"), ("c$", "k"), ("ci$", "t"), ("sci$", "st"), ("dzi$", "d")),
            ("(?<=[^aeiouy])i?e([kcnlr])$", r"\1"),
        ),
        common_words="w z na sie nie jest ze jak od dla czy sa juz oraz jestem prosze mam ale wczoraj",
        letters="ąćęłńśźżó",
    ),
    "pt": Language(
        r"[aeo]s?|s|[aei]r(?:am|a|ao|ei|emos|ia)?|[aei]mos|[ae]m|[ai]d[ao]s?|[aei]ndo|(?:av|i)am?|[eio]u|e?i",
        changes=(("(?:oe|ae)$", "ao"), ("(?<=[aeou])i$", "l"), ("m$", "n"), ("qu$", "c"), ("gu$", "g")),
        common_words="o que de da das dos em um uma para com nao e foi sao esta estao na voce meu minha ontem",
        letters="ãõçáéêíóôú",
    ),
    "ru": Language(
        r"[аеиоуыьюя]|[аяыи]ми|[аеиоыя]м|[аиыя]х|[ое][вию]|[ое](?:го|му)|[иы][еи]|ая|яя|[ую]ю|ь[еюяи]|ьми"
        r"|и(?:[яюи]|ем|еи|ям|ями|ях)"
        r"|(?:(?:ова|[аеияы])(?:ть|л[аио]?)|[аеуя]?(?:е(?:шь|те?|м)|ю|ют|ите?|и)|ут|и(?:шь|м)|[ая]т)(?:ся|сь)?"
        r"|[ае]нн?(?:[аоы]|ы[еих]|ая|ое)?",
        changes=(("(?<=[^аеиоуыюя])[ое]([кцнл])$", r"\1"), ("(?<=[бвмп])л$", "")),
    ),
    "tr": Language(
        r"(?:l[ae]r)?(?:[iu]?[mn](?:[iu]z)?|s?[iu])?(?:[yn]?[aeiu]|n?[dt][ae](?:n|ki)?|n?[iu]n|y?l[ae])?(?:[dt][iu]r)?"
        r"|m[ae]k|(?:m[aeiu])?(?:[dt][iu](?:[mnk]|n[iu]z)?|(?:[iu]?yor|y?[ae]c[ae][kg]|m[iu]s)(?:[iu][mz]|s[iu]n)?)"
        r"(?:l[ae]r)?",
        changes=(("b$", "p"), ("d$", "t"), ("g$", "k")),
        shortest_stem=2,
        common_words="ve bir bu icin ile cok ama degil mi daha ben biz yok lutfen nerede dun yarin olarak",
        letters="ğışİçöü",
    ),
    "uk": Language(
        r"[аеиіоуьюяє]|[аяиі]ми|[аеиіояє]м|[аиіяь]х|[оеє](?:ю|ві)|ів|[еиі]и|ь?о(?:го|му|і)"
        r"|(?:(?:ува|юва|[аиія])(?:ти|в|л[аио])|[аую]?(?:є(?:ш|мо|те)?|ю|ють)|и(?:ш|ть|мо|те)|[уая]ть)(?:ся|сь)?",
        changes=(
            *((r"і([^аеиіоуюя]+)$", rf"{vowel}\1") for vowel in "оеє"),
            *(("ц$", "к"), ("з$", "г"), ("(?<=[^аеиіоуюя])[ое]([кцн])$", r"\1"), ("(?<=[бвмп])л$", "")),
        ),
    ),
}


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
_DERIVING = ("", "i", "ic", "al", "anc", "enc", "ia", "ica", "ico", "iqu", "isch")  # as `terms.stem` leaves them


class Word(NamedTuple):
    """A word, folded and as it was spelt. Accents show that it is not English."""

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


def derived_terms(term: str) -> set[str]:
    """The terms that words of the same root may have, as "allergic" is to "allergy". Most are of no word."""
    roots = {term.removesuffix(ending) for ending in _DERIVING} if term.isascii() and term.isalpha() else set()
    return {root + ending for root in roots if len(root) >= 5 for ending in _DERIVING} - {term}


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
    return any(_share_a_stem(one, other, code) for code in _codes(kind))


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
