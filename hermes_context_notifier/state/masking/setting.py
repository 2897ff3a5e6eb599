"""Finds the secrets that only their setting gives away: an answer, what is typed into a box, and a file's lines.

Each function takes decoded text, and none keeps anything.
"""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

from . import names
from .names import Kind
from .rules import LINE_START
from .shapes import Span
from .values import Look, is_generated, is_reference_number, look

_SENTENCE = re.compile(r"(?:[^\n.!?。！？؟]|[.!?](?=[^\s*_)]))++[.!?。！？؟]*+")
_QUESTION_MARK = re.compile(r"[?？؟]")
_ASKS_FOR_A_VALUE = re.compile(
    r"(?i)\b(?:what|which|send|enter|provide|paste|give|tell me|share|type|need|reply|let me know|"
    r"(?:i|you) (?:have|get)|lautet|gib|cuál|quel|qual|какой|який|nedir)\b|[:：]\W*$|^\W*(?:\w+\W+){1,2}(?<=[?？])$"
    r"|什么|什麼|多少|请|請|何|ください|알려|뭐"
)
_ASKS_OTHERWISE = re.compile(
    r"(?i)\b(?:don.t|do not|never) (?:send|share|paste|type|tell|give)"
    r"|\b(?:which|what) (?!is|was|are|should|would)\w+ \w+s "
)
_REFERS_BACK = re.compile(r"(?i)\b(?:it|one|them|those|here)\b")
_ENGLISH = re.compile(r"(?i)pass(?!wort|e\b)|pin|code|token|key|secret")
# In "password manager" and "is the password stored", the question is about something else.
_ENDS_THE_PHRASE = re.compile(
    r"(?i)[*_`]*+(?:[^\w ]|$| [^a-z]| (?:for|of|to|on|in|at|from|and|or|so|is|you|that|which|should|do|did|would|please"
    r"|here|again|now|when|if|before|with|first|too|as|i|we|they|the|it|was|used|sent|shown|has|unlocks|opens)\b)"
)
_NO_VALUE = re.compile(
    r"(?i)y(?:es|eah|ep|up|a)|no(?:pe|ne|thing|t)?|nah|ok(?:ay)?|sure|fine|thanks?|thx|sorry|please|wait|later|skip|stop"
    r"|cancel|abort|quit|done|sent|continue|proceed|retry|again|never(?:mind)?|nvm|forgot(?:ten)?|lost|dunno|idk|unsure"
    r"|maybe|why|what|which|help|hi|hello|hey|hm+|u[hm]+|oops|lol|huh|good|great|cool|right|alright|reset|changed"
    r"|unchanged|both|either|neither|tomorrow|today|tonight|soon|moment|sec(?:ond)?|\w{2,}ing|attached|above|below"
    r"|handoff|that|this|have|know|your|just|will|dont|cant|n/a|ja|nein|nee|danke"
    r"|vergessen|oui|non|merci|oublié|s[iíì]m?|não|gracias|grazie|obrigad[oa]|evet|hayır|igen|nem|да|нет|так|ні|забыла?|спасибо"
)
_NO_SECRETS_NAME = re.compile(
    r"(?i)(?:user(?:.?name)?|login|account|host(?:name)?|server|database|db|e?mail|ssid|name|id|ref(?:erence)?|number"
    r"""|ticket|order|commit|version|region|port|ur[il]|machine|path|file)["']?(?: is)?[\s:=#"'`]*\Z"""
)
_WORD = re.compile(r"""[^\s"'`“”«»\u3000-\ud7af\uff00-\uffef]++""")
_DESCRIBES = r"(?i:\b(?:on|in|at|for|my|the|of|an?|since|from|by|until|ending|call|error|room)) "  # "on windows11"
_JOINED_WORDS = re.compile(r"(?::| is) ((?:[A-Z][a-z]{2,}+){2,}+)(?=[.,!]?(?:\s|$))")  # in code, a type
_OPENS = re.compile(r"(?i)\b(?:(?:log|sign) ?in\b|sudo\b|unlocks?\b|authenticate\b|pwd?\b)")
_LONGEST_ANSWER, _LONGEST_STATEMENT = 2000, 400  # characters


