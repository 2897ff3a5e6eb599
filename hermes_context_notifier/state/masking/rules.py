"""The table of rules: where a value stands beside a secret's name, and how it must look there to be a secret.

The rules, and the pieces of regular expression that they are written in, are matched without regard to case.
"""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from . import names
from .names import Kind
from .shapes import Span
from .values import Look, is_random, is_reference_number, look

# No value begins at, or runs over, a quote that could end a JSON string. That keeps JSON valid.
_STRING_END = r""""\s*(?:[,:]\s*(?:["{\[]|(?:-?\d[\d.eE+-]*|true|false|null)\s*(?:[,}\]]|$))|[}\]]++(?:[,"\s]|$)|$)"""
_SPACED_SCRIPTS = r"\xc0-\u06ff"  # Latin to Arabic; Chinese, Japanese and Korean may follow a value without a space

# Values. Each has its text in the group `quoted` or `bare`.
QUOTED = (
    rf"""(?-i:[bru@LN$])?(?!{_STRING_END})(?P<quote>["'`])(?:(?P=quote)(?!{_STRING_END})(?P=quote))?"""
    rf"""(?P<quoted>(?:\w++|(?!(?P=quote)(?![\w!@#$%^&*])|{_STRING_END})[^\r\n])++)(?P=quote)?"""
)
_APP_PASSWORD = r"[a-z]{4}(?: [a-z]{4}){3}(?! ?\w)"
_NEXT_FIELD = r"""[&;,][\w .-]{1,30}[=:]|</|,["{\[]|[}\]]{1,20}+,"""
_UNQUOTED = rf"""(?:[A-Za-z0-9]++|(?!{_NEXT_FIELD})[!#-&(-_a-~£§…•{_SPACED_SCRIPTS}]|["'`](?=\w))+"""
_BRACKETED_NUMBER = r"[A-Za-z]++[(\[]\d{4,}+[)\]](?![!#-~])"
BARE = (
    r"""(?!["'`]|[{\[]+\s*["{\[])[«“「]?"""
    rf"(?P<bare>(?-i:{_APP_PASSWORD}|{_BRACKETED_NUMBER}|(?>{_UNQUOTED}(?<![.,;:)}}\]>*\\…]))))"
)
# Joined words that may be a password although they could be an identifier: BlueWhale7, and blue_whale or blueWhale7.
NUMBERED = rf"(?=(?-i:[!*&]?[A-Z][A-Za-z_]*+(?<=[a-z]{{2}})[(\[]?\d++(?![\w-]|\.\w))){BARE}"
JOINED = rf"(?=(?-i:[a-z][a-z\d]*+(?:_[a-z\d_]++|[A-Za-z]++\d)(?![\w.]))){BARE}"
# A variable that holds a password tends to say so.
NO_VARIABLE = r"(?!\w*(?:pass(?:word|wd|phrase)?|pwd?|secret|key|token|hash|value|input|text|str|arg|_t)\d?\b|\w+\.)"
ANY = rf"{QUOTED}|{BARE}"
NO_NUMBER = rf"(?![\d.eE+-]+(?![\w-]))(?:{ANY})"
COOKIE = r"[\w.-]{1,100}=(?P<bare>[\w%+/=.:|~$-]*+)"
ELEMENT = r"""(?:<!\[CDATA\[)?(?P<bare>[^\s<"]+?)(?:\]\]>)?</"""

# Space and lines.
S = r"[^\S\r\n]{0,40}+"
_GUTTER = r"[ \t>+-]*+(?:\d{1,6}(?:[|\t→]|[:-](?=\s))[ \t+-]*+)?"  # of a numbered listing, a diff, a quotation, a list
# Where a file's line begins, also after grep's `path:`, `path:line:`, `path-line-` or `line:`.
MARGIN = r"""(?:(?:^|")(?:\d{1,6}+[:-])?|[./][\w-]++:|:\d{1,6}+:|\.[a-z]++-\d{1,6}+-)"""
LINE_START = rf"{MARGIN}{_GUTTER}"
_GREP_CONTEXT = r"[\w./-]{0,200}\.[a-z]{2,10}-\d{1,6}-"
NEXT_LINE = rf"{S}\\?(?:\r?\n(?:{_GREP_CONTEXT})?{_GUTTER}(?:```\w*)?){{1,4}}"
GAP = rf"(?:{NEXT_LINE}|{S})"
LINE_END = rf"[ \t]*(?:$|\r|[ \t]#|{_STRING_END})"
SETTING_END = rf"{LINE_END}(?!\s{{0,80}}+[)}}])"  # in code, a bracket follows the one item that has no comma

