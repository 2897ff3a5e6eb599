"""Finds the secrets that need no name: private keys, vendors' keys, and passwords in URLs and commands.

Escapes in tool text are first decoded where they stand, at any depth, without parsing. So JSON may be nested in a
string, cut short or wrapped in other text. A span never splits an escape.
"""

import bisect
import functools
import itertools
import re
import string
from collections.abc import Iterator

from ...host import redactor
from .values import Look, has_every_kind, is_generated, is_random, is_words, look

Span = tuple[int, int]

_COLOUR = r"\[[0-9;]{0,20}[mK]"
_INVISIBLE = "\x1b\u200b\u2060\ufeff"
_ESCAPE = re.compile(
    rf"""(\\\\*+(?:(?:u001[bB]|x1b){_COLOUR}|u[0-9a-fA-F]{{4}}|[nrtbf"'/])?|\x1b{_COLOUR}|\u200b|\u2060|\ufeff)"""
)
_CHARACTERS = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "'": "'", "/": "/"}


_PRIVATE_KEY_START = re.compile(r"-----BEGIN[A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----")
_PRIVATE_KEY = re.compile(
    _PRIVATE_KEY_START.pattern
    + r"""(?:(?:[^-"]|-(?!----)|"(?=[\s+]++"|\s*\n[^\n"]*"[A-Za-z0-9+/-]{5}))*+-----END[A-Z0-9 ]{0,40}-----"""
    # Without an end line the key was cut short: take what still looks like its body.
    + r"|(?:[\s>+-]*+(?:\d+[|\t])?[A-Za-z0-9+/=]{16,}+)*+)"
)
# The common vendors, for where Hermes is not installed, and a few that it does not know.
_VENDOR_KEY = re.compile(
    r"(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|xapp-|[sr]k_(?:live|test)_|AIza|GOCSPX-|whsec_)[\w-]{12}"
    r"|(?:hf_|npm_|gsk_|xai-|pypi-|shpat_)[A-Za-z0-9]{20}|A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{10,}+\.[\w=-]{4,}+\."
    r"|AGE-SECRET-KEY-1[A-Z0-9]{20}"
)
_KEY = re.compile(r"[\w-]++(?:\.[\w-]{6,}+){0,3}(?:={1,2}(?![\w\"'$]))?", re.ASCII)
_NOT_JUST_WORDS = re.compile(r"[A-Za-z0-9]{16}|[_-][A-Za-z0-9]{12}|\d[A-Za-z]*\d|[A-Z][a-z]?[A-Z][a-z]{0,2}[A-Z]")
_KEY_CHARACTERS = (string.ascii_letters + string.digits + "_-").encode()
_AS_X = bytes(ord("x") if byte in _KEY_CHARACTERS else ord(" ") for byte in range(256))
_LONG_RUN = re.compile(b"x" * 13 + b"x*")

