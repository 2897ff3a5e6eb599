"""Which messages are commands. A message is one only when all of it is.

What follows "handoff:" may be a task, a refusal or a note, in any language. It counts as a task only when it has the
form of an order. All else is in doubt, and the user is asked; so a word that is missing here costs a tap, not a move.
"""

import functools
import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

from ..base.messages.languages import LANGUAGES, listed
from ..memory.terms import has_telling_words
from ..state.platforms import allowlist
from .commands import COMMANDS, Command

_MENTION = r"(?:<@!?([\w.-]{1,64})(?:\|[^>\n]{0,80})?>|@(\+?[\w.-]{1,64}(?::[\w.-]{1,255})?))"
_LEADING_MENTION = re.compile(rf"{_MENTION}[\s:,]*")
_TRAILING_MENTION = re.compile(rf"(?<!\S){_MENTION}\W{{0,5}}$")
_QUOTED_LINES = re.compile(r"(?:\s*>[^\n]*)*+")
_SLASH = re.compile(r"[/!](carry|handoff)(?:@\w+)?(?![\w/.-])", re.IGNORECASE)
_OTHER_COLON = r"[:()|]|//|-[()]|[a-z0-9_+-]{1,40}:(?!\S)"  # that of code, a smiley, an address or an emoji's name
_WITH_TEXT = re.compile(rf"(?:[*_`]{{0,3}}|\s+(?P<verb>\w+))[ \t]*:(?!{_OTHER_COLON})(?:[*_]{{1,3}}(?=\s))?")
_ONLY_NO = re.compile(r"\W*(?:no|nope|no\W+thank(?:s| you)|(?:no\W+)?(?:not now|not yet|later))\W*", re.IGNORECASE)
_NUMBER = r"[#d]?(?:\d{1,3}[-–]d?\d{1,3}|\d{1,9})"
_WITH_NUMBERS = re.compile(
    rf"(?P<verb>\w+)(?: on)?(?: at)?:? (?P<numbers>{_NUMBER}(?:(?:, ?|,? and | & | ){_NUMBER})*)"
)
_WITH_CODE = re.compile(r"(?P<verb>\w+):? [`<‹]?(?P<code>\S+)")
# "handoff remember" and "handoff search" with no colon, unless the sentence is about that command.
_NOTE = re.compile(
    r"[ \t]+(remember|search)\s+(?!(?:is|was|has|does|did)(?:n't)?\b|(?:command|seems|works|fails|failed)\b)",
    re.IGNORECASE,
)
# "handoff to …": each command, with the places that it leads to.
_TO = (
    r"(?: (?:it|this|everything|(?:this|the|our) (?:chat|conversation|session|work)))?(?: over)?"
    r" (?:to|into|(?:in|as)(?= (?:an?|another) ))"
)
_SOME = r" (?:(?:an?|another|the|my|our) )?(?:(?:new|fresh|other|different|separate|side) )?"
_PLACES = {
    "thread": "thread|topic",
    "handoff": "session|context",
    "move": rf"(?:{'|'.join(allowlist())}|teams|imessage)(?: (?:chat|dm|app))?|chat|dm|platform|app|phone|device",
    "brief": r"claude(?: code)?|codex|cursor|copilot|chatgpt|gemini(?: cli)?|opencode|aider|windsurf|(?:coding )?agent"
    r"|tool|(?:markdown |md |text )?(?:file|doc|document)|markdown|brief",
}
_TO_A_PLACE = re.compile(
    rf"{_TO}{_SOME}(?:{'|'.join(f'(?P<{verb}>{places})' for verb, places in _PLACES.items())}|[^\W\d]+)"
    r"(?P<reason>,? (?:instead|so (?:that )?(?:i|we) can(?: [a-z]+){1,5}|and (?:continue|go on|carry on)(?: there)?))?"
)
_THREAD_WITH_TASK = re.compile(rf"{_TO}{_SOME}thread: +(?=\S)", re.IGNORECASE)
_QUESTION_MARK = re.compile(r"[?¿؟❓❔]|:(?:grey_)?question:")
_WHEN_ASKED = {"handoff": "preview"} | dict.fromkeys(
    ("undo", "auto", "auto on", "forget", "keep", "thread", "move", "take"), "help"
)