# Code and configuration.
CLOSE = r"""(?:[*_`]{2,3}|["'`*}]?\]?\]?)"""  # what may close a name: "name", ["name"], **name**
TYPE = r"(?:\??: ?[\w.&'\[\]<>|, ]{1,50}?| [\w\[\]*]{1,20}(?= =)|\[\d*\]| \{ get;[ a-z;]{0,20}\})"
EQUALS = rf"{S}(?::=|=>|<-|\?=|\|\|=|=(?!=)|:(?![:=])|：|＝|%3D){S}"
WRAPPER = rf"""(?:new )?[\w.:\[\]]{{0,40}}[(\[{{]{S}(?:\w+=|["'][\w.-]+["'], ?)?"""
ITEM = rf"""{GAP}(?:["']?[\w.-]{{1,40}}(?<!id)["']?: {S}|(?<=- ))"""

# Prose.
REMARK = r"(?: ?\([^()\n]{1,40}\))?"
FOR_SOMETHING = (
    r" (?:for|of|to|on|at|in|f[üu]r|vo[nm]|zum|de[ls]?|du|pour|para|per|di|d[ao]|vir|van|от|для|до|к)"
    r"(?: [^\s:]{1,40}+){1,4}?"
)
IS = (
    r"(?:(?:is|was|are|be|ist|lautet|es|est|é|è|это|це|هي|هو|[-–—→]|->)(?: now| still| set to| just)?[:,]? "
    r"|(?:就?是|[为為は는은이가])[:：、]?)"
)
# What follows "to" is the new value after a verb of setting, and a place after a verb of moving.
SETS = r"\b(?:(?:re)?set(?:s|ting)?|(?:chang|updat|rotat)(?:e[sd]?|ing)|(?:switch|default|revert)(?:e?[sd]|ing)?) "
MOVES_TO = (
    r"\b(?:sen[dt]|transfer|mov|cop[iy]|sav|add|push|upload|deploy|renam|migrat|attach)(?:e|r?e?[sd]|r?ing)? "
    rf"""(?:(?!{SETS})\S++ ){{1,6}}to ["'`]?\Z"""
)
_AN_ID_FOLLOWS = (
    r"(?:commit|hash|sha|id|uuid|checksum|digest|fingerprint|request|version|file|branch)s?\b"
    r"|(?:in|at|from|since|by|after|before|of|on|for) \S*\d"
)
_WORD = rf"(?-i:[A-Za-z{_SPACED_SCRIPTS}]{{1,20}}+(?![0-9_])|[^\W\0-\u06ff]{{1,20}}+)"
FEW_WORDS = rf"{CLOSE}(?:[ ,，、'’*()-]{{0,3}}+(?!{_AN_ID_FOLLOWS}){_WORD}){{0,8}}?"
LONG = r"""(?=["'`«“「]?[!-~]{12})(?!(?-i:[A-Za-z][a-z]{1,19})[ ,:])"""  # a value comes next, and not a long word


class Rule(NamedTuple):
    """One way to write a value after a name."""

    password: Look  # the least that the value must look like after a password's name
    token: Look  # and after a token's
    between: str  # what stands between the name and the value; it may have no group
    value: str = ANY
    ending: str = ""  # what must follow the value
    name: str = ""  # what the name must be, with the text before it
    behind: int = 40  # how many characters of that text there are
    unless: str = ""  # what must not be in the text before the value
    literal: bool = False  # even a bare value is not an identifier here
    then: str = ""  # what leads to the next value, where there are several


WORD, PHRASE, MIXED, UUID, RANDOM = Look.WORD, Look.PHRASE, Look.MIXED, Look.UUID, Look.RANDOM
_NOT_A_TOPIC = r"(?<!\bpass)(?<!\bauth)"
_TO = f"{CLOSE}(?:{FOR_SOMETHING})?(?: back)? to[:,]? {S}"
_UNINDENTED = rf"{MARGIN}(?: *\d+[|\t])?(?!self\.|this\.)"

