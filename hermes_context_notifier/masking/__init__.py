"""Masks secrets before text is clipped, stored, logged or shown to a model.

Hermes' redactor knows the vendors' key shapes. The rules here add what it leaves (passwords in
prose, assignments) and cover the common shapes where Hermes is not installed. Only the lines that
could hold a secret meet a pattern, which keeps a long chat quick and a huge message linear.
"""

import re
import string
from collections.abc import Iterator
from typing import NamedTuple

from ..core.bounded_dict import BoundedDict
from ..host import redactor

REDACTED = "[REDACTED]"

_PRIVATE_KEY_START = re.compile(r"-----BEGIN[A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----")
_PRIVATE_KEY = re.compile(
    _PRIVATE_KEY_START.pattern
    # Without an end line the key was cut short: take what still looks like its body.
    + r"(?:(?:[^-]|-(?!----))*+-----END[A-Z0-9 ]{0,40}-----|(?:(?:\s|\\[nr])*+[A-Za-z0-9+/=]{16,}+)*+)"
)
_NAME = (
    r"(?:api[ _.-]?key|(?:access|account|encryption|master|secret|private|signing)[_.-]?key"
    r"|token|secret|pass(?:word|wd|phrase)|credentials?)"
)
_QUOTED_OR_BARE = r"""(?:\\?["'`](?P<quoted>[^"'`\\\n]{1,500})\\?["'`]|(?P<bare>[^\s"'`\\&,;]++))"""
_ASSIGNED = re.compile(
    rf"""(?i)(?:{_NAME}|[_-]pass|[_-]pwd)\\?["']?\*{{0,2}}[ \t]{{0,20}}(?:=|:=?)(?:\*\*(?= ))?[ \t]{{0,20}}"""
    + _QUOTED_OR_BARE
)
_VARIABLE = re.compile(
    r"""(?<![\w?&])(?P<name>[A-Z][A-Z0-9_]{2,80}+)="""
    + r"""(?:\\?["'](?P<quoted>[^"'\\\n]{4,500}+)|(?P<bare>[^\s"'`\\]{4,}+))"""
)
_SECRET_VARIABLE = re.compile(r"(?:^|_)(?:(?:API)?KEY|TOKEN|SECRET|PASS|AUTH|CREDENTIALS?)(?:_|$)|PASSW")
_ABOUT_A_SECRET = re.compile(r"_(?:PATH|FILE|DIR|URL|URI|HOST|NAME|USER|ID|TYPE|MODE|METHOD|PROVIDER|ENABLED|TTL)$")
_PLACEHOLDER = re.compile(r"\[REDACTED|\$[{(]|\$[A-Z_][A-Z0-9_]*\W*$|[<{]|\*{3}|%\w+%$|\d{1,9}\W*$|[\w.]+[(\[]")
_IN_PROSE = re.compile(
    rf"(?i)(?:\b{_NAME}(?: (?:for|of|to|on)(?: [^\s]{{1,40}}){{1,4}}?)? (?:is|was|to|is now):? |--{_NAME} |\bpassword )"
    + _QUOTED_OR_BARE
)
_SHAPES = re.compile(
    r"(?<![A-Za-z0-9_-])(?:"
    r"(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|xapp-|[sr]k_(?:live|test)_|AIza)[A-Za-z0-9_-]{12,}"
    r"|(?:hf_|npm_|gsk_|xai-|pypi-)[A-Za-z0-9]{20,}[A-Za-z0-9_-]*"
    r"|A[KS]IA[A-Z0-9]{16}"
    r"|eyJ[A-Za-z0-9_-]{10,}+\.[A-Za-z0-9_=-]{4,}+\.[A-Za-z0-9_=-]*+"
    r")"
)
_AFTER_PREFIX = re.compile(
    r"(?i)(?P<prefix>\bbearer (?=[\w.~+/=-]{16})|\bauthorization: ?(?:basic|token) |hooks\.slack\.com/services/"
    r"|discord(?:app)?\.com/api/webhooks/)[\w.~+/=-]{8,}"
)
_IN_A_COMMAND = re.compile(
    r"""(?P<prefix>\bcurl\b.{0,300}? (?:-u|--user) ["']?[^\s:]{1,100}:|\bmysql\w{0,10}\b.{0,300}? -p["']?)"""
    r"""(?![$<\[])[^\s"'\\]{4,}"""
)
_COOKIE = re.compile(r"""(?i)(?P<prefix>\bcookie: ?[\w.-]{1,100}=)(?![$<\[])[^"'`\\\n]{8,}""")
_URL_PASSWORD = re.compile(r"(?P<prefix>://[^\s:/@]{0,200}:)(?!\[REDACTED\])[^\s/]{1,500}(?=@)")
_NOT_A_VALUE = re.compile(
    r"\[REDACTED|«redacted|\*{3}|[$<{(\[=%]|[\w.]+[(\[]|(?:self|this|os|process|req|request|config|settings)\."
    r"|(?:true|false|none|null|str|string|bool|int|required|optional)\W*$",
    re.IGNORECASE,
)
_KEYED = re.compile(r"\d|[^\W\d_][_!@#$%^*+][^\W_]|[a-z][A-Z]")
_HOST_MARK = re.compile(r"«redacted[^»\n]{0,60}»|(?<=[=:/ ])\*{3}(?!\*)")

_HINTS = b"key token secret pass pwd credential auth bearer :// curl mysql cookie".split()
_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_KEY_CHARACTERS = (string.ascii_letters + string.digits + "_-").encode()
_RUNS = bytes(ord("x") if byte in _KEY_CHARACTERS else ord(" ") for byte in range(256))
_SHORTEST_KEY = b"x" * 13
_PLAIN_WORD = re.compile(rb"[A-Za-z][a-z]+")
_LONGEST_PIECE = 2000
_LINES_AT_ONCE = 12

