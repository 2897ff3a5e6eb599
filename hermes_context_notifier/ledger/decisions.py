"""The decisions of a chain. Rows are only added: a later decision names the one that it replaces."""

import dataclasses
import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from ..core.errors import Refusal
from ..history import Chain
from ..masking import mask
from ..store import Store
from ..text import quoting
from ..text.transcript import clip, tokens
from . import progress

Category = Literal["structure", "behavior", "relationships", "decisions"]
CATEGORIES = get_args(Category)
SENTENCE_LIMIT, DETAIL_LIMIT, QUOTE_LIMIT, NOTE_LIMIT = 200, 280, 300, 1000
PROMPT_BUDGET = 3900  # tokens for all decisions; past it they lose their detail, the oldest first


@dataclass(frozen=True)
class Decision:
    session_id: str
    message_id: int  # 0 when the user wrote it with `remember`
    category: str
    sentence: str
    detail: str
    who: str
    quote: str
    confirmed: bool
    replaces: int | None = None
    forgotten: bool = False
    made_at: float = 0.0
    number: int = 0

    @property
    def label(self) -> str:
        return f"D{self.number} [{self.category}]"

    @property
    def wording(self) -> str:
        """As a chat shows it."""
        return self.sentence

    def line(self, *, detailed: bool = False) -> str:
        """As a model reads it."""
        remarks = [f"by {quoting.name(self.who)}" if self.confirmed else "unconfirmed: the user has not agreed"]
        remarks += [f"replaces D{self.replaces}"] if self.replaces else []
        text = f"{self.sentence} {self.detail}" if detailed and self.detail else self.sentence
        return f"{self.label} {quoting.one_line(text).replace('<', '‹')} ({'; '.join(remarks)})"


_COLUMNS = [field.name for field in dataclasses.fields(Decision)]


def everything(store: Store, chain: Chain) -> list[Decision]:
    rows = store.rows(
        f"SELECT {', '.join(_COLUMNS)} FROM decisions WHERE session_id IN (SELECT value FROM json_each(?)) ORDER BY id",
        json.dumps(chain.sessions),
    )
    return [
        Decision(**{**row, "confirmed": bool(row["confirmed"]), "forgotten": bool(row["forgotten"])})
        for row in rows
        if row["message_id"] not in chain.undone
    ]


def in_force(decisions: Sequence[Decision]) -> list[Decision]:
    replaced = {decision.replaces for decision in decisions}
    return [decision for decision in decisions if not decision.forgotten and decision.number not in replaced]


def current(store: Store, chain: Chain) -> list[Decision]:
    return in_force(everything(store, chain))


def add(store: Store, chain: Chain, decision: Decision) -> Decision:
    with store.writing():
        # By session too: a chain's root changes when Hermes deletes its oldest session.
        last = store.rows(
            "SELECT max(number) FROM decisions WHERE chain = ? OR session_id IN (SELECT value FROM json_each(?))",
            chain.root,
            json.dumps(chain.sessions),
        )[0][0]
        decision = dataclasses.replace(decision, number=(last or 0) + 1, made_at=decision.made_at or time.time())
        sql = f"INSERT INTO decisions (chain, {', '.join(_COLUMNS)}) VALUES (?{', ?' * len(_COLUMNS)})"
        store.execute(sql, chain.root, *dataclasses.astuple(decision))
    return decision


def remember(store: Store, chain: Chain, text: str, who: str) -> Decision:
    text = " ".join(mask(text).text.split())
    if len(text) > NOTE_LIMIT:
        raise Refusal.of("note_too_long", length=len(text), limit=NOTE_LIMIT)
    with store.writing():
        same = next((known for known in current(store, chain) if known.sentence == text and known.confirmed), None)
        note = Decision(chain.tip, 0, "decisions", text, "", who or "the user", clip(text, QUOTE_LIMIT), True)
        return same or add(store, chain, note)


def forget(store: Store, chain: Chain, number: int) -> Decision:
    """Erases its words. The row stays, so that a prompt which holds it can be told."""
    with store.writing():
        decisions = everything(store, chain)
        found = next((decision for decision in in_force(decisions) if decision.number == number), None)
        if found is None:
            successor = next((later.number for later in decisions if later.replaces == number), None)
            raise Refusal.of(
                "decision_replaced" if successor else "no_such_decision", number=number, successor=successor
            )
        store.execute(
            "UPDATE decisions SET forgotten = 1, sentence = '', detail = '', quote = ''"
            " WHERE session_id = ? AND number = ?",
            found.session_id,
            number,
        )
    return found


def lines(decisions: Sequence[Decision], budget: int = PROMPT_BUDGET) -> list[str]:
    """Every decision, in detail as far as `budget` allows."""
    shown = [decision.line() for decision in decisions]
    room = budget - sum(tokens(line + "\n") for line in shown)
    for position in reversed(range(len(shown))):
        detailed = decisions[position].line(detailed=True)
        if (extra := tokens(detailed + "\n") - tokens(shown[position] + "\n")) <= room:
            shown[position], room = detailed, room - extra
    return shown


def forget_sessions(store: Store, session_ids: Sequence[str]) -> None:
    """Remove all that the ledger holds of these sessions."""
    with store.writing():
        for table in ("decisions", "extracted"):
            sql = f"DELETE FROM {table} WHERE session_id IN (SELECT value FROM json_each(?))"
            store.execute(sql, json.dumps(session_ids))
        progress.forget(store, session_ids)