_WORK = (
    "add|analy[sz]e|build|check|commit|continue|create|debug|deploy|draft|explain|find|finish|fix|implement|install|list"
    "|make|merge|plan|push|read|refactor|release|remove|review|run|say|send|set|ship|summari[sz]e|test|translate|update"
    "|write|look at|tell me|(?:go|carry) on with|(?:start|work) (?:on|with)"
)
_ORDER = re.compile(rf"(?:{_WORK})(?:[.!]*$|\s)|[~.]?/\w", re.IGNORECASE)
_ORDER_WITH_OBJECT = re.compile(r"(?P<verb>[a-z]+) (?:(?:up|out|all) )?(?:the|my|our) [^\W\d]", re.IGNORECASE)
_LEAD_IN = re.compile(r"(?:let's|next|(?:can|could) you|i (?:want|need) you to)\b", re.IGNORECASE)
# In a first clause, these may be about the move itself.
_HOLDING_BACK = re.compile(
    r"^\W*(?:stop|cancel|abort|forget|ignore|disregard|skip|drop|scrap|scratch|hold|keep|leave|pause|postpone|delay)\b"
    r"|n't\b|\b(?:no|not|never|without|here|later|it stop|as is|(?:this|same|current|old) (?:session|chat|thread|one)"
    r"|(?:the|my) (?:hand[ -]?off|move|switch|transfer|idea))\b(?![-./]\w)",
    re.IGNORECASE,
)
_FIRST_CLAUSE = re.compile(r"\S*[^,.;\n]{0,60}")
_LONGEST_WITHOUT_TEXT = 200
_REFUSING = re.compile(
    r"[👎❌❎✖✗✘🚫⛔🛑🙅✋]|~~|:(?:-1|x|thumbsdown|no_entry\w*|no_good|(?:wo)?man-gesturing-no|(?:octagonal|stop)_sign"
    r"|negative_squared_cross_mark|heavy_multiplication_x|(?:raised_)?hand):"
)
# By name, as Slack writes them, or as a smiley with a letter in it.
_SPELT_EMOJI = re.compile(r"(?<!\S)(?:(?::[a-z0-9_+-]{1,40}:){1,10}|[:;]-?(?:D{1,5}|[PpOo])(?!\S))")
# Character for character, so that a place in the result is the same place in the message.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: ord(" "), 0x2019: ord("'")}
_SPACED_LETTER = r"[^\W\u2e80-\ud7ff]"  # not Chinese, Japanese or Korean, where words run together

_HISTORY_HEADING = re.compile(
    r"^\[(?:Recent channel messages|Context around the replied-to|Messages prefixed with|(?:End of t|T)hread context)"
    r"[^\n]*\]$",
    re.MULTILINE,
)
_DISCORD_AUTHOR = re.compile(r"^(?:\[unverified\] )?\[[^\]\n]{1,100}\]\]? ", re.MULTILINE)  # also [Name [bot]]
_SLACK_AUTHOR = re.compile(r"^(?:\[assistant\] |[^:\n]{1,120}: )", re.MULTILINE)


