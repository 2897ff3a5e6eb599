"""Listing, adding and dropping a chain's decisions, for every front end."""

from dataclasses import dataclass

from .. import history, ledger
from ..home import Home
from ..ledger import Decision
from ..ledger.decisions import A_FILE, ASSISTANT, THE_USER
from ..messages import Phrase, Quoted, named
from ..text.transcript import clip


@dataclass(frozen=True)
class DecisionList:
    """A chain's decisions, oldest first."""

    current: list[Decision]
    with_replaced: list[Decision]


def list_of(home: Home, session_id: str) -> DecisionList:
    """The decisions of the session's chain."""
    with home.database() as database:
        chain = history.chain_of(home.store, database, session_id)
    kept = [decision for decision in ledger.everything(home.store, chain) if not decision.forgotten]
    return DecisionList(ledger.current(home.store, chain), kept)


def remember(home: Home, session_id: str, key: str, text: str, who: str) -> Decision:
    """Add `text` as a decision by `who`."""
    chain = synced_chain(home, session_id)
    history.sessions.touch(home.store, session_id, key)
    decision = ledger.remember(home.store, chain, text, who)
    home.changes.note(("decisions", chain.root))
    return decision


def forget(home: Home, session_id: str, number: int) -> Decision:
    """Drop a decision, and return it as it was."""
    chain = synced_chain(home, session_id)
    decision = ledger.forget(home.store, chain, number)
    home.changes.note(("decisions", chain.root))
    return decision


def synced_chain(home: Home, session_id: str) -> history.Chain:
    """The session's chain, once the ledger has followed any `/branch`, `/retry` or `/undo`. It may write."""
    with home.database() as database:
        chain = history.chain_of(home.store, database, session_id)
        ledger.sync(home, database, chain)
    return chain


def shown(decision: Decision, length: int = ledger.SENTENCE_LIMIT, *, with_name: bool) -> Phrase | Quoted:
    """A decision's words, and if wanted whose they are."""
    text = Quoted(clip(decision.wording, length))
    has_name = with_name and decision.who not in ("", A_FILE, ASSISTANT, THE_USER)
    return Phrase("common.whose", text=text, name=named(decision.who)) if has_name else text
