"""Listing, adding and dropping a chain's decisions, for every front end."""

from dataclasses import dataclass

from .. import history, ledger
from ..home import Home
from ..ledger import Decision


@dataclass(frozen=True)
class DecisionList:
    """A chain's decisions, oldest first."""

    current: list[Decision]
    with_replaced: list[Decision]


def list_of(home: Home, session_id: str) -> DecisionList:
    """The decisions of the session's chain."""
    chain = _chain(home, session_id)
    kept = [decision for decision in ledger.everything(home.store, chain) if not decision.forgotten]
    return DecisionList(ledger.current(home.store, chain), kept)


def remember(home: Home, session_id: str, key: str, text: str, who: str) -> Decision:
    """Add `text` as a decision by `who`."""
    chain = _chain(home, session_id)
    history.sessions.touch(home.store, session_id, key)
    decision = ledger.remember(home.store, chain, text, who)
    home.changes.note(("decisions", chain.root))
    return decision


def forget(home: Home, session_id: str, number: int) -> Decision:
    """Drop a decision, and return it as it was."""
    chain = _chain(home, session_id)
    decision = ledger.forget(home.store, chain, number)
    home.changes.note(("decisions", chain.root))
    return decision


def _chain(home: Home, session_id: str) -> history.Chain:
    with home.database() as database:
        return history.chain_of(home.store, database, session_id)