# A chat is read many times over: to index it, to extract from it, to export it and to carry it.
_found_clean: BoundedDict[int, bool] = BoundedDict(20_000)


class Masked(NamedTuple):
    text: str
    secrets: int


def holds_private_key(text: str) -> bool:
    return "PRIVATE KEY" in text and _PRIVATE_KEY_START.search(text) is not None


def mask(text: str) -> Masked:
    """`text` with each secret replaced by [REDACTED], and how many there were."""
    masked = text and redactor.redact_vault_values(text)  # every time, since the vault can grow
    if masked and not _found_clean.get(digest := hash(masked)):
        unmasked, masked = masked, _mask_by_shape(masked)
        _found_clean[digest] = masked == unmasked
    if masked == text:
        return Masked(text, 0)
    return Masked(masked, max(1, masked.count(REDACTED) - text.count(REDACTED)))


def _mask_by_shape(text: str) -> str:
    if "PRIVATE KEY" in text:
        text = _PRIVATE_KEY.sub(REDACTED, text)
    spans = _suspect_lines(text)
    lines = [_mask_line(text[start:end]) for start, end in spans]
    parts, done = [], 0
    for (start, end), line in zip(spans, _mask_with_host(lines), strict=True):
        parts += [text[done:start], line]
        done = end
    return "".join(parts) + text[done:]


def _suspect_lines(text: str) -> list[tuple[int, int]]:
    data = text.encode("ascii", "replace")  # one byte a character, so offsets carry over
    lowered, runs = data.translate(_LOWER), data.translate(_RUNS)
    lines = set()
    for haystack, needle in ((runs, _SHORTEST_KEY), *((lowered, hint) for hint in _HINTS)):
        at = haystack.find(needle)
        while at >= 0:
            word = _PLAIN_WORD.match(data, at) if haystack is runs else None
            if word and runs[word.end() : word.end() + 1] != b"x":
                end = word.end()
            else:
                end = data.find(b"\n", at)
                end = len(data) if end < 0 else end
                lines.add((data.rfind(b"\n", 0, at) + 1, end))
            at = haystack.find(needle, end)
    return sorted(lines)


def _mask_line(line: str) -> str:
    line = _SHAPES.sub(REDACTED, line)
    lowered = line.lower()
    if "://" in line or "bearer" in lowered or "authoriz" in lowered:
        for pattern in (_AFTER_PREFIX, _URL_PASSWORD):
            line = pattern.sub(rf"\g<prefix>{REDACTED}", line)
    if "curl" in line or "mysql" in line or "cookie" in lowered:
        for pattern in (_IN_A_COMMAND, _COOKIE):
            line = pattern.sub(rf"\g<prefix>{REDACTED}", line)
    if "=" in line:
        line = _VARIABLE.sub(_mask_variable, line)
    if any(word in lowered for word in ("key", "token", "secret", "pass", "pwd", "credential")):
        line = _IN_PROSE.sub(_mask_value, _ASSIGNED.sub(_mask_value, line))
    return line


def _mask_variable(match: re.Match[str]) -> str:
    """`NAME=value` as in a .env file, where a value may hold any character."""
    name, value = match["name"], match["quoted"] or match["bare"]
    if not _SECRET_VARIABLE.search(name) or _ABOUT_A_SECRET.search(name) or _PLACEHOLDER.match(value):
        return match[0]
    if len(value) < 8 and not _KEYED.search(value):
        return match[0]  # a word, such as "true" or a column's name
    return match[0].removesuffix(value) + REDACTED


def _mask_value(match: re.Match[str]) -> str:
    group = "quoted" if match["quoted"] else "bare"
    value = match[group] if group == "quoted" else match[group].rstrip(".)]}:")
    before = match.string[match.start() : match.start(group)]
    if len(value) < 4 or _NOT_A_VALUE.match(value):
        return match[0]
    # A plain word after "token:" or "the password is" is far more often prose than a secret.
    ends_line = not match.string[match.end() : match.end() + 4].strip()
    explicit = "=" in before or group == "quoted" or (match.re is _ASSIGNED and ends_line)
    if not explicit and not (_KEYED.search(value) and (len(value) >= 6 or "pass" in before.lower())):
        return match[0]
    if value.isdigit() and len(value) < 10 and "token" in before.lower():
        return match[0]  # a count of tokens
    return before + REDACTED + match.string[match.start(group) + len(value) : match.end()]


def _mask_with_host(lines: list[str]) -> Iterator[str]:
    """Each call costs much and few lines hold a secret, so the host is first shown several at once."""
    for start in range(0, len(lines), _LINES_AT_ONCE):
        several = lines[start : start + _LINES_AT_ONCE]
        joined = "\n".join(several)
        clean = len(joined) <= _LONGEST_PIECE and redactor.redact(joined) == joined
        for line in several:
            # The host knows a form body only when that is all that it is given.
            yield line if clean and "&" not in line else "".join(map(_mask_piece, _pieces(line)))


def _mask_piece(piece: str) -> str:
    masked = redactor.redact(piece)
    if masked == piece:
        return piece
    return _HOST_MARK.sub(REDACTED, masked)


def _pieces(line: str) -> Iterator[str]:
    """A long line in pieces, cut where no key can be, since some of the host's patterns are quadratic."""
    start = 0
    while len(line) - start > _LONGEST_PIECE:
        limit = start + _LONGEST_PIECE
        cuts = (line.rfind(separator, start + _LONGEST_PIECE // 2, limit) for separator in ('"', ", ", "\\n", " "))
        end = next((cut for cut in cuts if cut > 0), limit)
        yield line[start:end]
        start = end
    yield line[start:]
