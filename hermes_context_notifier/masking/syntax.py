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