def parse(message: str, words: Sequence[str] = ()) -> Command | None:
    """The command that all of `message` is, if it is one. `words` are further words for "handoff"."""
    typed, message = message, message.translate(_PLAIN)
    trigger = _trigger(tuple(words))
    if not trigger.search(message):
        return None
    courtesy_before, courtesy_after = _courtesies(tuple(words))
    first, _, others = message.strip().partition("\n")
    if (
        others
        and len(message) < _LONGEST_WITHOUT_TEXT
        and {line.strip() for line in others.split("\n")} == {first.strip()}
    ):
        message, typed = first, typed.strip()[: len(first)]  # adapters join messages that are sent in quick succession
    quoted = _QUOTED_LINES.match(message)
    unquoted = message[quoted.end() if quoted else 0 :]
    text = _without_marks(_SPELT_EMOJI.sub(lambda emoji: " " * len(emoji[0]), unquoted), keep="@</!")
    mentions = []
    is_bare = True
    for _ in range(8):
        if before := _LEADING_MENTION.match(text):
            mentions.append(before[1] or before[2])
        elif not trigger.match(text) and (before := courtesy_before.match(text)):
            is_bare = False
        else:
            break
        text = _without_marks(text[before.end() :], keep="@</!")
    slash = _SLASH.match(text)
    text = text if slash else _without_marks(text, keep="/")
    word = slash or trigger.match(text)
    if not word or (not slash and word[0].lower() == "carry" and "carry" not in words):
        return None
    rest = text[word.end() :]
    is_question = bool(_QUESTION_MARK.search(unquoted))

    def text_from(start: int) -> str:
        return typed[len(typed) - len(rest) + start :].strip()

    if (colon := _WITH_TEXT.match(rest)) and _without_marks(rest[colon.end() :]):
        verb = "handoff" if not colon["verb"] or courtesy_before.fullmatch(colon["verb"]) else colon["verb"].lower()
        if verb == "handoff" and not slash:  # after "handoff:", a refusal or one of our own words is no task
            if _ONLY_NO.fullmatch(rest, colon.end()):
                return None
            if command := _without_text(f" {rest[colon.end() :]}", tuple(mentions), is_question):
                return command
            is_order = _is_order(rest[colon.end() :], courtesy_before, under_heading=word[0][0].isupper())
            return Command(verb, text_from(colon.end()), tuple(mentions), is_in_doubt=not is_order)
        if _takes(verb) in ("text", "optional text"):
            return Command(verb, text_from(colon.end()), tuple(mentions))
    if note := _NOTE.match(rest):
        verb, said = note[1].lower(), _without(courtesy_after, rest[note.end() :][:_LONGEST_WITHOUT_TEXT])
        is_query = len(rest) <= _LONGEST_WITHOUT_TEXT and "\n" not in rest.strip() and _without_marks(said)
        if is_query if verb == "search" else not is_question and has_telling_words(said):
            return Command(verb, text_from(note.end()), tuple(mentions))
    if (task := _THREAD_WITH_TASK.match(rest)) and _is_order(rest[task.end() :], courtesy_before):
        return Command("thread", text_from(task.end()), tuple(mentions))
    if len(rest) <= _LONGEST_WITHOUT_TEXT and not _REFUSING.search(unquoted):
        bare, last = _without(courtesy_after, rest), []
        if mention := _TRAILING_MENTION.search(bare):
            bare, last = _without(courtesy_after, bare[: mention.start()]), [(mention[1] or mention[2]).rstrip(".")]
        addressed = (*mentions, *last)
        if command := _without_text(bare, addressed, is_question) or _to_a_place(bare, addressed, is_question):
            return command
    if not (slash and is_bare and text[0] == "/"):
        return None
    # The slash says that it is a command. It has a task, unless it may be a slip for one of the others.
    opening = " ".join(rest[:_LONGEST_WITHOUT_TEXT].lower().split()[:1])
    is_slip = get_close_matches(opening, COMMANDS, cutoff=0.8) or (rest.isascii() and len(rest.split()) < 3)
    if _is_order(rest, courtesy_before) or (any(map(str.isalpha, opening)) and not is_slip):
        return Command("handoff", text_from(0), tuple(mentions))
    return Command("unknown", mentions=tuple(mentions))


def _is_order(text: str, courtesy: re.Pattern[str], *, under_heading: bool = False) -> bool:
    """Whether `text` plainly gives a job. `under_heading` if the word before it is written as a note's title is."""
    line = text.strip().partition("\n")[0]
    asks = _QUESTION_MARK.search(line[-3:]) and not _LEAD_IN.match(line)
    if (under_heading and "\n" in text.rstrip()) or asks or _REFUSING.search(line[:20]):
        return False
    line = _without_marks(line[:_LONGEST_WITHOUT_TEXT], keep="/")
    while polite := _LEAD_IN.match(line) or courtesy.match(line):
        line = _without_marks(line[polite.end() :], keep="/")
    if _HOLDING_BACK.search(_FIRST_CLAUSE.findall(line)[0]):
        return False
    with_object = _ORDER_WITH_OBJECT.match(line)
    if under_heading and line[:1].isupper():  # "Handoff: Test results"
        return bool(with_object and _ORDER.match(line))
    return bool(_ORDER.match(line) or (with_object and has_telling_words(with_object["verb"])))


def quoted_lines(message: str) -> str:
    """The quotation that `message` starts with, which `parse` passes over."""
    quoted = _QUOTED_LINES.match(message.translate(_PLAIN))
    return message[: quoted.end()] if quoted else ""


