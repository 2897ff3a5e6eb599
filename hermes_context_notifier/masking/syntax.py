"""The pieces of regular expression that the rules are written in. They are matched without regard to case."""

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
BARE = rf"""(?!["'`]|[{{\[]+\s*["{{\[])[«“「]?(?P<bare>(?-i:{_APP_PASSWORD}|(?>{_UNQUOTED}(?<![.,;:)}}\]>*\\…]))))"""
ANY = rf"{QUOTED}|{BARE}"
NO_NUMBER = rf"(?![\d.eE+-]+(?![\w-]))(?:{ANY})"
COOKIE = r"[\w.-]{1,100}=(?P<bare>[\w%+/=.:|~$-]*+)"
ELEMENT = r"""(?:<!\[CDATA\[)?(?P<bare>[^\s<"]+?)(?:\]\]>)?</"""

# Space and lines.
S = r"[^\S\r\n]{0,40}+"
_GUTTER = r"[ \t>+-]*+(?:\d{1,6}(?:[|\t→]|[:-](?=\s))[ \t+-]*+)?"  # of a numbered listing, a diff, a quotation, a list
LINE_START = rf'(?:^|"){_GUTTER}'
NEXT_LINE = rf"{S}\\?(?:\r?\n{_GUTTER}(?:```\w*)?){{1,4}}"
GAP = rf"(?:{NEXT_LINE}|{S})"
LINE_END = rf"[ \t]*(?:$|\r|[ \t]#|{_STRING_END})"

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
    r"(?:(?:is|was|to|are|be|ist|lautet|es|est|é|è|это|це|هي|هو|[-–—→]|->)(?: now| still| set to| just)?[:,]? "
    r"|(?:就?是|[为為は는은이가])[:：、]?)"
)
_AN_ID_FOLLOWS = (
    r"(?:commit|hash|sha|id|uuid|checksum|digest|fingerprint|request|version|file|branch)s?\b"
    r"|(?:in|at|from|since|by|after|before|of|on|for) \S*\d"
)
_WORD = rf"(?-i:[A-Za-z{_SPACED_SCRIPTS}]{{1,20}}+(?![0-9_])|[^\W\0-\u06ff]{{1,20}}+)"
FEW_WORDS = rf"{CLOSE}(?:[ ,，、'’*()-]{{0,3}}+(?!{_AN_ID_FOLLOWS}){_WORD}){{0,8}}?"
LONG = r"""(?=["'`«“「]?[!-~]{12})(?!(?-i:[A-Za-z][a-z]{1,19})[ ,:])"""  # a value comes next, and not a long word