RULES = {
    # Several values.
    "Cookie: a=value; b=value": Rule(
        MIXED, MIXED, rf"""{CLOSE}:? ["']?""", COOKIE, name="cookie", literal=True, then="; ?"
    ),
    "names = [value, value]": Rule(MIXED, UUID, rf"{CLOSE}{EQUALS}\[{GAP}", NO_NUMBER, rf"(?!{S}:)", then=f",{GAP}"),
    "names: {a: value, b: value}": Rule(RANDOM, RANDOM, rf"(?<=s){CLOSE}{EQUALS}\{{?{ITEM}", then=f",?{ITEM}"),
    # Assignments.
    "NAME=value": Rule(WORD, MIXED, "=", BARE, "(?![,)])", name=r"(?<![\w.(])(?-i:[A-Z][A-Z0-9_]*)", literal=True),
    "name: type = 'value'": Rule(WORD, MIXED, f"{CLOSE}{TYPE}??{EQUALS}", QUOTED),
    "name: value, a whole line": Rule(
        WORD, MIXED, rf"=|\**:\** {S}", BARE, LINE_END, name=rf"{LINE_START}(?!self\.|this\.)[\w.*-]+"
    ),
    "name = value, not indented": Rule(WORD, MIXED, f"{S}={S}", BARE, LINE_END, name=rf"{_UNINDENTED}[\w-]+"),
    "NAME: joined_words": Rule(
        PHRASE, RANDOM, f": {S}", JOINED, SETTING_END, name=rf"{LINE_START}(?-i:[A-Z][A-Z0-9_]*)", literal=True
    ),
    "password: joined_words": Rule(
        PHRASE, RANDOM, f": {S}{NO_VARIABLE}", JOINED, SETTING_END, name=rf"{LINE_START}[\w.-]*word", literal=True
    ),
    "a.b.name=joinedWords, not indented": Rule(
        PHRASE, RANDOM, f"={NO_VARIABLE}", BARE, SETTING_END, name=rf"{_UNINDENTED}\w+(?:\.[\w-]+)+", literal=True
    ),
    "name: JoinedWords1": Rule(
        PHRASE, RANDOM, rf"{CLOSE}{EQUALS}(?:\*\*{S})?", NUMBERED, rf"\.?{SETTING_END}|[.,]? \w++(?![:=])", literal=True
    ),
    "--name=value, ?name=value": Rule(WORD, MIXED, "=", BARE, name=r"(?:--|-D|[?&;])[\w.-]+", literal=True),
    "name=value and more words": Rule(WORD, MIXED, "=", BARE, r" (?!if |or )\w"),
    "name = value": Rule(PHRASE, MIXED, rf"{CLOSE}{REMARK}{EQUALS}(?:\*\*|__)?{S}"),
    "name:, and value on the next line": Rule(
        MIXED,
        MIXED,
        rf"{CLOSE}(?:{EQUALS}|>)\**{S}(?:\(|[|>]-?|<<[-~]?\w+)?{NEXT_LINE}(?!(?-i:[A-Z]+_[A-Z_]+=))",
        ending=rf"\S?{LINE_END}",
    ),
    "--name value, ENV NAME value": Rule(
        PHRASE, MIXED, f" {S}", name=r"(?:(?<!\w)--?|(?-i:ARG|ENV) |#define |setx? |setenv )[\w.-]+", literal=True
    ),
    # Expressions and calls.
    "name == 'value', name || 'value'": Rule(MIXED, MIXED, rf"{CLOSE}\)?{S}(?:[!=]==?|\|\||\?\?|\?:|or\b){S}", QUOTED),
    "${NAME:-value}": Rule(MIXED, MIXED, ":[-=]?", BARE, name=r"\$\{[\w.-]+"),
    "name = Wrapper('value')": Rule(UUID, UUID, f"{CLOSE}{TYPE}??{EQUALS}{WRAPPER}", QUOTED),
    "set('name', 'value')": Rule(MIXED, MIXED, rf"""["']{S},{S}""", QUOTED, name=r"""(?:\( ?["']|--)[\w.-]+"""),
    "define('name', 'value')": Rule(
        WORD,
        MIXED,
        rf"""["']{S},{S}""",
        QUOTED,
        r" ?\)",
        name=r"""\b(?:define|setenv|putenv|setProperty|put)\( ?["'][\w.-]+""",
    ),
    "WITH PASSWORD 'value'": Rule(
        WORD, RANDOM, " (?=')", QUOTED, name=r"\b(?:with|encrypted|login|(?:alter|create) (?:user|role) \S+) password"
    ),
    "setName('value')": Rule(PHRASE, MIXED, rf"\({S}", QUOTED, r"\)", name=r"(?:set|with|\.)\w+"),
    "auth=('user', 'value')": Rule(MIXED, MIXED, rf"""{S}[=:]?{S}[(\[]["'][^"'\n]{{1,60}}["'], ?""", QUOTED),
    "Authorization: Scheme value": Rule(
        MIXED, MIXED, rf"""{CLOSE}(?:{EQUALS}|,{S})["'`]?[\w-]{{3,20}} """, BARE, name="authori[sz]ation"
    ),
    "'Bearer ' + 'value'": Rule(UUID, UUID, """ ["'] ?[+.] ?""", QUOTED),
    # Markup, and pairs of a name and a value.
    "<name>value</name>": Rule(WORD, MIXED, r"(?: [^<>\n]{1,80})?>", ELEMENT, literal=True),
    "<td>name</td><td>value</td>": Rule(MIXED, UUID, rf":?(?:</?\w+>{GAP}){{1,4}}", BARE),
    "name: NAME, value: value": Rule(
        WORD,
        MIXED,
        rf"""(?:["']|</\w+>)?,?{GAP}["'<]?(?:\w{{0,9}}value["']?{S}[:=>]|string>){S}""",
        name=r"""(?:name|key)["']?\s?[:=>]\s?["']?[\w.:/-]+""",
        literal=True,
    ),
    "<input name='NAME' id='a' value='value'>": Rule(
        MIXED, MIXED, r"""["'](?: [\w-]+=["'][^"'\n]{0,60}["']){1,4} value=""", QUOTED
    ),
    "textbox 'name' [ref=e1]: value": Rule(WORD, MIXED, r'"(?: \[[^\]\n]{1,40}\]){1,4}: ', literal=True),
    "variable 'name' { default = 'value' }": Rule(WORD, MIXED, rf'" \{{[^{{}}]{{0,200}}?\bdefault{S}={S}', QUOTED),
    # Prose.
    "the name for it is 'value'": Rule(WORD, MIXED, f"(?:{FOR_SOMETHING})? {IS}", QUOTED),
    "the name for it is value": Rule(
        PHRASE, MIXED, rf"{CLOSE}(?:{FOR_SOMETHING}(?: {IS}| ?[:=] )|'s | ?{IS}){S}\**", literal=True
    ),
    "set the name to 'value'": Rule(WORD, MIXED, _TO, QUOTED, name=f"{SETS}.*", behind=80, unless=MOVES_TO),
    "set the name to value": Rule(
        PHRASE, MIXED, rf"{_TO}\**", name=f"{SETS}.*", behind=80, unless=MOVES_TO, literal=True
    ),
    "name value, | name | value |": Rule(MIXED, UUID, rf"{CLOSE}(?:{S}\||[ \t]){S}"),
    "name, a few words, value": Rule(
        UUID,
        UUID,
        rf"{FEW_WORDS}[ ,.?!:：*)=–—👉-]{{0,12}}+(?<!\. )(?<![A-Za-z?!])(?<!\w\.){LONG}",
        name=_NOT_A_TOPIC,
        unless=MOVES_TO,
    ),
    "name, a few words, and value alone on a line": Rule(
        UUID, UUID, rf"{FEW_WORDS}[ :：.。?!*)]{{0,4}}+{NEXT_LINE}{LONG}", ending=LINE_END, name=_NOT_A_TOPIC
    ),
}
# "value is my name", "value as the name": the one form with the value first.
_IS_THE = re.compile(
    r"""["'`]? (?:(?:is|as|ist|es|est|é|è|это|це) (?:my|the|y?our|mein|mi|m[ao]n?|meu|minha|la mia|мой|мій)|mo) """
    r"(?:\w+ ){0,2}\Z"
)
_LEAST = {
    Kind.KEY: UUID,
    Kind.FIELD: RANDOM,
    Kind.CODE: UUID,
    Kind.PERMIT: UUID,
}  # after the other kinds of name, whatever the rule
_CODE = (
    rf"{CLOSE}(?: (?:code|number))?(?:(?P<linked>{EQUALS}|(?:{FOR_SOMETHING})?(?: {IS}|: )|(?<=PIN) to )"
    rf"""|(?<!(?-i:pin)) | (?=\d+[.,!]?$)){S}[*"'`]{{0,2}}"""
    r"(?:(?P<digits>(?:\d{3}[ -]\d{3}|\d{4}[ -]\d{4}|\d{4,10}|(?:(?<=cv[vc].)|(?<=cv[vc]..))\d{3})"
    r"(?![\w/-]|[.,: ]\d|, (?-i:[A-Z][a-z])| (?!is\b|was|thanks|pls|as\b)[a-z]+s\b))"
    r"|(?P<other>(?=[a-z-]*\d)[a-z\d]{4,}+(?:-[a-z\d]{4,}+)*+)(?![\w(]|\.\w))"
)
_LONGEST_LIST = 100
_REACH = 300  # characters in which a value must begin, and by which it is judged


