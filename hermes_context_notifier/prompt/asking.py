"""The line that the model is given when a message that is not a command may be asking for a handoff."""

import re
import unicodedata

from .. import NAME
from ..host.content import words_of
from ..settings.platforms import traits_for
from ..turns.turn import Turn

_IN_TERMINAL = f"If the user is asking to move to a fresh session, the skill {NAME}:handoff says how (see skill_view)."
_IN_CHAT = (
    "If the user is asking for a handoff to a fresh session: you cannot hand off yourself, so do not say that you have."
    ' Tell them to write "handoff" as a message of its own.'
)
LONGEST_HINT = max(len(_IN_TERMINAL), len(_IN_CHAT)) + 2

_READ = 500  # characters; a request is not further in
# Before any other word it describes that word, as in "the handoff notes".
_NOT_A_NOUN = (
    "a after again already an and as asap at because before but first for from here if in into it just me my now once"
    " or our please pls plz right so soon sounds thanks that the then this to too us when with yet go ok okay yes"
    " auto decisions export forget help mute preview quiet remember status undo unmute"
).replace(" ", "|")
_ASKS = re.compile(
    rf"(?<![\w/.-])hand[ -]?off(?![\w/-]|\.\w)(?! +(?!(?:{_NOT_A_NOUN})\b)[a-z])"
    r"|\bhand (?:this|it|us|me|everything)(?: \w+)? off\b"
    r"|\b(?:continue|carry on|go on|move|switch|start)\b[^.\n]{0,40}\b(?:fresh|new|clean) (?:session|context)\b",
    re.IGNORECASE,
)


def hint(turn: Turn) -> str:
    """What the model must know if the turn's message asks for a handoff; empty if it clearly does not."""
    settings = turn.home.settings(turn.platform)
    if turn.in_gateway and not (settings.notices or traits_for(turn.platform).allowlisted):
        return ""  # the word does nothing there
    text = unicodedata.normalize("NFKC", words_of(turn.user, shared=False).text[:_READ])
    others = [re.escape(word) for word in settings.words if word != "handoff"]
    if settings.language not in (None, "en"):  # where the list of English words says nothing
        others.append("handoff")
    if _ASKS.search(text) or (others and re.search(rf"(?<![a-z/._-])(?:{'|'.join(others)})", text, re.IGNORECASE)):
        return _IN_CHAT if turn.in_gateway else _IN_TERMINAL
    return ""