_ARGUMENT = r"""(?:'|"(?![,:}\]]))?(?P<value>[^\s"']+)(?<![;`])"""
_LAST_ARGUMENT = r"""[^,()\n]{1,100}, ?["'](?P<value>[^\s"']{1,200})["']\)"""
# From a program's name to one of its flags: no further than the command goes, which a quoted `;` or `|` does not end.
_TO_A_FLAG = (
    r"""(?:\.exe)?["']?(?=\s)(?>[ \t]*+(?:[^\s"';|&]{1,200}+|'[^'\n]{0,200}+'|"[^"\n]{0,200}+"|["']|&(?!&)"""
    r"|(?<=\\)\r?\n|\n(?=[ \t]++--?\w))){0,60}?(?:[ \t]++|(?<=\n))"
)
_MYSQL = r"mysql(?<![\w.-]mysql)(?:(?<!/mysql)|(?<=bin/mysql)|(?<=\./mysql))(?:[a-z]{2,10}|_upgrade)?"
_FLAG = r" -[^\s;|]{1,100}+(?: [^\s;|&-][^\s;|]{0,100}+)?"
_USER_AND_PASSWORD = (
    rf"(?:mysql|mariadb|python|rsync|wget|docker run)[\w.-]{{0,10}}+(?:{_FLAG}){{1,12}}"  # their -p is something else
    rf"| (?:-[uU] |--user(?:name)?[ =])[^\s;|/-][^\s;|/]{{0,100}}+(?:{_FLAG}){{0,6}}? -[pP] "
    rf"(?!-|\S{{0,100}}(?::\d|\.[a-z]{{2,4}}(?!\S))){_ARGUMENT}"  # no port and no file
)
_DATABASE = "|".join(f"(?<={end}://)" for end in ("sql", "postgres", "db", "srv", "redis", "rediss", "amqp", "amqps"))
_WITH_A_SLASH = (
    r"[\w+-]{0,200}+:(?!\d{1,5}/|[$%]|(?i:port)/)(?P<value>[\w+=!#$%^&*.~-]{0,200}+/[\w+=!#$%^&*.~/-]{0,200}+)@"
)
_SEED_WORD = r"(?!(?:the|and|for|with|are|not|was|from|your|has)\b)[a-z]{3,8}+\b"
_SEED_PHRASE = (
    r"""(?i:mnemonic|(?:seed|recovery)[ _-]?phrase)\w{0,20}+(?: is)?[\s"'`*:=]{1,20}+"""
    rf"(?P<value>{_SEED_WORD}(?: {_SEED_WORD}){{11,23}})"
)
# Programs that take a password after a flag of their own, and the flag.
_PASSWORD_FLAGS = {
    "zip": "-P ?", "7z": "-p", "rar": "-h?p", "ldaps": "-w ", "ldapm": "-w ", "ldapa": "-w ", "ldapw": "-w ",
    "sqlcmd": "-P ?", "bcp": "-P ?", "mongo": "-p ",
    "mosquitto_": "-P ", "ipmitool": "-P ", "ssh-keygen": "-[NP] ", "openssl": "(?:-k |-pass(?:in|out)? pass:)",
    "-password": "-w ", "keychain": "-p ", "useradd": "-p ", "mariadb": "-p", "cqlsh": "-p ", "snmp": "-[AXc] ",
    "freerdp": "/p:", "secret set": "(?:-b|--body) ",
}  # fmt: skip
# Commands that take one in a certain place, and what stands before that.
_NAME = r""" (?:"[^"\n]{1,100}+"|[^\s-]\S{0,200}+)"""
_PASSWORD_PLACES = {
    "htpasswd": rf"(?: -\w++)++(?:{_NAME}){{1,2}}", "net user": rf"{_NAME}(?= \S++ /)", "wpa_passphrase": _NAME,
    "rabbitmqctl": rf" (?:add_user|change_password){_NAME}", "mosquitto_passwd": rf"(?: -\w++)++{_NAME * 2}",
    "mc alias set": _NAME * 3, "ConvertTo-SecureString": "(?: -String)?", "wifi connect": f"{_NAME} password",
    "-setairportnetwork": _NAME * 2, "/user:": r"\S{1,100}+", "vault ": "(?:login|operator unseal)",
    "snmp-server community": "",
}  # fmt: skip
_TAKES_A_SECRET = (
    r"(?:su(?:do)?(?: -\w++)*? -\w*S|(?!grep|tee|cat|sed|awk|mail)[^|;&\n]{0,200}?"
    r"(?:\b(?:login|(?<![/.])(?:ch|smb)?passwd|kinit|cryptsetup|su|unlock|secrets?)(?![\w./-])"
    r"|-(?:password|passphrase|token|stdin)\b))"
)
_INPUT = r"""["']?(?:[\w.-]{1,40}:(?!/))?(?P<value>(?<=')[^']{1,500}?|(?<=")[^"]{1,500}?|[^\s"'|]{1,500}+)"""
_PIPED = (
    r"""(?:echo(?: -[ne]+)?|printf(?: ["']?%s\s?["']?)?) """
    rf"""{_INPUT}\n?["']? ?\| ?+{_TAKES_A_SECRET}"""
)
_HERE = re.compile(rf"""<<(?:< ?|-? ?["']?\w++["']?\n){_INPUT}(?=["'\s]|$)""")
_BEFORE_HERE = re.compile(rf"""(?:^|[\n|;&"] ?+){_TAKES_A_SECRET}[^|;&\n<>]*+\Z""")
_LOGIN = (
    r"(?i:log-?ins?|cred(?:ential)?s|sign[ -]in|log in|zugang\w*|user(?:name)? ?(?:/|and|&) ?pass(?:word)?)\b"
    r"""[^\n:/]{0,40}?[:* ]++[`"']?(?![A-Z]{2,5}\b)[\w.@+\\-]{2,60}+[`"']?(?: / |/(?![a-z]*\d?[_.])|:| \| )[`"']?"""
    r"""(?P<value>[^\s"'`/]{1,200}(?<![.,;)]))(?![^\s"'`.,;)])"""
)
# An id follows the name of its collection. A key follows the version, or a word for what it opens.
_IN_A_PATH = (
    r"://(?:(?:(?<=rtmp://)|(?<=rtmps://))[\w.:-]{1,200}+/\w{1,20}+|api\.[\w.-]{1,100}+"
    r"|(?:[\w.-]{0,100}[.-])?(?:(?:web)?hooks?|rpc|ping|quiknode)\b[\w.:-]{0,100}+(?:/[\w.@-]{1,100}+){0,6}?"
    r"|[\w.:-]{1,200}+(?:/[\w.@%-]{1,100}+){0,6}?(?:(?=/private-)|/(?i:v\d[\w.]{0,4}|api|rpc|ws|forecast|ping|push"
    r"|(?:web)?hooks?(?:/\d++)?|[\w-]{0,20}(?:key|token|secret|reset|password|invite|verify|magic)(?:-\w{1,10})?)))"
    r"/(?:private-)?+(?P<value>[\w%+=~-]{16,}+)(?!\.\w)"
)
_PGPASS = (
    r"""(?m)(?:^|(?<=["'|\t]))(?:[\w.-]{1,200}+(?<!\.py)(?<!\.[jt]s)|\*):(?:\d{4,5}|\*)"""
    r"""(?::(?:[A-Za-z_][\w.@-]{0,60}+|\*)){2}:(?P<value>[^\s"']++)(?=["'\r]|$)"""
)
_USER_FLAG = r""" (?:-u|-a|--(?:proxy-)?user|--auth|--creds)[ =]["']?[\w.@-]{1,60}+[:,](?P<value>[^\s"']++)"""
_ORACLE = r"""(?:sqlplus(?: -\w++)* |oracle:thin:)\w++/"?(?P<value>[^\s"]{1,200}?)"?(?:@[\w./:-]++)?(?![^\s"'])"""
# What to search for first, the pattern, and the least that its value must look like.
_IN_PLACE = [
    (hint, re.compile(pattern), least)
    for hint, pattern, least in (
        ("://", r"""://[^\s:/@"]{0,200}:(?P<value>[^\s/"]{1,500})@""", Look.WORD),
        ("://", f"://(?:{_DATABASE}){_WITH_A_SLASH}", Look.NEVER),
        ("://", f"://{_WITH_A_SLASH}", Look.RANDOM),
        ("://", r"""://(?P<value>[^\s:/@"]{12,500})(?::[\w-]{0,20})?@""", Look.UUID),
        ("://", r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<value>[\w/-]{8,})", Look.MIXED),
        ("=", r"[?&](?i:code|appid|session(?:_?id)?|sig|(?:x-\w+-)?signature)=(?P<value>[\w%+/=.~-]{12,})", Look.UUID),
        ("SG.", r"\b(?P<value>SG\.[\w-]{10,}+(?:\.[\w-]++)?)", Look.RANDOM),
        (":", r":(?<=\d{8}:)(?P<value>[\w-]{30,})", Look.RANDOM),  # a Telegram bot's token
        ("hv", r"(?P<value>hv[sbr]\.[\w-]{20,}+)", Look.RANDOM),  # HashiCorp Vault
        *((hint, _SEED_PHRASE, Look.NEVER) for hint in ("nemonic", "NEMONIC", "hrase", "HRASE")),
        ("curl", rf"""curl{_TO_A_FLAG}(?:-u|--user)[ =]?["']?[^\s:"]{{1,100}}:(?P<value>[^\s"']++)""", Look.WORD),
        ("mysql", rf"{_MYSQL}{_TO_A_FLAG}-p(?!(?:rint[0f]?|rune|erm|ath)\b){_ARGUMENT}", Look.WORD),  # not find's
        ("sshpass", rf"sshpass -p ?{_ARGUMENT}", Look.WORD),
        ("redis-cli", rf"redis-cli{_TO_A_FLAG}-a {_ARGUMENT}", Look.WORD),
        (" login ", rf" login{_TO_A_FLAG}-p {_ARGUMENT}", Look.MIXED),
        *((hint, _USER_AND_PASSWORD, Look.MIXED) for hint in (" -u ", " -U ", " --user")),
        *((name, rf"{name}[\w-]{{0,12}}+{_TO_A_FLAG}{f}{_ARGUMENT}", Look.WORD) for name, f in _PASSWORD_FLAGS.items()),
        *((name, rf"{name}{between} {_ARGUMENT}", Look.PHRASE) for name, between in _PASSWORD_PLACES.items()),
        *((hint, _PIPED, Look.WORD) for hint in ("echo ", "printf ")),
        *((hint, _ORACLE, Look.WORD) for hint in ("sqlplus", "oracle:")),
        ("://", _IN_A_PATH, Look.UUID),
        ("-U ", r"""-U ["']?[\w.\\/@-]{1,60}+%(?P<value>[^\s"']++)""", Look.WORD),  # Samba's
        (" -", _USER_FLAG, Look.UUID),
        ("@tcp(", r""":(?P<value>[^\s:"']{1,200})@tcp\(""", Look.WORD),
        ("AUTH ", r"""AUTH (?:(?:PLAIN|LOGIN|default) )?(?P<value>[^\s"']++)""", Look.UUID),
        ("in as ", rf"in as \S{{1,100}}+ (?:with|using) {_ARGUMENT}(?<![.,])", Look.UUID),
        ("admin", r"""admin(?: / |:)(?P<value>[^\s"'/]++)""", Look.UUID),
        ("jwt.", r"""jwt\.\w{4,6}\((?:\{[^{}]{0,300}+\}|\w++), ?["'](?P<value>[^\s"']++)""", Look.WORD),
        ("WIFI:", r"WIFI:(?:[A-Z]:[^;\n]{0,100}+;){1,3}P:(?P<value>[^;\n]++)", Look.WORD),
        ("login(", rf"login\({_LAST_ARGUMENT}", Look.MIXED),
        ("getConnection(", rf"getConnection\([^,\n]{{1,200}}, ?{_LAST_ARGUMENT}", Look.MIXED),
        ("IDENTIFIED", r"""IDENTIFIED (?:WITH \w+ )?BY '(?P<value>[^\s"']++)""", Look.WORD),
    )
]
# Patterns that are too slow to try everywhere, each after what a line must have for it.
_ON_A_LINE = [
    (re.compile(hint), re.compile(pattern), least)
    for hint, pattern, least in (
        (r":(?:\d{4,5}|\*):[A-Za-z_*]", _PGPASS, Look.MIXED),
        (r"og[ -]?in|OGIN|red(?:ential)?s|ign[ -]in|ugang|/ ?pass", _LOGIN, Look.MIXED),
    )
]
_ANY_FLAG = re.compile(r""" -[pPwak] ["']?(?P<value>[^\s"']{8,200}+)""")
_SYMBOL = re.compile(r"[!@#$%^&*](?:(?<=[A-Za-z0-9].)|(?=[A-Za-z0-9]{7}))")
_WITH_A_SYMBOL = re.compile(
    r"""(?<![^\s"'`:=,(>])(?=[\w+?~.-]{0,64}+[!@#$%^&*])(?>[\w!@#$%^&*+?~.-]{8,64}(?<![.?]))(?![^\s"'`,;).?<])"""
)
_ABOUT_LOGGING_IN = re.compile(
    r"(?i)pass|pw|secret|log(?:ged)?.?[io]n|sign.?in|user|admin|root|auth|cred|unlock|wi.?fi"
)
_HINTS = {hint for hint, _, _ in _IN_PLACE}


