"""What is added to a session's prompt. The system prompt is never touched.

Text goes into the request alone, after what was then its last message, and stands at that place in later requests.
So the provider's cache holds, Hermes stores none of it, and it can go when its source does. A reminder stays until the
next compaction, and recalled passages until the next turn. A restart forgets both, and the next request makes them
again.
"""

import re
import unicodedata
from typing import Any

from .. import NAME
from ..base import quoting
from ..base.text import tokens
from ..host.content import words_of
from ..host.database import Database
from ..host.requests import Addition, ModelRequest
from ..memory import indexing
from ..state import history
from ..state.history import Chain
from ..state.home import Home
from ..state.settings import Settings
from . import reminder

_IN_TERMINAL = f"If the user is asking to move to a fresh session, the skill {NAME}:handoff says how (see skill_view)."
_IN_CHAT = (
    "If the user is asking for a handoff to a fresh session: you cannot hand off yourself, so do not say that you have."
    ' Tell them to write "handoff" as a message of its own. To move the work to a thread, another chat or another'
    ' tool, "handoff help" lists what to write.'
)
_ASKS = r"hand[ -]?off|hand \w+( \w+)? off|(fresh|new) session"
_READ = 500  # characters; a request is not further in

# Characters. Past 10,000 Hermes shows the model only a preview, and the hint needs its share.
ROOM = 9_900 - max(len(_IN_TERMINAL), len(_IN_CHAT)) - 2


_TOOL = "(The recall_history tool searches all of this conversation's past, tool output too, and opens a message by #.)"
_SPARE = 0.05  # of a reminder's room, so that a decision which comes late need not cost the cache
_LONG_TURN = 10  # times its passages. To take those out would cost more cache than they weigh.


