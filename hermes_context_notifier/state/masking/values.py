"""Judges how much a value looks like a secret, whatever stands beside it."""

import enum
import functools
import itertools
import re

from . import names


class Look(enum.IntEnum):
    """What a value looks like, from never a secret to surely one."""

    NEVER = 0  # a placeholder, a call, a type, a path, a sentence
    WORD = 1  # swordfish
    PHRASE = 2  # correctHorse, open_sesame, 482913
    MIXED = 3  # hunter2, p@ssword
    UUID = 4
    RANDOM = 5


# The 270 or so commonest pairs of letters: 96% of those in English identifiers, and 40% of those in random text.
_FOLLOWERS = (
    "abcdfgiklmnprstuvwxy baeijlorsuy cacehiklmorstu dadeilorstu eabcdefgiklmnopqrstvwxy faefilorstu gaehilnorsu "
    "haeiortu iabcdefglmnoprstvxz jsu keis ladefilopstuy mabdeimopsuy nacdefgiklnopstuv oabcdfgiklmnoprstuvw "
    "paehiloprstuy qu racdefgiklmnoprstuvy sacehilopstuy tacdefhilmoprstuwy uabcefilmnprst vaei waehinors xceipt "
    "ynpst ze"
)
_USUAL_PAIRS = frozenset(letters[0] + second for letters in _FOLLOWERS.split() for second in letters[1:])
_SYMBOLS = "!@#$%^&*+?~"
_JUDGED = 200  # characters

_PLACEHOLDER = re.compile(
    r"""(?ix)
      \[?redacted | «redacted | \*{3} | x{6} | •{3} | \.\.\. | … | \$\{\{? [\s\w.]+ [}:] | \{\{ | <%= | \$\(\w+[\s)]
    | (?<![a-z]) (?: your | placeholder | change.?(?:me|this|it) | replace.?(?:me|with) | todo | here$ ) (?![a-z])
    | ^(?: < [\w\s|/.:-]+ > | \{ [\w.]* \} | % \w+ % | % \(\w+\) s | __\w+__ | (.)\1+ )$
    """
)
# Regular expressions, format strings, entities, grammars and cipher suites.
_NOTATION = re.compile(
    r"\\[sSdw][*+{]|\[\^.*\]|\(\?[:=!<P]|[aA0]-[zZ9].*\]|&(?:[lg]t|amp|quot|[lr]dquo)\b"
    r"|^\d\*[a-z]+$|%[ds]\W+%|^\W?%(?:\d\$|\d?\.\d+)[dfs]\b|[-_](?:AES|SHA)\d*(?:[-_]|$)"
)
_CODE = re.compile(r"[!&*@$]*(?P<callee>[A-Za-z_][\w$]*(?:(?:\??\.|::|->)[\w$]+)*)!?[(\[<]")
_EXPRESSION = re.compile(
    r"(?=.*[\w$)]\??\.[A-Za-z][a-z]{2}).*(?:[(){}?]|&&|\|\||=[^=])|.*(?:\$\{\w|\{\$[a-z])|\w+(?:\|\w+)+$"
)
_VARIABLE = re.compile(r"(?:\$env:|[$@&*!:%]{1,2})(?P<name>[A-Za-z_][\w.>-]*)")
# A word with symbols and digits added, which only outside a literal is a negation, a pointer or a call.
_DECORATED_WORD = re.compile(r"[!*&][A-Za-z]{4,}\d!*|[A-Za-z]{3,}[(\[](?:\d{4,}[)\]]|\w+[)\]][\w!]+)")
_LOCATION = re.compile(
    r"(?i)[a-z][a-z0-9+]*://|arn:|[\w.+-]+@[\w-]+\.[a-z.]{2,}$|(?:localhost|[\w-]+\.[\w.-]+):\d+$"
    r"|.*\.(?:pem|key|json|txt|ya?ml|env|com|org|net)$|(?-i:[~.]*/[a-z]{3,}/[a-z.]|[a-z]{3,}\.[a-z]{2,3}/)"
)
_PATH = re.compile(r"(?:~|\.\.?|[A-Z]:|\$\w+)?[/\\].*|[\w.@-]+(?:/[\w.:@-]+)+/?")
_KEYWORD = re.compile(
    r"""(?ix)
      true|false|none|null|nil|undefined|yes|required|optional|empty|blank|unset|missing|hidden|masked|default|unknown
    | enabled?|disabled?|(?:in)?valid|(?:in)?correct|wrong|expired|same|include|omit|read|write|inherit|value|data|text
    | str(?:ing!?)?|bytes\d*|bool(?:ean)?|number|int(?:eger)?|any|object|callable|(?:var)?char
    | input|hash|minimum|strong|weak|await|async|function|lambda|self|this
    | (?:u?int|float|utf|sha|base|md|aes|rsa|[hre]s|oauth|argon|pbkdf|ed|x|ipv|pkcs|rfc|erc|v)[-_]?\d+
      [a-z]{0,3}(?:[-_.][a-z0-9]{1,10}){0,3}
    | \d+[-+]?(?:chars?|characters?|digits?|bits?|bytes?|days?|hours?|min(?:ute)?s?)(?:-\w+)*
    | 0x[0-9a-f]{1,8}u?l* | 0x[0-9a-f]{40} | \#[0-9a-f]{3,8}
    | \d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)? | [~^]?\d+(?:[.,]\d+)+(?:-[\w.]+|[a-z]{0,2})
    """
)
# An escape in a URL, a variable, emphasis, an object's address, a version, a member, a product and a negation.
_SYMBOLS_IN_USE = re.compile(
    r"(?:%[\dA-F]{2}.*){2}|%20|^%.*%.*%|^[$@*&%!][A-Za-z_][a-z_]{2}[\w.]*$|^\*.*\*$"
    r"|@(?:[\da-f]{6,8}|v?\d+\.[\d.]+)$|[a-z]\.[a-z]{3}|^\d+\*[a-z]{3}|\*\*$|^%2F|^![a-z]+[A-Z][a-z]+\d$"
)
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_HEX = re.compile(r"(?i)(?:0x)?(?=\d*[a-f])[0-9a-f]{16,}|\d{20,}")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*!*")
_IDENTIFIER = re.compile(r"[^\W\d][\w$]*(?:(?:[?!]?\.|::|->|-)[\w$]+)*[!?]?")
_MIXED = re.compile(rf"(?=.*[^\W\d_])(?=.*\d|.*\w[{_SYMBOLS}]+\w)[\w{_SYMBOLS}=.:/-]+")
_MIXED_WITH_PUNCTUATION = re.compile(r"(?=.*[A-Za-z])(?=.*\d)[^{}|]{8,}")
_CAMEL_CASE = re.compile(r"\W{0,2}[a-z]*+(?:[A-Z][a-z]{2,}+\d{0,3}+|Id){2,}")
_SNAKE_CASE = re.compile(r"\W{0,2}(?:(?:(?:[A-Z]++[a-z]++){1,4}+|[A-Z]++|[a-z]++)\d{0,3}+(?:_++|$)){3,}")
_ONE_WORD = re.compile(r"[A-Za-z][a-z]{1,19}")
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_ENDS_LIKE_A_PASSWORD = re.compile(r"(?<![A-Z])\d\d$|\d[!?]$")
_LETTERS = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{4,}(?![a-z])")
_SENTENCE = re.compile(r"\b(?:the|an?|is|are|be|to|of|in|or|and|for|not|no|must|with|from|if)\b|[^\w ]|^[^a-z]\D*$")