def find(text: str) -> Iterator[Span]:
    """Yield the span of each value in `text` that a rule takes for a secret."""
    done = 0
    for kind, start, end in names.find(text):
        if start < done or (end - start > 24 and is_random(text[start:end])):
            continue  # part of a secret, or of encoded data
        if kind is Kind.CODE:
            code = _compiled(_CODE).match(text, end, end + _REACH)
            is_a_part = code and text[start:end] == "pin" and re.match(r" [a-z]{5}", text[code.end() : code.end() + 6])
            if (
                code
                and not is_a_part
                and (code["digits"] or code["linked"] and look(code["other"], literal=True) >= MIXED)
            ):
                yield code.span("digits" if code["digits"] else "other")
                continue
        spans = _values_after(text, kind, start, end) or _value_before(text, start)
        may_be_a_permit = re.fullmatch("(?i)pass|authori[sz]ation", text[start:end])
        for span in spans:
            if may_be_a_permit and is_reference_number(text[span[0] : span[1]]):
                continue
            yield span
            done = span[1]


@functools.cache  # on first use, since compiling them all takes long enough to be felt
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE)


@functools.cache
def _leads() -> tuple[list[Rule], re.Pattern[str]]:
    """The rules, and one pattern with a group for each, which holds its `between` where that comes next."""
    quote_next = """(?=.?["'`])"""  # so that an optional part, such as a type, is tried too
    rules = list(RULES.values())
    return rules, _compiled("".join(f"(?=((?:{r.between}){quote_next * (r.value == QUOTED)})|)" for r in rules))


