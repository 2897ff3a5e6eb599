"""The table of rules: where a value stands beside a secret's name, and how it must look there to be a secret."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from . import names
from .escapes import Span
from .names import Kind
from .values import Look, is_random, look

# No value begins at, or runs over, a quote that could end a JSON string. That keeps JSON valid.
_STRING_END = r""""\s*(?:[,:]\s*(?:["{\[]|(?:-?\d[\d.eE+-]*|true|false|null)\s*(?:[,}\]]|$))|[}\]]++(?:[,"\s]|$)|$)"""
_QUOTED = (
    rf"""(?:[bru@LN]|\$)?(?!{_STRING_END})(?P<quote>["'`])(?:(?P=quote)(?!{_STRING_END})(?P=quote))?"""
    rf"""(?P<quoted>(?:\w++|(?!(?P=quote)(?![\w!@#$%^&*])|{_STRING_END})[^\r\n])++)(?P=quote)?"""
)
# A bare value ends before the next pair or tag, at the end of a quotation, and without a sentence's punctuation.
_BARE = (
    r"""(?P<bare>(?-i:[a-z]{4}(?: [a-z]{4}){3})(?! ?\w)|(?>(?!["'`]|[{\[]+\s*["{\[])"""
    r"""(?:[A-Za-z0-9]++|(?![&;,][\w .-]{1,30}[=:]|</|,["{\[]|[}\]]{1,20}+,)"""
    r"""[^\s"'`«»“”\u3000-\ud7af\uff00-\uffef]|["'`](?=\w))+"""
    r"""(?<![.,;:)}\]>*\\])))"""
)
_VALUE = rf"(?:{_QUOTED}|[«“「]?{_BARE})"
_S = r"[^\S\r\n]{0,40}+"
_GUTTER = r"[ \t>+-]*+(?:\d{1,6}(?:[|\t→]|[:-](?=\s))[ \t+-]*+)?"  # of a numbered listing, a diff, a quotation, a list
_NEXT_LINE = rf"{_S}\\?(?:\r?\n{_GUTTER}(?:```\w*)?){{1,4}}"
_LINE_END = rf"""(?=[ \t]*(?:$|\r|[ \t]#|{_STRING_END}))"""
_CLOSE = r"""(?:["'`]?\]?\]?|[*_`]{1,3}|\})"""  # what may close a name: "name", ["name"], **name**
_TYPE = r"(?:\??: ?[\w.&'\[\]<>|, ]{1,50}?| [\w\[\]*]{1,20}(?= =)|\[\d*\])"
_ASSIGN = r"(?::=|=>|<-|\?=|\|\|=|=(?!=)|:(?![:=])|[：＝])"
_REMARK = r"(?: ?\([^()\n]{1,40}\))?"
_OF = r"(?:for|of|to|on|at|in|f[üu]r|vo[nm]|zum|de[ls]?|du|pour|para|per|di|d[ao]|vir|van|от|для|до|к)"
_FOR_SOMETHING = rf" {_OF}(?: [^\s:]{{1,40}}+){{1,4}}?"
_IS = (
    r"(?:(?:is|was|to|are|be|ist|lautet|es|est|é|è|это|це|هي|هو|[-–—→]|->)(?: now| still| set to| just)?[:,]? "
    r"|(?:就?是|[为為は]|[는은이가])[:：、]?)"
)
# A word that may stand between a name and its value: not one that says that a hash or an id comes next.
_WORD = (
    r"(?!(?:commit|hash|sha|id|uuid|checksum|digest|fingerprint|request|version|file|branch)s?\b"
    r"|(?:in|at|from|since|by|after|before|of|on|for) \S*\d)[^\W\d_]{1,20}+"
)
_FEW_WORDS = rf"{_CLOSE}(?:[ ,'’*()-]{{0,3}}+{_WORD}(?![0-9_])){{0,8}}?"
_LONG_VALUE = rf"""(?=["'`«“「]?[!-~]{{12}}){_VALUE}"""
_NOT_THE_VERB = r"(?<!\bpass)"
_COOKIE = r"[\w.-]{1,100}=(?P<bare>[\w%+/=.:|~$-]*+)"
_AT_LINE_START = rf'(?:^|"){_GUTTER}'
_WRAPPER = rf"""(?:new )?[\w.:\[\]]{{0,40}}[(\[]{_S}(?:\w+=|["'][\w.-]+["'], ?)?"""


class Rule(NamedTuple):
    """One way to write a value beside a name."""

    password: Look  # the least that a value must look like beside a password's name
    other: Look  # and beside any other secret's name
    after: str  # what follows the name
    name: str = ""  # what the name must be, with the text before it
    literal: bool = False  # even a bare value is not an identifier here
    then: str = ""  # what leads from one value to the next, where there are several


WORD, PHRASE, MIXED, UUID, RANDOM = Look.WORD, Look.PHRASE, Look.MIXED, Look.UUID, Look.RANDOM
RULES = {
    "Cookie: name=value; name=value": Rule(
        MIXED,
        MIXED,
        rf"""{_CLOSE}:? ["']?{_COOKIE}""",
        name="cookie",
        literal=True,
        then=rf"; ?{_COOKIE}",
    ),
    "names = ['value', 'value']": Rule(
        MIXED,
        UUID,
        rf"{_CLOSE}{_S}{_ASSIGN}{_S}\[(?:{_NEXT_LINE}|{_S}){_QUOTED}",
        then=rf",(?:{_NEXT_LINE}|{_S}){_QUOTED}(?!{_S}:)",
    ),
    "NAME=value, in an environment": Rule(
        WORD, MIXED, rf"={_BARE}(?![,)])", name=r"(?<![\w.(])(?-i:[A-Z][A-Z0-9_]*)", literal=True
    ),
    "name = 'value', with or without a type": Rule(WORD, MIXED, rf"{_CLOSE}{_TYPE}??{_S}{_ASSIGN}{_S}{_QUOTED}"),
    "name: value, as a whole line": Rule(
        WORD, MIXED, rf"(?:=|\**:\** {_S}){_BARE}{_LINE_END}", name=rf"{_AT_LINE_START}(?!self\.|this\.)[\w.*-]+"
    ),
    "name = value, as a whole line of an INI file": Rule(
        WORD, MIXED, rf"{_S}={_S}{_BARE}{_LINE_END}", name=r"(?:^|\")(?: *\d+[|\t])?[\w-]+"
    ),
    "name=value, in a flag, URL or connection string": Rule(
        WORD, MIXED, rf"={_BARE}", name=r"(?:--|-D|[?&;])[\w.-]+", literal=True
    ),
    "name=value, in a sentence": Rule(WORD, MIXED, rf"={_BARE}(?= (?!if |or )\w)"),
    "name = value, anywhere": Rule(PHRASE, MIXED, rf"{_CLOSE}{_REMARK}{_S}{_ASSIGN}(?:\*\*|__)?{_S}{_VALUE}"),
    "name == 'value', name || 'value'": Rule(
        MIXED, MIXED, rf"{_CLOSE}\)?{_S}(?:[!=]==?|\|\||\?\?|\?:|or\b){_S}{_QUOTED}"
    ),
    "${NAME:-value}": Rule(MIXED, MIXED, rf":[-=]?{_BARE}", name=r"\$\{[\w.-]+"),
    "name = Wrapper('value')": Rule(
        UUID,
        UUID,
        rf"{_CLOSE}{_TYPE}??{_S}{_ASSIGN}{_S}{_WRAPPER}{_QUOTED}",
    ),
    "set('name', 'value')": Rule(MIXED, MIXED, rf"""["']{_S},{_S}{_QUOTED}""", name=r"""(?:\( ?["']|--)[\w.-]+"""),
    "setName('value')": Rule(PHRASE, MIXED, rf"\({_S}{_QUOTED}\)", name=r"(?:set|with|\.)\w+"),
    "<name>value</name>": Rule(
        WORD, MIXED, r"""(?: [^<>\n]{1,80})?>(?:<!\[CDATA\[)?(?P<bare>[^\s<"]+?)(?:\]\]>)?</""", literal=True
    ),
    "name: NAME, value: value": Rule(
        WORD,
        MIXED,
        rf"""(?:["']|</\w+>)?,?(?:{_NEXT_LINE}|{_S})["'<]?(?:\w{{0,9}}value["']?{_S}[:=>]|string>){_S}{_VALUE}""",
        name=r"""(?:name|key)["']?\s?[:=>]\s?["']?[\w.:/-]+""",
        literal=True,
    ),
    "variable 'name' { default = 'value' }": Rule(WORD, MIXED, rf'" \{{[^{{}}]{{0,200}}?\bdefault{_S}={_S}{_QUOTED}'),
    "the value on the next line": Rule(
        MIXED, MIXED, rf"{_CLOSE}{_S}(?:{_ASSIGN}|>)\**{_S}(?:\(|[|>]-?)?{_NEXT_LINE}{_VALUE}(?=\S?{_LINE_END})"
    ),
    "Authorization: Scheme value": Rule(
        MIXED, MIXED, rf"""{_CLOSE}{_S}(?:{_ASSIGN}|,)?{_S}["'`]?(?:basic|bearer|token|bot|api-?key) {_BARE}"""
    ),
    "auth=('user', 'value')": Rule(MIXED, MIXED, rf"""{_S}[=:]?{_S}[(\[]["'][^"'\n]{{1,60}}["'], ?{_QUOTED}"""),
    "--name value, ENV NAME value": Rule(
        PHRASE, MIXED, rf" {_S}{_VALUE}", name=r"(?:(?<!\w)--?|(?-i:ENV|ARG) |setx? |setenv )[\w.-]+", literal=True
    ),
    "the name for something is 'value'": Rule(WORD, MIXED, rf"(?:{_FOR_SOMETHING})? {_IS}{_QUOTED}"),
    "the name for something is value": Rule(
        PHRASE, MIXED, rf"{_CLOSE}(?:{_FOR_SOMETHING}(?: {_IS}| ?[:=] )|'s | ?{_IS}){_S}\**{_VALUE}", literal=True
    ),
    "name value, | name | value |": Rule(MIXED, UUID, rf"{_CLOSE}(?:{_S}\||[ \t]){_S}{_VALUE}"),
    "name and a few words, then value": Rule(
        UUID, UUID, rf"{_FEW_WORDS}[ ,:：*)=–—-]{{0,4}}+(?<![A-Za-z]){_LONG_VALUE}", name=_NOT_THE_VERB
    ),
    "name and a few words, then value alone on a line": Rule(
        UUID, UUID, rf"{_FEW_WORDS}[ :：.!*)]{{0,4}}+{_NEXT_LINE}{_LONG_VALUE}{_LINE_END}", name=_NOT_THE_VERB
    ),
}
_FLAGS = re.IGNORECASE | re.MULTILINE
_COMPILED = [
    (rule, re.compile(rule.after, _FLAGS), re.compile(rf"(?:{rule.name})\Z", _FLAGS), re.compile(rule.then, _FLAGS))
    for rule in RULES.values()
]
# "value is my name", "value as the name": the one form with the value first.
_IS_THE = re.compile(r"""["'`]? (?:is|as) (?:my|the|our|your) (?:\w+ ){0,2}\Z""")
_REACH = 300  # characters after a name; a value that begins there is masked to its end


def find(text: str) -> Iterator[Span]:
    """Yield the span of each value in `text` that a rule takes for a secret."""
    done = 0
    for kind, start, end in names.find(text):
        if start < done or (end - start > 24 and is_random(text[start:end])):
            continue  # part of a secret, or of encoded data
        for span in _values_after(text, kind, start, end) or _value_before(text, start):
            yield span
            done = span[1]


def _values_after(text: str, kind: Kind, start: int, end: int) -> list[Span]:
    for rule, after, name, then in _COMPILED:
        match = after.match(text, end, end + _REACH)
        if not match or (rule.name and not name.search(text, max(0, start - 40), end)):
            continue
        least = {Kind.PASSWORD: rule.password, Kind.TOKEN: rule.other, Kind.KEY: UUID, Kind.FIELD: RANDOM}[kind]
        spans = []
        while match:
            group = "quoted" if match.groupdict().get("quoted") else "bare"
            says_its_name = _letters(text[start:end]).endswith(_letters(match[group]))  # NEW_PASSWORD = "new-password"
            if not says_its_name and look(match[group], literal=rule.literal or group == "quoted") >= least:
                if not (match := match.re.match(text, match.pos)):  # this time to the value's end, however far
                    break
                spans.append(match.span(group))
            match = then.match(text, match.end(), match.end() + _REACH) if rule.then else None
        if spans:
            return spans
    return []


def _letters(text: str) -> str:
    return text.lower().replace("_", "").replace("-", "")


def _value_before(text: str, start: int) -> list[Span]:
    if not (link := _IS_THE.search(text, max(0, start - 40), start)):
        return []
    end = link.start()
    value = re.split(r"""[\s"'`]""", text[max(0, end - _REACH) : end])[-1]
    return [(end - len(value), end)] if len(value) >= 12 and look(value, literal=True) >= UUID else []
