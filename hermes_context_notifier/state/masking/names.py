"""Finds the names that secrets go by, in identifiers and in the prose of Hermes' languages."""

import enum
import functools
import re
from collections.abc import Iterator


class Kind(enum.Enum):
    """What a name says about the value beside it."""

    PASSWORD = enum.auto()  # chosen by a person, so it may be weak
    CODE = enum.auto()  # a few digits: a PIN, or a code that was sent
    TOKEN = enum.auto()  # issued by a service
    PERMIT = enum.auto()  # a boarding pass or a prior authorization, unless its value says otherwise
    KEY = enum.auto()  # often something else
    FIELD = enum.auto()  # `key` by itself in code or data, where it mostly holds a record's id


# Each kind's words: the stems to search for, and the pattern that the whole word must fit.
_ENGLISH = {
    Kind.PASSWORD: (
        "pass pasw pw secret faire",
        r"\w*(?:pas(?:s?word|swd|sphrase|scode)|secret(?:key)?)|requirepass|\w+pwd",
    ),
    Kind.CODE: ("pin otp cvv cvc code", r"pin(?:code)?|t?otp|cv[vc]"),
    Kind.TOKEN: (
        "token cred bearer cookie auth",
        r"\w*(?:token|(?:api|access|private|auth|app|master|license)keys?)|passwords|secrets|cred(?:ential)?s?|bearer"
        r"|cookies?|authori[sz]ation|(?:db|user|admin|root|ssh|smtp|store|key|my)?pass|pwd?|masterauth",
    ),
    Kind.KEY: (
        "key jwt psk salt _pat",
        r"(?!(?:mon|don|tur|hoc|joc|whis|hot|pub)key)\w*keys?|tokens|auth|jwt|psk|salt|pat",
    ),
}
# A stem stands for each word that begins with it, since most of these languages add endings.
_TRANSLATED = {
    Kind.PASSWORD: "passwort passwört kennwort contrase senha wagwoord parola jelsz şifre sifre asfhoca "
    "密码 密碼 口令 パスワード 暗証番号 비밀번호 비번 암호 парол المرور السر",
    Kind.TOKEN: "geheim zugangsd segre jeton schlüssel schluessel clave chave chiave clé sleutel anahtar kulcs "
    "eochair titok comhartha belirte 密钥 密鑰 秘钥 金鑰 令牌 權杖 凭证 憑證 キー トークン シークレット 鍵 "
    "키 토큰 시크릿 ключ токен секрет مفتاح رمز",
}
# Two words that make a name together.
_PAIRS = {
    Kind.PASSWORD: r"(?:de|palavra) passe|pass (?:word|phrase)|secret key|(?:db|database|smtp|mail|admin|root) pass"
    r"|focal faire|(?:wifi|wlan|security|vpn|ipsec) psk",
    Kind.CODE: r"(?:pin|otp|verification|security|recovery|backup|access|login|fa|mfa|factor|time|sms|digit|door"
    r"|alarm|in|gate|unlock|authentication|authenticator) codes?|pin number",
    Kind.TOKEN: r"(?:api|access|account|encryption|master|private|signing|licen[sc]e|subscription|app|auth) keys?",
}
# A word before or after a name that turns it into something about a secret, or into no secret at all.
_NOT_AFTER = re.compile(
    r"public|pub|cache|partition|sort|foreign|idempotency|row|object|page|next|continuation|lookup|dedupe?|routing"
    r"|pad|eos|bos|unk|max|hashed|has|is|show|hide|forgot|websocket|recv"
)
_NOT_BEFORE = re.compile(
    r"(?:path|file(?:name)?|dir|url|uri|endpoint|host|(?:user)?name|id|arn|ref|type|kind|mode|method|provider|ttl"
    r"|enabled|count|len(?:gth)?|size|limit|hash|digest|fingerprint|prefix|pattern|regex|re|chars|format|field|label"
    r"|algorithm|version|env|var|error|policy|address)s?"
)
# After any other word, "pass" and "authorization" are a ticket and a permission.
_LOGIN = re.compile(
    r"|the|my|y?our|new|old|and|with|is|db|database|smtp|e?mail|admin|root|user|login|wifi|fi|ssh|s?ftp|vpn|sudo|mysql"
    r"|proxy|router|server|temp|header|http|[a-z]|set|export|const|let|var"
)
_HARDWARE = re.compile(r"\b(?:gpio|led|version|map|postal|area|cs|clk|data|reset|input|output)$")
_POSTAL = re.compile(r"(?i)\b(?:(?<!mail )address|deliver\w*|postal|shipping|road|street|area)\b")
_VARIANT = re.compile(r"\d+|prod(?:uction)?|dev|stag(?:e|ing)|test|live|old|new|value|base|str(?:ing)?|confirm\w*")