def wanted_by(message: str) -> Look | None:
    """The least that an answer to `message` must look like to be a secret. None if it names none."""
    sentences = _SENTENCE.findall(message[-_LONGEST_ANSWER:])
    least = []
    for at, sentence in enumerate(sentences):
        for kind, start, end in names.find(sentence):
            following = sentences[at + 1] if at + 1 < len(sentences) else ""
            asking = sentence + following if _REFERS_BACK.search(following) else sentence
            is_listed = re.match(r"\s*[-*•]|\s\W*\w+(?: \w+){0,3}\W*$", sentence) and ":\n" in message
            asks = _ASKS_FOR_A_VALUE.search(asking) or is_listed
            if not (asks or _QUESTION_MARK.search(asking)) or _ASKS_OTHERWISE.search(sentence, 0, start):
                least.append(Look.RANDOM)
            elif _ENGLISH.search(sentence, start, end) and not _ENDS_THE_PHRASE.match(sentence, end):
                least.append(Look.MIXED if kind is Kind.PASSWORD else Look.RANDOM)
            elif kind in (Kind.PASSWORD, Kind.CODE):
                least.append(Look.WORD if asks and kind is Kind.PASSWORD else Look.PHRASE)
            else:
                least.append(Look.MIXED if kind is Kind.TOKEN else Look.UUID)
    return min(least, default=None)


def answered(question: str, answer: str, *, is_late: bool = False) -> Iterator[str]:
    """The secrets in `answer`, if `question` asked for one. "Yes" and "I forgot it" hold none."""
    if len(answer) > _LONGEST_ANSWER or (least := wanted_by(question)) is None:
        return
    least, is_brief = max(least, Look.PHRASE) if is_late else least, len(answer.split()) <= 20
    for line in answer.splitlines():
        whole = line.strip(" \t\"'`“”«»")
        if (
            least <= Look.PHRASE
            and re.fullmatch(r"\d{3,4}[ -]\d{3}|\d{4} \d{4}|\d{3,9}", whole.rstrip("."))
            or least is Look.WORD
            and line.strip() == answer.strip()
            and _is_chosen(whole, question)
        ):
            yield whole.rstrip(".")
        else:
            yield from _among_words(line, least, is_brief=is_brief)


def _is_chosen(answer: str, question: str) -> bool:
    """Whether a whole answer could be a password that somebody made up, however plain."""
    words = answer.rstrip(".!").split()
    if not words or any(map(_NO_VALUE.fullmatch, words)) or answer.lower() in question.lower():
        return False
    if len(words) > 1:
        return len(words) >= 4 and min(map(len, words)) >= 4 and look(answer, literal=True) > Look.NEVER
    is_spelt = re.fullmatch(r"[!-~\xc0-\u04ff]+", answer) and re.search(r"[^\W\d]", answer)
    return bool(is_spelt) and (look(answer.rstrip("."), literal=True) > Look.NEVER or is_generated(answer))


def _among_words(line: str, least: Look, *, is_brief: bool) -> Iterator[str]:
    words = list(_WORD.finditer(line))
    for word in words:
        value = word[0].rstrip(".,;")
        if _is_something_else(line, word):
            continue
        if value.isdigit():
            is_secret = least <= Look.PHRASE and is_brief and _is_a_code(line, word)
        elif least is Look.RANDOM:
            is_secret = len(words) <= 3 and is_generated(value)
        else:  # a booking or a flight has capitals and digits alone, and is short
            found = look(value, literal=True)
            is_plain = found < Look.UUID and (value.upper() == value or names.is_label(value) or "=" in value)
            is_secret = is_generated(value) or (found >= max(least, Look.MIXED) and is_brief and not is_plain)
        if is_secret:
            yield value


def _is_something_else(line: str, word: re.Match[str]) -> bool:
    is_file = re.search(r"\.[a-z]{2,4}\.?$", word[0])
    return bool(is_file or _NO_SECRETS_NAME.search(line, max(0, word.start() - 20), word.start()))


