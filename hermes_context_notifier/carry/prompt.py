"""What is added to a session's prompt. The system prompt is never touched.

At the start of a turn, text is added to the user's message, and Hermes stores it. In the middle of one it goes into
the request alone, after what was then its last message, and stands at that place in every later request. So the
provider's cache holds, and nothing that Hermes stores changes.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from .. import NAME
from ..host.content import words_of
from ..host.database import Database
from ..host.requests import Addition, ModelRequest
from ..state import history
from ..state.history import Chain
from ..state.home import Home
from ..state.settings import Settings
from .reminder import Reminder, reminder

_IN_TERMINAL = f"If the user is asking to move to a fresh session, the skill {NAME}:handoff says how (see skill_view)."
_IN_CHAT = (
    "If the user is asking for a handoff to a fresh session: you cannot hand off yourself, so do not say that you have."
    ' Tell them to write "handoff" as a message of its own.'
)
_ASKS = r"hand[ -]?off|hand \w+( \w+)? off|(fresh|new) session"
_READ = 500  # characters; a request is not further in

# Characters. Past 10,000 Hermes shows the model only a preview, and the hint needs its share.
ROOM = 9_900 - max(len(_IN_TERMINAL), len(_IN_CHAT)) - 2


class Prompt:
    """What this process has added to one session's requests. A restart forgets, and the next turn makes up for it."""

    def __init__(self) -> None:
        self._seed = ""  # the record of a continuation, once `/undo` has taken it
        self._additions: list[Addition] = []
        self._looked_at: object = None  # the state of things when we last looked for what it lacks
        self._complete_at: int | None = None  # its length, if it lacked nothing then

    def may_lack(self, state: object, length: int | None = None) -> bool:
        """Whether to look again. `state` is whatever differs once the prompt or the ledger may have changed.

        A starting turn gives the prompt's `length`. It looks unless a complete prompt has only grown, since the turn
        that was given something may have failed, and some may not have fitted.
        """
        if length is not None:
            has_grown = self._complete_at is not None and length > self._complete_at
            self._complete_at = length if has_grown else None
            return not has_grown or state != self._looked_at
        return state != self._looked_at

    def looked(self, state: object, complete_at: int | None = None) -> None:
        self._looked_at, self._complete_at = state, complete_at

    def lacking(self, home: Home, database: Database, chain: Chain, texts: Sequence[str], room: int) -> Reminder:
        """What a prompt lacks whose messages in the user's role are `texts`."""
        if chain.undone and (seed := history.seed_of(database, chain.parts[-1])) and seed[0] in chain.undone:
            self._seed = seed[1]
        held = [self._seed, *texts, *(addition.text for addition in self._additions)]
        return reminder(home, database, chain, [{"role": "user", "content": text} for text in held], room)

    def drop_misplaced(self, request: ModelRequest) -> bool:
        """Drop each addition whose message has left the prompt, and say whether there was one."""
        earlier, self._additions = self._additions, [each for each in self._additions if request.has_place_for(each)]
        return len(self._additions) < len(earlier)

    def add(self, request: ModelRequest, text: str) -> None:
        """Give `text` to this request and every later one."""
        self._additions.append(request.addition(text))

    def seeded(self, request: ModelRequest) -> ModelRequest:
        """`request` with an undone seed back at its start. Hermes' transcript stays as `/undo` left it."""
        lacks_seed = self._seed and not request.opens_with(history.SEED_OPENING)
        return request.opening_with(self._seed) if lacks_seed else request

    def amended(self, request: ModelRequest) -> dict[str, Any] | None:
        """The arguments to send in place of `request`, or None to leave it as it is."""
        return self.seeded(request).with_additions(self._additions) if self._additions or self._seed else None


def hint(settings: Settings, message: str, *, in_gateway: bool) -> str:
    """What the model must know if `message` asks for a handoff. Any mention gets it: the model judges the meaning."""
    text = unicodedata.normalize("NFKC", words_of(message, shared=False).text[:_READ])
    if not re.search("|".join([_ASKS, *map(re.escape, settings.words)]), text, re.IGNORECASE):
        return ""
    return _IN_CHAT if in_gateway else _IN_TERMINAL