_STEMS = [stem for stems, _ in _ENGLISH.values() for stem in stems.split()] + " ".join(_TRANSLATED.values()).split()
_ASCII_STEMS = [stem for stem in _STEMS if stem.isascii() and not re.match("pass.", stem)]
_OTHER_STEM = re.compile("|".join(stem for stem in _STEMS if not stem.isascii()))
_WHOLE_WORDS = [(kind, re.compile(pattern)) for kind, (_, pattern) in _ENGLISH.items()] + [
    (kind, re.compile(rf"\w*?(?:{stems.replace(' ', '|')})\w{{0,6}}")) for kind, stems in _TRANSLATED.items()
]
_WHOLE_PAIRS = [(kind, re.compile(pattern)) for kind, pattern in _PAIRS.items()]

_LETTER = "0-9A-Za-z_\u00c0-\u024f\u0400-\u04ff\u0620-\u065f"  # of the scripts that put spaces between words
_REST = re.compile(rf"(?:[.-]?[{_LETTER}]){{0,60}}")
_REVERSED_START = re.compile(rf"([{_LETTER}.-]*)(?: ([A-Za-z]+))?")
_WORDS = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+|\d+")


def find(text: str) -> Iterator[tuple[Kind, int, int]]:
    """Yield the kind, start and end of each secret's name in `text`, in order."""
    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    stems = [] if text.isascii() else [stem.span() for stem in _OTHER_STEM.finditer(lowered)]
    for stem in filter(lowered.__contains__, _ASCII_STEMS):
        at = lowered.find(stem)
        while at >= 0:
            stems.append((at, at + len(stem)))
            at = lowered.find(stem, at + 1)
    end = 0
    for stem_start, stem_end in sorted(stems):
        if stem_start < end:
            continue
        before = _REVERSED_START.match(text[max(0, stem_start - 60) : stem_start][::-1])
        rest = _REST.match(text, stem_end)
        assert before and rest
        start = stem_start - len(before[1])
        end = stem_end if text[stem_start] >= "\u3000" else rest.end()
        kind = _kind(text[start:end], (before[2] or "")[::-1].lower())
        if kind and not (kind is Kind.CODE and _is_postal(text, start, end)):
            yield kind, start, end


def _is_postal(text: str, start: int, end: int) -> bool:
    """Return whether the name at `start:end` is a PIN beside an address, which in India is the postal code."""
    return "pin" in text[max(0, start - 4) : end].lower() and bool(_POSTAL.search(text, max(0, start - 80), end + 50))


def is_label(value: str) -> bool:
    """Return whether `value` itself names a secret, as a variable, a caption or a field does."""
    return value != "secret" and next(find(value), None) is not None


@functools.lru_cache(4096)
def _kind(name: str, word_before: str) -> Kind | None:
    if name in ("key", "keys", "Key") and not word_before:
        return Kind.FIELD
    if name.lower() in ("pass", "authorization", "authorisation") and not _LOGIN.fullmatch(word_before):
        return Kind.PERMIT
    if name == "psk":  # a network's password; in capitals, it is mostly part of a protocol's name
        return Kind.PASSWORD
    if name == "Secret" or (name == "secret" and word_before in ("the", "a", "my", "our", "your", "one", "real")):
        return Kind.TOKEN  # in a heading or a sentence, it is rarely a password's name
    if not name.isascii():
        name = name.replace("İ", "i").lower()
    words = [word_before, *(word.lower() for word in _WORDS.findall(name))]
    for at in range(len(words) - 1, 0, -1):
        pair = f"{words[at - 1]} {words[at]}"
        kind = next((kind for kind, pattern in _WHOLE_PAIRS if pattern.fullmatch(pair)), None) or next(
            (kind for kind, pattern in _WHOLE_WORDS if pattern.fullmatch(words[at])), None
        )
        if kind is None:
            continue
        after = words[at + 1 :]
        if kind is Kind.CODE and (after or _HARDWARE.search(" ".join(words[:at]))):
            return None
        if after and _NOT_BEFORE.fullmatch(after[-1]):
            return None
        if words[at - 1] == "design":
            return Kind.FIELD
        if _NOT_AFTER.fullmatch(words[at - 1]) and (at > 1 or words[0] == "public"):
            return None
        if all(map(_VARIANT.fullmatch, after)):
            return kind
        return Kind.TOKEN if kind is Kind.PASSWORD and name.isupper() else Kind.KEY
    return None