class Prompt:
    """What this process has added to one session's requests."""

    def __init__(self) -> None:
        self.has_past = False  # whether the chain has text that the prompt lacks
        self.begun_at: object = None  # the state of things when a turn last read the chain at its start
        self.stored: list[str] = []  # what Hermes has added to messages for us, and sends again with them
        self.added = 0  # the tokens of ours in the last request, a handoff's seed included
        self._seed = ""  # the record of a continuation, once `/undo` has taken it
        self._reminders: list[Addition] = []
        self._sources: set[reminder.Source] = set()
        self._kept: list[Addition] = []  # passages of long turns, and what could not be added to a message
        self._passages: Addition | None = None
        self._looked_at: object = None
        self._mid_turn = False
        self._added_length = 0
        self.is_slow = False  # at the last look, masking the chain would have kept a person waiting
        self._owes_work = False  # so the state of the work was put off until the agent calls a tool
        self._length = 0  # of the last request
        # What the additions were made from.
        self._compaction, self._last_row, self._undone = "", 0, frozenset[int]()
        self._first_rows: set[int] = set()

    @property
    def reminder_tokens(self) -> int:
        return sum(quoting.cost(each.text) for each in self._reminders)

    def must_look(self, request: ModelRequest, state: object, *, starts_turn: bool) -> bool:
        """Whether to `look` for this request. `state` differs once the agent or the ledger may have changed."""
        has_shrunk = len(request) < self._length + starts_turn  # by a compaction, `/undo` or `/retry`
        has_changed, self._looked_at, self._length = state != self._looked_at, state, len(request)
        self._mid_turn = not starts_turn
        is_misplaced = not all(map(self._seeded(request).has_place_for, self._reminders))
        return has_shrunk or has_changed or is_misplaced or (self.has_past if starts_turn else self._owes_work)

    def look(
        self, home: Home, database: Database, chain: Chain, request: ModelRequest, room: int, *, recalls: bool
    ) -> int:
        """Drop what no longer stands, and remind the prompt in `room` tokens in all. Returns the decisions given."""
        state, self._looked_at = self._looked_at, None  # so that a failure is made up for
        if chain.undone and (seed := history.seed_of(database, chain.parts[-1])) and seed[0] in chain.undone:
            self._seed = seed[1]
        request, compaction = self._seeded(request), database.compaction_mark(chain.tip)
        self.has_past |= bool(compaction) or len(chain.parts) > 1 or indexing.has_kept(home.store, chain.tip)
        first_rows = {database.row_span(session_id)[0] for session_id in chain.sessions} - {0}
        is_undone = any(row <= self._last_row for row in chain.undone - self._undone)
        if is_undone or compaction != self._compaction or not self._first_rows <= first_rows:
            self._reminders, self._kept = [], []
        if not (all(map(request.has_place_for, self._reminders)) and self._sources <= reminder.standing(home, chain)):
            self._reminders = []
        if self._owes_work and self._mid_turn:
            self._reminders = []
        self.is_slow = history.is_slow_to_mask(database, chain)
        self._compaction, self._undone, self._first_rows = compaction, chain.undone, first_rows
        held = "\n".join(request.user_texts())
        if self._reminders:
            own, left = "".join(f"\n{each.text}" for each in self._reminders), room - self.reminder_tokens
            lacking = reminder.reminder(home, database, chain, held + own, left, given=self._sources)
            text, self._reminders = lacking.text, self._reminders if lacking.is_whole else []
        if not self._reminders:
            left = int(room * (1 - _SPARE)) - quoting.cost(_TOOL)
            self._owes_work = bool(compaction) and self.is_slow and not self._mid_turn
            with_work = bool(compaction) and not self._owes_work
            lacking = reminder.reminder(home, database, chain, held, left, with_work=with_work, mid_turn=self._mid_turn)
            tells = recalls and self.has_past and (compaction or chain.parts[-1].began != "handoff")  # as a seed does
            text = "\n\n".join(filter(None, (lacking.text, _TOOL if tells else "")))
            self._sources, self._last_row = set(), database.row_span(chain.tip)[1]
        self._sources |= lacking.sources
        self._reminders += [request.addition(text)] * bool(text)
        self._looked_at = state
        return lacking.decisions

    def start_turn(self, request: ModelRequest) -> None:
        """Take out the last turn's passages, unless that turn was long, and what was kept for a turn that is gone."""
        self._kept = list(filter(self._seeded(request).has_place_for, self._kept))
        held = "\n".join(request.user_texts()) if self.stored else ""
        self.stored = [text for text in self.stored if text in held]
        last, self._passages = self._passages, None
        if last and self._seeded(request).tokens_after(last) >= _LONG_TURN * quoting.cost(last.text):
            self._kept.append(last)

    def keep(self, request: ModelRequest, text: str) -> None:
        """Give `text` to this request and the later ones."""
        self._kept.append(self._seeded(request).addition(text))

    def recall(self, request: ModelRequest, passages: str) -> None:
        """Give `passages` to this turn's requests."""
        self._passages = self._passages or self._seeded(request).addition(passages)

    def said(self, request: ModelRequest) -> str:
        """All that the model will read of people's and its own words."""
        return "\n".join([self._seed, request.said(), *(each.text for each in self._kept)])

    def _seeded(self, request: ModelRequest) -> ModelRequest:
        """`request` with an undone seed back at its start. Hermes' transcript stays as `/undo` left it."""
        lacks_seed = self._seed and not request.opening().startswith(history.SEED_OPENING)
        return request.opening_with(self._seed) if lacks_seed else request

    def amended(self, request: ModelRequest) -> dict[str, Any] | None:
        """The arguments to send in place of `request`, or None to leave it as it is."""
        request = self._seeded(request)
        # A compaction may take the turn's message, and Hermes replays one that had an image in other words.
        self._kept = [request.placed(each) for each in self._kept]
        self._passages = self._passages and request.placed(self._passages)
        additions = [*self._reminders, *self._kept, *filter(None, [self._passages])]
        seed = opening if (opening := request.opening()).startswith(history.SEED_OPENING) else ""
        ours = [seed, *self.stored, *(each.text for each in additions)]
        if (length := sum(map(len, ours))) != self._added_length:
            self.added, self._added_length = sum(map(tokens, ours)), length
        return request.with_additions(additions) if additions or self._seed else None


def hint(settings: Settings, message: str, *, in_gateway: bool) -> str:
    """What the model must know if `message` asks for a handoff. Any mention gets it: the model judges the meaning."""
    text = unicodedata.normalize("NFKC", words_of(message, shared=False).text[:_READ])
    if not re.search("|".join([_ASKS, *map(re.escape, settings.words)]), text, re.IGNORECASE):
        return ""
    return _IN_CHAT if in_gateway else _IN_TERMINAL