def without_commands(history: str, words: Sequence[str]) -> str:
    """The earlier messages that Discord or Slack put before a new one, without those that were commands to us.

    Any other text is returned as it is.
    """
    if not _HISTORY_HEADING.match(history) or not _trigger(tuple(words)).search(history.translate(_PLAIN)):
        return history
    author = _SLACK_AUTHOR if history.startswith("[Thread") else _DISCORD_AUTHOR
    starts = sorted({found.start() for each in (author, _HISTORY_HEADING) for found in each.finditer(history)})
    kept = ""
    for start, end in zip(starts, [*starts[1:], len(history)], strict=True):
        entry = history[start:end]
        name = None if _HISTORY_HEADING.match(entry) else author.match(entry)
        command = name and parse(entry[name.end() :], words)
        kept += "" if command and not command.is_in_doubt else entry
    return kept if _HISTORY_HEADING.sub("", kept).strip() else ""


def _without(ending: re.Pattern[str], text: str) -> str:
    while found := ending.search(text):
        text = text[: found.start()]
    return text


def _without_text(rest: str, mentions: tuple[str, ...], is_question: bool) -> Command | None:
    verb, numbers = " ".join(_without_marks(_without_marks(rest)[::-1])[::-1].lower().split()), ""
    if verb and not rest[0].isspace() and rest[0] not in ",*":
        return None  # "handoffs", "handoff-status"
    if (numbered := _WITH_NUMBERS.fullmatch(verb)) and _takes(numbered["verb"]) == "numbers":
        spans = (sorted(map(int, re.findall(r"\d+", each))) for each in re.findall(_NUMBER, numbered["numbers"]))
        verb, numbers = numbered["verb"], " ".join(str(n) for span in spans for n in range(span[0], span[-1] + 1))
    elif (coded := _WITH_CODE.fullmatch(verb)) and _takes(coded["verb"]) == "code":
        verb, numbers = coded["verb"], coded["code"]
    elif verb == "search":
        return Command("help", verb, mentions)
    elif verb and _takes(verb) not in ("nothing", "optional text"):
        return None
    verb = verb or "handoff"
    if is_question and verb in _WHEN_ASKED:
        return Command(_WHEN_ASKED[verb], mentions=mentions)
    return Command(verb, numbers, mentions)


def _to_a_place(rest: str, mentions: tuple[str, ...], is_question: bool) -> Command | None:
    """A "handoff to …" with no more than a place; anything longer may be a note. In doubt, it is told what to write."""
    said = " ".join(_without_marks(rest[::-1])[::-1].lower().split())
    found = _TO_A_PLACE.fullmatch(f" {said}") if rest[:1] == " " and "\n" not in rest.strip() else None
    if found is None:
        return None
    verb = next((each for each in _PLACES if found[each]), "")
    if verb in ("", "handoff") or is_question or found["reason"]:
        return Command("help", verb or "thread move brief", mentions)
    return Command(verb, mentions=mentions)


def _takes(verb: str) -> str | None:
    return COMMANDS[verb].takes if verb in COMMANDS else None


def _without_marks(text: str, keep: str = "") -> str:
    """`text` from its first letter or digit on."""
    for position, character in enumerate(text):
        if character in keep or (unicodedata.category(character)[0] in "LN"):
            return text[position:]
    return ""


@functools.lru_cache(maxsize=32)
def _trigger(words: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(_any_of(["handoff", "hand off", "hand-off", "carry", *words]), re.IGNORECASE)


@functools.lru_cache(maxsize=32)
def _courtesies(words: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Those at the start of a text and at its end: in English, and in each language whose own word is in `words`."""
    spoken = (each for each in LANGUAGES.values() if not each.words or set(listed(each.words)) & set(words))
    courtesy = f"(?:{_any_of([word for each in spoken for word in listed(each.courtesies)])})"
    apart = rf"(?:(?<!{_SPACED_LETTER})|(?![-./]?{_SPACED_LETTER}))"
    # At the end, what is searched follows the trigger word directly.
    opening = rf"(?:(?<=[\s,])|(?!{_SPACED_LETTER}))"
    return re.compile(courtesy + apart, re.IGNORECASE), re.compile(rf"{opening}{courtesy}[\W_]*$", re.IGNORECASE)


def _any_of(words: Sequence[str]) -> str:
    spellings = {unicodedata.normalize(form, word.translate(_PLAIN)) for word in words for form in ("NFC", "NFD")}
    return "|".join(r"\s+".join(map(re.escape, word.split())) for word in sorted(spellings, key=len, reverse=True))