def look(value: str, *, literal: bool) -> Look:
    """Judge `value`. Unless the syntax makes it a `literal`, whatever could be an identifier is taken for one."""
    return _look(value[:_JUDGED].strip(), literal)


@functools.lru_cache(64)  # several rules ask about the same value in turn
def _look(value: str, literal: bool) -> Look:
    if len(value) < (3 if literal and value.isalnum() else 4) or _PLACEHOLDER.search(value) or _NOTATION.search(value):
        return Look.NEVER
    if " " in value:
        return _look_of_words(value)
    if _LOCATION.match(value) or _KEYWORD.fullmatch(value):
        return Look.NEVER
    if literal and _DECORATED_WORD.fullmatch(value) and not is_random(value):
        return Look.PHRASE
    if _is_reference(value):
        return Look.NEVER
    if _UUID.fullmatch(value):
        return Look.UUID
    if is_random(value):
        return Look.RANDOM
    if value.isdigit():
        return Look.PHRASE if len(value) < 10 else Look.MIXED
    if _PATH.fullmatch(value):
        return Look.NEVER
    if _IDENTIFIER.fullmatch(value) and not _ENDS_LIKE_A_PASSWORD.search(value):
        joined = re.search(r"[_.:>]|[a-z][A-Z]", value)
        could_be_code = not literal or "." in value or (value.isalpha() and not joined)
        if _CONSTANT.fullmatch(value) or (could_be_code and names.is_label(value)) or (joined and not literal):
            return Look.NEVER
        if joined and not _MIXED.fullmatch(value):
            return Look.PHRASE
    if _MIXED.fullmatch(value) or (literal and _MIXED_WITH_PUNCTUATION.fullmatch(value) and not is_words(value)):
        return Look.MIXED if len(value) >= 6 else Look.PHRASE
    return Look.WORD if _WORD.fullmatch(value) else Look.NEVER


