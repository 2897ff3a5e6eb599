"""Turns text into search terms, in the same way for a passage and for a query.

SQLite's tokenizers know neither unspaced scripts nor Persian spelling, and lose the shape of an id.
Terms are stored, so they depend on nothing that is installed, and a change to them needs a migration.
"""

import functools
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

_IRREGULAR = {
    form: forms.split()[0]
    for forms in """agree agreed, become became, begin began begun, break broke broken, bring brought,
    build built, buy bought, catch caught, child children, choose chose chosen, come came, die died dying,
    draw drew drawn, drink drank, drive drove driven, eat ate eaten, feel felt, fight fought, find found,
    free freed, fly flew flown, foot feet, forget forgot forgotten, freeze froze frozen, get got gotten,
    give gave given, go goes going went gone,
    grow grew grown, hear heard, hide hid hidden, hold held, index indices, keep kept, knife knives, know knew known,
    lose lost, make made, man men, mean meant, meet met, mouse mice, pay paid payment, ride rode ridden,
    run ran, say said, see seen, sell sold, send sent, shelf shelves, show shown, sing sang sung, sleep slept,
    speak spoke spoken, spend spent, steal stole stolen, swim swam, take took taken, teach taught, tell told,
    think thought, throw threw thrown, tie tied, tooth teeth, understand understood, wear wore worn, wife wives,
    win won, woman women, write wrote written""".split(",")  # noqa: SIM905
    for form in forms.split()
}
_NOT_INFLECTED = frozenset({"news", "evening", "earring", "herring", "series", "species", "business", "department"})
_TENSE = re.compile(r"(.*[aeiouy].*?)(?:ing|(?<!e)ed)")
_DERIVED = re.compile(r"(.{4,}?)(?:ation|ate|ment|ness|ly|(?<=.{4}[st])ion)")
_SHORT = re.compile(r"(?:[^aeiou]*u?[aeiou][^aeiouwxy])")  # one syllable, in which a silent e makes another word


