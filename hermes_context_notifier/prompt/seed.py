"""Gives a continuation its record again after `/undo` has taken it, as the session's last message."""

from .. import history
from ..core.bounded_dict import BoundedDict
from ..host.requests import ModelRequest
from ..turns.turn import Turn


class SeedKeeper:
    """Puts the seed back at the start of each request. Hermes' transcript stays as `/undo` left it."""

    def __init__(self) -> None:
        self._undone: BoundedDict[str, str] = BoundedDict(2000)  # empty for a session whose seed, if any, stands

    def restored(self, turn: Turn, request: ModelRequest) -> ModelRequest | None:
        """`request` with the seed, or None if it lacks none. The databases are read once for a session."""
        if request.opens_with(history.SEED_OPENING):
            return None
        if (text := self._undone.get(turn.session_id)) is None:
            self._undone[turn.session_id] = ""  # so that a failure is not repeated with every request
            with turn.home.database() as database:
                chain = history.chain_of(turn.home.store, database, turn.session_id)
                seed = history.seed_of(database, chain.parts[-1])
            text = self._undone[turn.session_id] = seed[1] if seed and seed[0] in chain.undone else ""
        return request.opening_with(text) if text else None