def holds_private_key(text: str) -> bool:
    """Return whether `text` has the first line of a private key."""
    return "PRIVATE KEY" in text and _PRIVATE_KEY_START.search(text) is not None


def find(text: str) -> Iterator[Span]:
    """Yield the span of each secret in `text` that its own form gives away."""
    if "PRIVATE KEY" in text:
        yield from (key.span() for key in _PRIVATE_KEY.finditer(text))
    hints = set(filter(text.__contains__, _HINTS))
    for hint, pattern, least in _IN_PLACE:
        if hint in hints:
            for match in pattern.finditer(text):
                if match["value"] and look(match["value"], literal=True) >= least:
                    yield match.span("value")
    for cue, pattern, least in _ON_A_LINE:
        for start, end in _surroundings(cue, text):
            matches = pattern.finditer(text, start, end)
            yield from (match.span("value") for match in matches if look(match["value"], literal=True) >= least)
    for given in _HERE.finditer(text):
        command = text[max(0, given.start() - 200) : given.start()].rpartition("<")[2]
        if _BEFORE_HERE.search(command) and look(given["value"], literal=True) >= Look.WORD:
            yield given.span("value")
    yield from (flag.span("value") for flag in _ANY_FLAG.finditer(text) if is_generated(flag["value"]))
    for word in (each for line in _surroundings(_SYMBOL, text) for each in _WITH_A_SYMBOL.finditer(text, *line)):
        near = max(0, word.start() - 80), word.end() + 40
        if has_every_kind(word[0]) and _ABOUT_LOGGING_IN.search(text, *near):
            yield word.span()
    yield from _vendor_keys(text)