_HAN = r"\u3005\u3400-\u9fff\U00020000-\U0003134f"
_UNSPACED = _HAN + r"\u3041-\u30fa\u30fc\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\uac00-\ud7a3"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_IDEOGRAPH = re.compile(rf"[{_HAN}\uac00-\ud7a3]")
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0970-\u0dff])+")  # Indic vowel signs are not \w
_JOINED = re.compile(r"\w++(?:[-./\\:@]++\w++)+|\w*_\w*")
_HUMP = re.compile(r"(?<=[a-zß-ÿа-я\d])(?=[A-ZА-Я])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CAMEL_CASE = re.compile(r"\b[a-z]{2,}+[A-Z]\w+")
_MARKS = re.compile(r"[\u0300-\u036f\u0591-\u05bd\u0640\u064b-\u065f\u0670\u00ad\u200d-\u200f\ufeff]")
_NON_JOINER = "\u200c"
_VARIANTS = str.maketrans("ıłøđ\u02bcيىكةۀہە٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "ilod'ییکهههه" + "0123456789" * 2)
_ARABIC_SCRIPT = re.compile(r"(?:وال|بال|ال|نمی|می)?(?P<stem>[\u0621-\u06d3]{3,}?)(?:هایی|های|ها|ات|ان)?")
_CYRILLIC = re.compile(r"(?P<stem>[\u0430-\u0491]{3,}?)(?:(?:ов|ув)?[аеиоуыэюяіє]{1,2}(?:ми?|х|го|му|ть|ти)?|ь)?")
_KOREAN_ENDING = re.compile(
    r"(?<=[\uac00-\ud7a3])(?:[았었겠]?(?:습니다|어요|아요|다|고|지만|으면|는)|에서|에게|으로|까지|부터|[이가을를은에의와과도로만])$"
)
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_ISO_DATE = re.compile(r"(?<![\w-])\d{4}-(\d\d)(?:-(\d\d))?(?![\w-])")
_SPELT_DATE = re.compile(
    rf"\b(?:(\d\d?)[a-z]{{0,2}} (?:of )?)?({'|'.join(_MONTHS)})\b(?! I\b| we\b)(?: (\d\d?)(?!\d))?"
)
_PUNCTUATION = ".,:;!?*()\"'`"
_LONGEST_WORD = 100
_LONGEST_CACHED = 30
_MOST_QUERY_TERMS = 32
LONGEST_QUERY = 2000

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
    """Every term under which `text` can be found."""
    terms: set[str] = set()
    for chunk in set(text.split()):
        terms.update(_cached_terms(chunk) if len(chunk) <= _LONGEST_CACHED else _terms(chunk))
    return terms


def query_terms(query: str) -> list[str]:
    """The terms to look up for `query`: the dates that it names, then its telling words, longest first."""
    chunks = query[:LONGEST_QUERY].split()
    telling = dict.fromkeys(term for chunk in chunks for term in _terms(chunk, telling=True))
    telling = telling or dict.fromkeys(term for chunk in chunks for term in _terms(chunk))
    dates = dict.fromkeys(_dates_named(query[:LONGEST_QUERY]))
    return [*dates, *sorted(telling, key=len, reverse=True)][:_MOST_QUERY_TERMS]


def has_telling_words(query: str) -> bool:
    """Whether `query` has any but the commonest words."""
    return any(term for chunk in query[:LONGEST_QUERY].split() for term in _terms(chunk, telling=True))


@functools.lru_cache(maxsize=2**13)
def word_term(word: str) -> str:
    """The term of one folded word."""
    if word in _COMMON or not word.isalpha():
        return word
    if word.isascii():
        return stem(word)
    if known := _ARABIC_SCRIPT.fullmatch(word) or _CYRILLIC.fullmatch(word):
        return known["stem"]
    return word[: max(4, min(6, len(word) - 1))]  # other alphabets mostly inflect at the end


def stem(word: str) -> str:
    """What the forms of a lower-case English word share. Porter's rules, but "comment" is not "come"."""
    word = _IRREGULAR.get(word) or _IRREGULAR.get(word.removesuffix("s"), word)
    if len(word) > 4 and word.endswith(("ies", "ied")) and word not in _NOT_INFLECTED:
        word = word[:-3] + "y"
    elif len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")) and word not in _NOT_INFLECTED:
        word = word[:-1]
    if word in _NOT_INFLECTED:
        return word
    if tense := _TENSE.fullmatch(word):
        word = tense[1]
        if _SHORT.fullmatch(word) or word.endswith("at"):
            word += "e"  # "hoping" is "hope"
        elif len(word) > 3 and word[-1] == word[-2] and word[-1] not in "eflsz":
            word = word[:-1]  # and "hopping" is "hop"
    while derived := _DERIVED.fullmatch(word):
        word = derived[1]
    silent_e = len(word) > 3 and word.endswith("e") and not _SHORT.fullmatch(word[:-1])
    if silent_e or (len(word) > 5 and word.endswith("ll")):
        word = word[:-1]
    return word[:-1] + "i" if len(word) > 3 and word.endswith("y") else word  # "movies" was taken for "movy"


def spelt_words(chunk: str) -> list[str]:
    """The words of text without spaces, in lower case but with their accents. Unspaced scripts have none."""
    if not chunk.isascii():
        chunk = _UNSPACED_RUN.sub(" ", _MARKS.sub("", unicodedata.normalize("NFKC", chunk)))
        chunk = chunk.replace("İ", "i").replace("\u02bc", "'").replace(_NON_JOINER, "")
    words = _WORD.findall(chunk)
    return [part.lower() for word in words for part in {word, *_name_parts(word)} if len(part) <= 2 * _LONGEST_WORD]


def date_terms(month: int, day: int) -> list[str]:
    """Terms for when something was said. No text gives them, so a date is found only by asking for one."""
    return [f"@{month}", f"@{month}-{day}"] if day else [f"@{month}"]


def literals(query: str) -> list[str]:
    """The ids, paths and names from code in `query`, folded."""
    query = query[:LONGEST_QUERY]
    joined = _JOINED.findall(_UNSPACED_RUN.sub(" ", fold(query)))
    ids = [literal for literal in joined if not literal.replace("-", "").isalpha()]  # "follow-up" is only a word
    return [*ids, *map(fold, _CAMEL_CASE.findall(query))]


def _dates_named(query: str) -> Iterator[str]:
    for month, day in _ISO_DATE.findall(query):
        yield from date_terms(int(month), int(day or 0))
    for before, month, after in _SPELT_DATE.findall(query):
        yield from date_terms(_MONTHS.index(month) + 1, int(before or after or 0))


def _terms(chunk: str, *, telling: bool = False) -> Iterator[str]:
    """The terms of text without spaces. A name in camelCase has its own, and those that it has in snake_case."""
    if (word := chunk.strip(_PUNCTUATION)).isascii() and word.isalpha() and word[1:].islower() and not telling:
        yield word_term(word[:_LONGEST_WORD].lower())  # the commonest case, for speed
        return
    yield from _folded_terms(fold(chunk), telling)
    if _HUMP.search(chunk):
        for word in _WORD.findall(chunk):
            parts = _name_parts(word)
            terms = _folded_terms(fold("_".join(parts)), telling)
            is_brand = len(parts) == 2 and word[0].isupper()  # to ask for "JavaScript" is not to ask for "Java"
            yield from (term for term in terms if " " in term) if telling and is_brand else terms


@functools.lru_cache(maxsize=2**14)
def _cached_terms(chunk: str) -> tuple[str, ...]:
    return tuple(_terms(chunk))


def _name_parts(word: str) -> list[str]:
    """The parts of a name in camelCase. Random letters, as in base64, fall into scraps and are no name."""
    parts = _HUMP.split(word) if len(word) <= _LONGEST_WORD else []
    return parts if 1 < len(parts) <= max(2, len(word) / 3) else []


def _folded_terms(chunk: str, telling: bool) -> Iterator[str]:
    """The words of `chunk`, and each pair of them that punctuation joins."""
    if not chunk.isascii():
        if _NON_JOINER in chunk:  # typed as nothing or as a space just as often
            yield from _folded_terms(chunk.replace(_NON_JOINER, ""), telling)
            yield from (word_term(word[:_LONGEST_WORD]) for word in _WORD.findall(chunk))
            return
        for run in _UNSPACED_RUN.findall(chunk):
            yield from _unspaced_terms(run, telling)
        chunk = _UNSPACED_RUN.sub(" ", chunk)
    words = _WORD.findall(chunk)
    yield from (word_term(word[:_LONGEST_WORD]) for word in words if not (telling and word in _COMMON))
    if len(words) > 1:
        for joined in _JOINED.findall(chunk):
            yield from (f"{first} {second}" for first, second in pairwise(_WORD.findall(joined)))


def _unspaced_terms(run: str, telling: bool) -> list[str]:
    """Each pair of characters, and each that means something alone."""
    if telling and "\uac00" <= run[-1] <= "\ud7a3":  # Korean has spaces: ask for the word without its ending
        stem = _KOREAN_ENDING.sub("", run)
        return [first + second for first, second in pairwise(stem)] or [stem, run[:2]]
    return [*(first + second for first, second in pairwise(run)), *(_IDEOGRAPH.findall(run) if len(run) > 1 else run)]