def _values_after(text: str, kind: Kind, start: int, end: int) -> list[Span]:
    """The secrets after the name at `start:end`, by the first rule that finds any."""
    rules, pattern = _leads()
    leads = pattern.match(text, end, end + _REACH)
    assert leads
    name = _letters(text[start:end])
    for rule, lead in zip(rules, leads.groups(), strict=True):
        if lead is None:
            continue
        if rule.name and not _compiled(rf"(?:{rule.name})\Z").search(text, max(0, start - rule.behind), end):
            continue
        least = rule.password if kind is Kind.PASSWORD else _LEAST.get(kind, rule.token)
        spans = list(_secrets_at(text, end + len(lead), rule, least, name))
        if spans and not (rule.unless and _compiled(rule.unless).search(text, max(0, start - 80), spans[0][0])):
            return spans
    return []


def _secrets_at(text: str, at: int, rule: Rule, least: Look, name: str) -> Iterator[Span]:
    for _ in range(_LONGEST_LIST):
        if not (value := _compiled(rule.value).match(text, at, at + _REACH)):
            return
        group = "quoted" if value.groupdict().get("quoted") else "bare"
        says_its_name = name.endswith(_letters(value[group]))  # NEW_PASSWORD = "new-password"
        if not says_its_name and look(value[group], literal=rule.literal or group == "quoted") >= least:
            value = value.re.match(text, at)  # this time to its end, however far
            if not value or not _compiled(rule.ending).match(text, value.end()):
                return
            yield value.span(group)
        if not rule.then or not (then := _compiled(rule.then).match(text, value.end(), value.end() + _REACH)):
            return
        at = then.end()


def _letters(text: str) -> str:
    return text.lower().replace("_", "").replace("-", "")


def _value_before(text: str, start: int) -> list[Span]:
    if not (link := _IS_THE.search(text, max(0, start - 40), start)):
        return []
    end = link.start()
    value = re.split(r"""[\s"'`]""", text[max(0, end - _REACH) : end])[-1]
    return [(end - len(value), end)] if len(value) >= 12 and look(value, literal=True) >= UUID else []