def _is_a_code(line: str, word: re.Match[str]) -> bool:
    """Whether the digits `word` are the only number in `line`, and no amount, year or place."""
    rest = f"{line[: word.start()]}§{line[word.end() :]}"
    return re.fullmatch(r"\d{4,8}[.,;]?", word[0]) is not None and not re.search(
        rf"\d|{_DESCRIBES}§|§ [a-z]{{3,}}s\b(?<!unless)", rest
    )


def stated(message: str) -> Iterator[str]:
    """The secrets in a person's short message that is about one, wherever in it they stand."""
    if len(message) > _LONGEST_STATEMENT:
        return
    found = [(kind, start, end) for kind, start, end in names.find(message) if _is_meant(message, start, end)]
    kinds = {kind for kind, _, _ in found}
    has_password = Kind.PASSWORD in kinds or bool(_OPENS.search(message))
    has_code = Kind.CODE in kinds or re.search(r"(?i)passcode|authenticator|disarm|unlocks", message)
    for kind, _, end in names.find(message):
        if kind is Kind.PASSWORD and (joined := _JOINED_WORDS.match(message, end)) and not names.is_label(joined[1]):
            yield joined[1]
    for word in _WORD.finditer(message) if kinds or has_password or has_code else ():
        value = word[0].rstrip(".,;")
        if _is_something_else(message, word) or re.search(rf"{_DESCRIBES}\Z", message[: word.start()]):
            continue
        if value.isdigit():
            is_secret = bool(has_code) and _is_a_code(message, word)
        elif (found_look := look(value, literal=True)) >= Look.UUID:
            is_secret = has_password or Kind.TOKEN in kinds
        else:
            is_chosen = is_generated(value) or bool(re.fullmatch(r"[A-Za-z][a-z]{3,}\d{2,4}[!#$*]?", value))
            is_secret = has_password and is_chosen and found_look >= Look.MIXED
        if is_secret and (value.isdigit() or len(value) > 14 or not is_reference_number(value)):
            yield value


def _is_meant(message: str, start: int, end: int) -> bool:
    """Whether a name stands for the secret itself: not so in "password manager" or "hinge pin"."""
    if message[start:end] in ("pin", "pincode"):
        return bool(re.search(r"(?i)(?:\b(?:my|new|card|sim|atm|upi)|^) ?\Z", message[:start]))
    return not _ENGLISH.search(message, start, end) or bool(
        _ENDS_THE_PHRASE.match(message, end) or re.match(r" \S*\d", message[end:])
    )


_BOX = re.compile(r'textbox "([^"\n]{1,200})"[^\n]{0,80}?\[(?:[^\]\n]{0,40}ref=)?(\w{0,6}e\d+)[\],]')


def boxes_in(snapshot: str) -> dict[str, str]:
    """The label of each text box on a page, by its reference."""
    boxes = _BOX.findall(snapshot)
    return {ref: label for label, ref in boxes if not (re.search("(?i)pin", label) and "address" in snapshot.lower())}


def fields_of(arguments: str) -> list[dict[str, Any]]:
    """Each object in a call's arguments."""
    found: list[dict[str, Any]] = []
    with contextlib.suppress(ValueError, RecursionError):
        json.loads(arguments, object_hook=found.append, strict=False)
    return found


def typed(fields: dict[str, Any], boxes: dict[str, str]) -> Iterator[str]:
    """What a call types, if the box's label or selector names a secret."""
    value = fields.get("text", fields.get("value"))
    if not isinstance(value, str) or len(value) < 3:
        return
    label = boxes.get(str(fields.get("ref")).lstrip("@"), "")
    described = " ".join(str(fields.get(key, ""))[:200] for key in ("selector", "element", "label"))
    kinds = {kind for kind, _, _ in names.find(f"{label} {described}")}
    is_sent_code = re.fullmatch(r"(?i)(?:enter )?(?:the |your )?code", label) and value.isdigit()
    if is_sent_code or kinds & {Kind.PASSWORD, Kind.CODE} or (kinds and look(value, literal=True) >= Look.MIXED):
        yield value


