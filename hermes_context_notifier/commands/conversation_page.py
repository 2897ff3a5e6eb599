"""One conversation in full, and masked. It is found by its key in our own table, so only in its own profile."""

import contextlib
import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import activity, history
from ..core.errors import Refusal
from ..handoff.engine import export_session
from ..handoff.export import TRANSCRIPT
from ..home import Home
from ..host import overview
from ..host.database import Database
from ..ledger import Decision
from ..messages import Catalogue
from ..text.printable import printable_lines
from ..usage import readings
from . import decisions
from .listing import Listed, describe, hermes_database, moment, shown
from .preview import preview_of
from .status import status_of


class UnknownConversation(Refusal):
    """This profile has no conversation with that key."""


def page_of(home: Home, key: str) -> dict[str, Any]:
    """The conversation's row in the list, with its events, contents, chain and decisions."""
    with _found(home, key) as (database, row):
        session_id = row["session_id"]
        status, chain = status_of(home, session_id, key), history.chain_of(home.store, database, session_id)
        return {
            **row,
            "window": status.weight.reading.limits.window,
            "compacts": status.weight.reading.limits.compacts,
            "verdict": status.verdict,
            "reason": Catalogue().render(status.reasons),
            "after_handoff": status.weight.gain.after,
            "auto_at": status.auto_at,
            "contents": dataclasses.asdict(status.contents),
            "extraction": dataclasses.asdict(status.costs),
            "events": [
                {"kind": event.kind, "at": moment(event.at), "tokens": event.tokens, "wall": event.wall}
                for event in activity.of(home.store, key, chain.sessions)
            ],
            "chain": _parts(home, database, chain),
            "decisions": [_decision(decision) for decision in decisions.list_of(home, session_id).current],
        }


def carry_of(home: Home, key: str) -> dict[str, Any]:
    """What a handoff would carry now. It reads the whole chain, so it is not part of the page."""
    with _found(home, key) as (_, row):
        preview = preview_of(home, row["session_id"], platform=row["platform"])
    carry = preview.carry
    return {
        "title": shown(preview.title),
        "size_before": preview.size_before,
        "size_after": preview.size_after,
        "messages": carry.user_total - preview.messages_left,
        "messages_left": preview.messages_left,
        "replies": carry.assistant_carried,
        "replies_left": preview.replies_left,
        "decisions": carry.decisions,
        "decisions_left": preview.decisions_left,
        "open_todos": preview.open_todos,
        "files": carry.files,
        "masked": preview.masked,
        "text": printable_lines(preview.text),
    }


def export_transcript(home: Home, key: str) -> Path:
    """Export the conversation's chain, and return the file that holds its transcript."""
    with _found(home, key) as (_, row), _writable(home) as writable:
        return export_session(writable, row["session_id"], whole_chain=True).folder / TRANSCRIPT


def drop_decision(home: Home, key: str, seen_in: str, number: int) -> None:
    """Drop the decision that had `number` on the page of the session `seen_in`. `home` may be read-only."""
    with _found(home, key) as (database, row):
        if seen_in not in history.chain_of(home.store, database, row["session_id"]).sessions:
            raise Refusal("the conversation has moved to another chain, where that number means another decision")
    with _writable(home) as writable:
        decisions.forget(writable, row["session_id"], number)


@contextlib.contextmanager
def _writable(home: Home) -> Iterator[Home]:
    writable = Home(home.path, database_path=home.database_path)
    with contextlib.closing(writable.store):
        yield writable


@contextlib.contextmanager
def _found(home: Home, key: str) -> Iterator[tuple[Database, Listed]]:
    with home.store.reading():
        conversation = history.conversations.get(home.store, key)
        if not conversation.session_id:
            raise UnknownConversation("there is no such conversation in this profile; it may have been forgotten")
        with hermes_database(home) as database:
            rows = describe(home, database, [conversation])
            if not rows:
                raise UnknownConversation("Hermes has deleted this conversation's session")
            yield database, rows[0]


def _parts(home: Home, database: Database, chain: history.Chain) -> list[dict[str, Any]]:
    labels, stored = overview.labels(database, chain.sessions), readings.of_sessions(home.store, chain.sessions)
    parts = []
    for part in chain.parts:
        last = part.sessions[-1]
        first, label, seen = labels.get(part.sessions[0]), labels.get(last), stored.get(last)
        parts.append(
            {
                "session_id": last,
                "title": shown(label.title) if label else "",
                "began": part.began,
                "started_at": moment(first.started_at) if first else None,  # None once Hermes has deleted it
                "used": seen.used if seen else None,
            }
        )
    return parts


def _decision(decision: Decision) -> dict[str, Any]:
    return {
        "number": decision.number,
        "category": decision.category,
        "confirmed": decision.confirmed,
        "replaces": decision.replaces,
        "made_at": moment(decision.made_at),
        **{name: shown(getattr(decision, name)) for name in ("sentence", "detail", "quote", "who")},
    }
