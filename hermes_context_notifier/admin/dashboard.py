"""The routes of the dashboard's tab. Hermes mounts them behind its own authentication.

All text is masked. A conversation is found by its key in our own table, so only in its own profile.
"""

import contextlib
import dataclasses
import functools
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import FileResponse, JSONResponse

from ..base.errors import Refusal, cause
from ..base.messages import Catalogue
from ..base.text import printable_lines
from ..chat import status
from ..chat.status import status_of
from ..handoff import plan
from ..handoff.engine import export_session
from ..handoff.export import TRANSCRIPT
from ..host import config, current_home
from ..host.database import Database
from ..memory import decisions
from ..memory.decisions import Decision
from ..state import activity, history, usage
from ..state.conversations import get
from ..state.home import Home
from ..state.logs import report
from ..state.masking import mask
from ..state.store import StoreUnusable
from . import listing
from .listing import Listed, describe, hermes_database, moment, shown

router = APIRouter()

_NOT_CACHED = {"Cache-Control": "no-store"}


class UnknownConversation(Refusal):
    """This profile has no conversation with that key."""


@router.get("/conversations")
def conversations(
    profile: str = "",
    platform: str = "",
    search: str = "",
    sort: listing.Order = "fullest",
    reverse: bool = False,
    limit: Annotated[int, Query(ge=1, le=100_000)] = listing.LIMIT,
) -> JSONResponse:
    with _opened(profile) as home:
        return _json(
            listing.listing_of(home, platform=platform, search=search, order=sort, reverse=reverse, limit=limit)
        )


@router.get("/gateway")
def gateway(profile: str = "") -> JSONResponse:
    with _opened(profile) as home:
        return _json({"state": listing.gateway_state(home)})


@router.get("/conversation")
def conversation(key: str, profile: str = "") -> JSONResponse:
    """The conversation's row in the list, with its events, contents, chain and decisions."""
    with _opened(profile) as home, _found(home, key) as (database, row):
        session_id = row["session_id"]
        status = status_of(home, session_id, key)
        chain = status.chain
        page = {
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
            "decisions": [_decision(decision) for decision in decisions.current(home.store, chain)],
        }
    return _json(page)


@router.get("/conversation/preview")
def carry_preview(key: str, profile: str = "") -> JSONResponse:
    """What a handoff would carry now. It reads the whole chain, so it is not part of the page."""
    with _opened(profile) as home, _found(home, key) as (_, row):
        preview = plan.preview(home, row["session_id"], plan.Request(platform=row["platform"]))
    carry = preview.carry
    facts = {
        "title": shown(preview.title),
        "size_before": preview.weight.reading.used,
        "size_after": preview.size,
        "messages": carry.user_total - carry.user_omitted,
        "messages_left": carry.user_omitted,
        "replies": carry.assistant_carried,
        "replies_left": carry.assistant_total - carry.assistant_carried,
        "decisions": carry.decisions,
        "decisions_left": len(preview.decisions) - carry.decisions,
        "open_todos": preview.open_todos,
        "files": carry.files,
        "masked": preview.masked,
        "text": printable_lines(preview.seed),
    }
    return _json(facts)


@router.post("/conversation/transcript")
def transcript(key: str, profile: str = "") -> FileResponse:
    """Export the conversation's chain, and send its transcript."""
    with _opened(profile) as home, _found(home, key) as (_, row), _writable(home) as writable:
        path = export_session(writable, row["session_id"], whole_chain=True).folder / TRANSCRIPT
    name = f"transcript-{path.parent.name}.txt"
    return FileResponse(path, headers=_NOT_CACHED, media_type="text/plain; charset=utf-8", filename=name)


@router.delete("/conversation/decisions/{number}")
def drop(number: int, key: str, session_id: str, profile: str = "") -> JSONResponse:
    """Drop the decision that had `number` on the page of the session `session_id`."""
    with _opened(profile) as home:
        with _found(home, key) as (database, row):
            if session_id not in history.chain_of(home.store, database, row["session_id"]).sessions:
                raise Refusal("the conversation has moved to another chain, where that number means another decision")
        with _writable(home) as writable:
            status.forget(writable, row["session_id"], number)
    return _json({"dropped": number})


def _json(value: Any) -> JSONResponse:
    return JSONResponse(value, headers=_NOT_CACHED)


@functools.cache
def _home_at(path: Path) -> Home:
    return Home(path, read_only=True)  # or it would migrate the database under an older gateway


@contextlib.contextmanager
def _opened(profile: str) -> Iterator[Home]:
    """The profile's home. A failure in the block is answered with what is so, and what to do."""
    try:
        path = config.profile_home(current_home(), profile) if profile else current_home()
    except Refusal as refusal:
        raise _failure(404, refusal, "Choose another profile.") from None
    home = _home_at(path)
    try:
        with contextlib.closing(home.store):
            home.refresh()
            home.find_database(for_chats=True)
            yield home
    except StoreUnusable as unusable:
        raise _failure(503, unusable, f"{unusable.remedy} The file is {home.store.path}.") from None
    except listing.DatabaseUnusable as unusable:
        raise _failure(503, unusable, "Run `hermes doctor`, which checks that file.") from None
    except Refusal as refusal:
        raise _failure(404 if isinstance(refusal, UnknownConversation) else 409, refusal) from None
    except Exception as error:
        report("A dashboard request", error)
        status = 503 if isinstance(error, OSError | sqlite3.Error) else 500
        raise _failure(status, error, "Run `hermes carry check`; Hermes' log has the details.") from None


def _failure(status: int, error: Exception, remedy: str = "") -> HTTPException:
    problem = mask(str(cause(error))).text
    is_word = problem.partition(" ")[0].isalpha()  # not a path
    return HTTPException(
        status, {"problem": f"{problem[:1].upper() if is_word else problem[:1]}{problem[1:]}.", "remedy": remedy}
    )


@contextlib.contextmanager
def _writable(home: Home) -> Iterator[Home]:
    writable = Home(home.path, database_path=home.database_path)
    with contextlib.closing(writable.store):
        yield writable


@contextlib.contextmanager
def _found(home: Home, key: str) -> Iterator[tuple[Database, Listed]]:
    with home.store.reading():
        conversation = get(home.store, key)
        if not conversation.session_id:
            raise UnknownConversation("there is no such conversation in this profile; it may have been forgotten")
        with hermes_database(home) as database:
            rows = describe(home, database, [conversation])
            if not rows:
                raise UnknownConversation("Hermes has deleted this conversation's session")
            yield database, rows[0]


def _parts(home: Home, database: Database, chain: history.Chain) -> list[dict[str, Any]]:
    labels, stored = database.labels(chain.sessions), usage.stored_readings(home.store, chain.sessions)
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
