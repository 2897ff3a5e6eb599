"""Names a continuation after its parent, in the parent's script."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

from ..core.errors import Refusal
from ..masking import mask
from ..text.printable import CONTROLS
from ..text.transcript import clip

MAX_TITLE = 100  # Hermes refuses a longer one
MAX_MARKER = 40
_MAX_TRIES = 100_000
_UNTITLED = "Untitled"

_ARABIC_ZERO, _PERSIAN_ZERO = "\u0660", "\u06f0"
# Language: the marker, and the zero of the digits that it is written with.
_MARKERS = {
    "en": (" (cont. {n})", "0"),
    "fa": (" — ادامه {n}", _PERSIAN_ZERO),
    "ar": (" (الجزء {n})", _ARABIC_ZERO),
    "ur": (" (حصہ {n})", _PERSIAN_ZERO),
    "he": (" (המשך {n})", "0"),
    "zh": ("（续 {n}）", "0"),
    "zh-Hant": ("（續 {n}）", "0"),
    "ja": ("（続き {n}）", "0"),
    "ko": (" (계속 {n})", "0"),
    "ru": (" (часть {n})", "0"),
    "uk": (" (частина {n})", "0"),
    "bg": (" (част {n})", "0"),
}
# Only known words count up: "(Windows 11)" and "#42" are part of a title.
_KNOWN = (*(marker for marker, _ in _MARKERS.values()), " (part {n})", " (continued {n})", " (ادامه {n})")

# Joiners (U+200C, U+200D) are spelling in Persian and in emoji, so they stay.
_INVISIBLE = re.compile(CONTROLS.pattern + r"|[\u061c\u200b\u200e\u200f\u2060-\u2065\ufff9-\ufffc]")
_SCRIPTS = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK"}
_KANA = re.compile("[\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d]")


def continuation_title(parent_title: str, *, taken: Callable[[str], bool], marker: str | None = None) -> str:
    """The first title after `parent_title` that is not `taken`.

    `marker` is the operator's own word. `{n}` in it places the number, and it is put in
    parentheses unless it opens with punctuation of its own.
    """
    own = _own_marker(marker or "")
    title = _tidy(mask(_tidy(parent_title)).text)
    base, last = title or _UNTITLED, 1
    template, zero = _MARKERS[_language(own.replace("{n}", "") if own else base[:1000])]
    for known in (own, *_KNOWN) if own else _KNOWN:
        if found := _pattern(known).search(title, max(0, len(title) - MAX_TITLE)):
            base, last = title[: found.start()].rstrip(), int(found["n"])
            if own in ("", known):  # go on as it was written, in the same digits
                template = f"{title[len(base) : found.start('n')]}{{n}}{title[found.end('n') :]}"
                zero = chr(ord(found["n"][0]) - int(found["n"][0]))
            break
    template = own or template
    for number in range(last + 1, last + 1 + _MAX_TRIES):
        suffix = template.replace("{n}", "".join(chr(ord(zero) + int(digit)) for digit in str(number)))
        candidate = (clip(base, MAX_TITLE - len(suffix)) + suffix).strip()
        if not taken(candidate):
            return candidate
    raise Refusal.of("titles_taken")


def _tidy(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", " ".join(text.split())).split())


def _own_marker(word: str) -> str:
    word = _tidy(word)
    if not word:
        return ""
    if len(word) > MAX_MARKER:
        raise Refusal(f"the marker is longer than the limit of {MAX_MARKER} characters")
    if word.count("{n}") > 1:
        raise Refusal("the marker can place the number only once, but has {n} more than once")
    if "{n}" not in word:
        return f" ({word} {{n}})"
    if word.startswith("{n}") or not unicodedata.category(word[0]).startswith("P"):
        return f" ({word})"
    return word if unicodedata.east_asian_width(word[0]) in "FW" else f" {word}"


def _pattern(template: str) -> re.Pattern[str]:
    """Matches the marker at a title's end, also as people retype it."""
    loose = {" ": " ?", ".": r"\.?", "—": "[—–-]"} | dict.fromkeys("(（", "[(（]") | dict.fromkeys(")）", "[)）]")
    before, after = ("".join(loose.get(c, re.escape(c)) for c in part) for part in template.split("{n}"))
    return re.compile(rf"{before}(?P<n>\d{{1,9}}){after}$", re.IGNORECASE)


def _language(text: str) -> str:
    """A key of `_MARKERS`. English wherever the letters do not tell a language whose word we know."""
    weights: Counter[str] = Counter()
    for letter in filter(str.isalpha, unicodedata.normalize("NFKC", text)):
        script = unicodedata.name(letter, "?").split()[0]
        script = _SCRIPTS.get(script, script)
        weights[script] += 3 if script in ("CJK", "HANGUL") else 1  # one such letter says about as much as three
    total = weights.total()
    del weights["LATIN"]
    # Titles in other scripts are full of Latin product names, so a quarter is enough.
    script = next((name for name, weight in weights.most_common(1) if weight * 4 >= total), "")
    if script == "ARABIC":
        return _in_arabic_script(text)
    if script == "CYRILLIC":
        return _in_cyrillic(text.lower())
    if script == "CJK":
        return "ko" if weights["HANGUL"] else _in_han(text)
    return {"HANGUL": "ko", "HEBREW": "he"}.get(script, "en")


def _in_arabic_script(text: str) -> str:
    if re.search("[ټځڅډړږښګڼېۆێڕڵەۇۈڭٻڄڏڪ]", text):  # Pashto, Kurdish, Uyghur, Sindhi
        return "en"
    if re.search("[ٹڈڑںےہھ]", text):
        return "ur"
    persian = len(re.findall("[پچژگ\u06a9\u06cc\u200c\u06f0-\u06f9]", text))
    arabic = len(re.findall(r"[ةىإ\u0660-\u0669]|\bال", text))
    return "fa" if persian and persian >= arabic else "ar"


def _in_cyrillic(text: str) -> str:
    if re.search("[ђѓѕјљњћќўџ\u0460-\u048f\u0492-\u052f]", text):  # Serbian, Belarusian, Kazakh and others
        return "en"
    if re.search("[іїєґ]", text):
        return "en" if re.search("[ыэё]", text) else "uk"
    return "bg" if re.search("ъ[бвгджзклмнпрстфхцчшщ]", text) else "ru"


def _in_han(text: str) -> str:
    """Without kana, tell by which country's character set holds every character."""
    if _KANA.search(text):
        return "ja"
    han = "".join(re.findall("[\u4e00-\u9fff]", text))
    for language, encoding in (("zh", "gb2312"), ("zh-Hant", "big5"), ("ja", "shift_jis")):
        if b"?" not in han.encode(encoding, "replace"):
            return language
    return "zh"