def is_random(value: str) -> bool:
    """Return whether `value` changes between letters, cases, digits and symbols more often than words and names do."""
    value = value[:_JUDGED]
    if _HEX.fullmatch(value):
        return True
    if len(value) < 8 or not value.isascii() or sum(map(str.isalpha, value)) < 3 or is_words(value):
        return False
    pairs = unusual = 0
    for first, second in itertools.pairwise(value):
        if first.isalpha() and second.isalpha():
            unusual += (first.islower() and second.isupper()) or (first + second).lower() not in _USUAL_PAIRS
        elif first in _SYMBOLS or second in _SYMBOLS or (first + second).isalnum():
            if (first + second).isdigit():
                continue
            unusual += 1
        else:
            continue
        pairs += 1
    if _ONE_WORD.fullmatch(value) and sum(map(value.count, "aeiouy")) >= len(value) * 0.3:
        return unusual >= max(8, pairs * 0.65)  # it may be a word of another language
    return unusual >= 5 and unusual >= pairs * (0.4 if len(value) >= 16 else 0.5)


def has_every_kind(value: str) -> bool:
    """Return whether `value` has capitals, small letters, digits and a symbol, as a password's rules demand."""
    has_all = " " not in value and all(re.search(kind, value) for kind in ("[!@#$%^&*]", r"\d", "[A-Z]", "[a-z]"))
    return has_all and not (_PLACEHOLDER.search(value) or _LOCATION.match(value) or _SYMBOLS_IN_USE.search(value))


def is_generated(value: str) -> bool:
    """Return whether `value` is a password by its look alone, and so no id, hash, word or address."""
    if not 8 <= len(value) <= _JUDGED or " " in value or _PATH.fullmatch(value) or _LOCATION.match(value):
        return False
    is_mixed = value.lower() != value != value.upper() and not re.search(
        r"^\*\*.*\*\*$|^%.*%.*%|[(=].", value.rstrip("=")
    )
    return has_every_kind(value) or (is_mixed and is_random(value))


def is_reference_number(value: str) -> bool:
    """Return whether `value` is written as tickets and bookings are: in a few capitals and digits."""
    return re.fullmatch(r"(?:[A-Z\d]{1,14}[-/]){0,4}[A-Z\d]{1,14}", value) is not None


def is_distinctive(value: str) -> bool:
    """Return whether `value`, which is a secret in one place, can be nothing else in another."""
    if not 6 <= len(value) <= 2000 or "REDACTED" in value:
        return False
    if value.isdigit():
        return len(set(value)) > 2 and value not in "01234567890"
    if re.fullmatch(r"[^\W\d]+(?:[ .-][^\W\d]+)*", value) and not is_random(value):  # words, so there must be several
        shortest = 10 if re.search("[a-z][A-Z]|_", value) else 16 if re.search("[ .-]", value) else 24
        return len(value) >= shortest and not names.is_label(value)
    return not _KEYWORD.fullmatch(value)


def is_words(value: str) -> bool:
    """Return whether most of `value` is words, however they are joined or shortened."""
    if _SNAKE_CASE.fullmatch(value):
        return True
    if _CAMEL_CASE.fullmatch(value) and sum(map(_is_pronounceable, _LETTERS.findall(value))) >= 2:
        return True
    words = [word for word in _LETTERS.findall(value) if len(word) > 3 and _is_pronounceable(word)]
    return sum(map(len, words)) >= 0.6 * sum(map(str.isalnum, value))


def _is_reference(value: str) -> bool:
    """A call, a subscript, a generic type, an expression or a variable. A random password can begin like these."""
    if _EXPRESSION.match(value):
        return True
    if call := _CODE.match(value):
        named = re.search(r"[a-z_.]{4}|^[A-Z]{4,}$", call["callee"]) is not None
        return named or not (is_random(value) or re.search(r"[)\]>]\w", value))
    variable = _VARIABLE.fullmatch(value)
    return variable is not None and not is_random(variable["name"]) and not re.search(r"[a-z]\d\d+$", value)


def _is_pronounceable(word: str) -> bool:
    return all(first + second in _USUAL_PAIRS for first, second in itertools.pairwise(word.lower()))


def _look_of_words(value: str) -> Look:
    words = value.split()
    if re.fullmatch(r"(?:[a-z]{4} ){3}[a-z]{4}", value):  # an app password
        return Look.RANDOM if is_random("".join(words)) else Look.NEVER
    if len(words) <= 3 and any(len(word) >= 12 and look(word, literal=True) == Look.RANDOM for word in words):
        return Look.MIXED
    return Look.NEVER if _SENTENCE.search(value) or names.is_label(value) else Look.WORD