def _surroundings(cue: re.Pattern[str], text: str) -> Iterator[Span]:
    """From a little before each `cue` to the end of its line."""
    done = 0
    while found := cue.search(text, done):
        before = max(0, found.start() - 300)
        done = text.find("\n", found.end()) + 1 or len(text)
        yield max(before, text.rfind("\n", before, found.start())), done


def decode(text: str) -> str:
    """Return `text` with its escapes decoded, and without terminal colours and zero-width characters."""
    if "\\" not in text and not any(map(text.__contains__, _INVISIBLE)):
        return text
    parts = _ESCAPE.split(text)
    parts[1::2] = map(_character, parts[1::2])
    return "".join(parts)


def original_spans(text: str, spans: list[Span]) -> list[Span]:
    """Return where the `spans` of `decode(text)` are in `text`."""
    parts = _ESCAPE.split(text)
    original = [0, *itertools.accumulate(map(len, parts))]
    parts[1::2] = map(_character, parts[1::2])
    decoded = [0, *itertools.accumulate(map(len, parts))]

    def locate(position: int) -> Span:
        part = bisect.bisect_right(decoded, position) - 1
        start = original[part] + position - decoded[part]
        return start, original[part + 1] if part % 2 else start + 1

    return [(locate(start)[0], locate(end - 1)[1]) for start, end in spans]


