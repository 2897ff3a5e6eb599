"""Gives the decisions back when Hermes compacts in the middle of a turn.

The text goes into the request alone, after what was then its last message, and stands at that
place in every later request. So the provider's cache holds, and nothing that Hermes stores changes.
"""

from typing import Any, NamedTuple

from .. import history, ledger
from ..core.bounded_dict import BoundedDict
from ..host.requests import Addition, ModelRequest
from ..turns.turn import Turn
from .seed import SeedKeeper
from .turn_start import ROOM


class _Checked(NamedTuple):
    compactions: int | None
    chain: str
    moment: int


class MidTurnReminder:
    """Amends each request of a session that has needed it. A restart forgets, and the next turn makes up for that."""

    def __init__(self) -> None:
        self._seeds = SeedKeeper()
        self._additions: BoundedDict[str, list[Addition]] = BoundedDict(2000)
        self._checked: BoundedDict[str, _Checked] = BoundedDict(2000)

    def added_to(self, session_id: str) -> list[str]:
        """The texts that the session's requests are given."""
        return [addition.text for addition in self._additions.get(session_id) or ()]

    def amend(self, turn: Turn, request: ModelRequest) -> dict[str, Any] | None:
        """The arguments to send in place of `request`, or None to leave it as it is."""
        restored = self._seeds.restored(turn, request)
        request, earlier = restored or request, self._additions.get(turn.session_id) or []
        additions = [addition for addition in earlier if request.has_place_for(addition)]
        if len(additions) < len(earlier) or self._may_lack_decisions(turn):
            if text := self._lacking(turn, [*request.user_texts(), *(addition.text for addition in additions)]):
                additions.append(request.addition(text))
            self._additions[turn.session_id] = additions
        return request.with_additions(additions) if additions or restored else None

    def _may_lack_decisions(self, turn: Turn) -> bool:
        compactions, last = turn.agent.compactions if turn.agent else None, self._checked.get(turn.session_id)
        if compactions == turn.compactions_before:
            return False
        # Extraction may finish after the compaction.
        is_current = last and last.compactions == compactions
        return not (last and is_current) or turn.home.changes.since(last.moment, [("decisions", last.chain)])

    def _lacking(self, turn: Turn, prompt: list[str]) -> str:
        home, moment = turn.home, turn.home.changes.now()
        with home.database() as database:
            chain = history.chain_of(home.store, database, turn.session_id)
            self._checked[turn.session_id] = _Checked(
                turn.agent.compactions if turn.agent else None, chain.root, moment
            )
            return ledger.reminder(
                home, database, chain, [{"role": "user", "content": text} for text in prompt], ROOM
            ).text