_PATH = re.compile(r"[\w./~\\-]++")
_CREDENTIALS = re.compile(
    r"(?i)(?:^|[/\\._-])(?:pgpass|netrc|htpasswd|shadow|userlist|logins|passwd-s3fs|(?:vault.?|smb|\.)(?:pass|cred)\w*"
    r"|(?<!/)passwd|pass(?:word|phrase)?s?|secrets?|cred(?:ential)?s|(?:api.?)?keys?|tokens?|auth)"
    r"(?:\.(?:txt|conf|secret|list|bak))?$|(?:^|/)\.?secrets/[\w-]+(?:\.txt)?$"
)
_READS = re.compile(r"\b(?:cat|head|tail|less|more|bat|type|grep|sed|awk|tee|Get-Content)\b|>")
_LINE = re.compile(
    rf"""(?:{LINE_START}(?<!")|(?:"(?:content|output)": ?"|(?:echo|printf) ['"])(?: *\d+[|\t])?)(?![{{#])"""
    r"""(?P<line>[^\r\n]{1,1000}?)(?=[ \t]*(?:\r?$|"(?:, ?"\w+":|\})|['"] ?[>|]))""",
    re.MULTILINE,
)
_ENTRY = re.compile(
    r"(?:\\.|[^\s:\\])++:(?:\d++|\*)(?::(?:\\.|[^:\\])++){2}:(.+)"  # host:port:database:user:password
    r"|(?!(?i:user\w*|host|login):)[\w.@-]++:(?!//|\d{1,5}(?::|$)|[x*!]+:)([^\s:]{3,}+)(?::\S*)?"  # user:password
    r'|"[^"]++" "([^"]++)"'
    r"|(?:(?:machine|default|login) .*)?\bpassword (\S++)(?: (?:login|account) \S+)?"
)


def holds_credentials(fields: dict[str, Any]) -> bool:
    """Whether a call reads or writes a file whose name says that it is made of credentials."""
    command = str(fields.get("command", ""))[:_LONGEST_ANSWER]
    paths = [word for word in _PATH.findall(command) if not word.isalpha()] if _READS.search(command) else []
    paths += [str(fields.get(key, ""))[-200:] for key in ("path", "file_path")]
    return any(_CREDENTIALS.search(path[-200:]) for path in paths)


def entries(text: str) -> Iterator[Span]:
    """The secrets in a file of credentials, as a tool shows it. Hosts and users are not among them."""
    lines = list(_LINE.finditer(text))
    for line in lines:
        start, end = line.span("line")
        if entry := _ENTRY.fullmatch(text, start, end):
            yield entry.span(entry.lastindex or 0)
            continue
        for word in re.finditer(r"""[^\s"',=]++=*+(?![^\s"',])|[^\s"',=]++""", line["line"]):
            found = look(word[0], literal=True)
            is_alone = word[0] == line["line"] and found >= (Look.WORD if len(lines) == 1 else Look.MIXED)
            if not _NO_SECRETS_NAME.search(line["line"], max(0, word.start() - 20), word.start()) and (
                is_alone or found is Look.RANDOM or is_generated(word[0])
            ):
                yield start + word.start(), start + word.end()


def printed(command: str, result: str) -> Iterator[str]:
    """The one word that a command printed, if the command names a secret, as `gh auth token` does."""
    word = re.match(r'(?:\{"output": ?")?([^\s"]{6,500})\s*(?:"[,}]|\Z|(?<=\n)\w+: )', result)
    if word and (look(word[1], literal=True) >= Look.MIXED or is_generated(word[1])):
        last = re.split(r"&&|[;\n]", command[-_LONGEST_ANSWER:].strip())[-1]
        kinds = {kind for kind, _, end in names.find(last) if not re.search(r"\.(?:[a-z]{1,2}|json)$", last[:end])}
        if kinds - {Kind.KEY, Kind.FIELD} and not re.match(r"\s*(?:git|ls|find|docker run)\b", last):
            yield word[1]