@functools.lru_cache(4096)
def _character(escape: str) -> str:
    code = escape.lstrip("\\")
    if code == escape or "[" in code:
        return ""
    if code.startswith("u"):
        return chr(int(code[1:], 16)).strip(_INVISIBLE)
    return _CHARACTERS.get(code, "\\")


def _vendor_keys(text: str) -> Iterator[Span]:
    words: dict[str, list[Span]] = {}
    for run in _LONG_RUN.finditer(text.encode("ascii", "replace").translate(_AS_X)):  # one byte a character
        start, end = run.span()
        if not _NOT_JUST_WORDS.search(text, start, end) or not (key := _KEY.match(text, start)):
            continue
        words.setdefault(key[0], []).append(key.span())
    if not words:
        return
    for word in redactor.vendor_keys(words).union(filter(_VENDOR_KEY.match, words)):
        if _has_a_keys_body(word):
            yield from words[word]


def _has_a_keys_body(word: str) -> bool:
    """Placeholders and identifiers may begin as a vendor's keys do."""
    if re.search(r"(?i)x{8}|[_-]your[_-]", word):
        return False
    longest = max(map(len, re.split(r"[\W_]", word)))
    if is_words(word):
        return longest >= 16 and _VENDOR_KEY.match(word) is not None
    return longest >= 10 or is_random(word)
