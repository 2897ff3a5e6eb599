"""The routes of the dashboard's tab. Hermes mounts them behind its own authentication.

All text is masked. A conversation is found by its key in our own table, so only in its own profile.
"""

import contextlib
import dataclasses
import functools
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import JSONResponse, Response

from ..base.errors import Refusal, cause
from ..base.messages import Catalogue
from ..base.text import clip, printable_lines
from ..chat import status
from ..chat.presenters import at_cap
from ..chat.status import status_of
from ..handoff import plan
from ..handoff.engine import export_session
from ..handoff.export import TRANSCRIPT
from ..host import config, current_home
from ..host.database import Database
from ..memory import decisions, digests, forgetting, index, indexing, passages, progress
from ..memory.decisions import Decision
from ..state import activity, history, sessions, usage
from ..state.conversations import get
from ..state.home import Home
from ..state.logs import report
from ..state.masking import mask
from ..state.store import StoreUnusable
from . import listing
from .listing import Listed, describe, hermes_database, moment, shown

router = APIRouter()

_NOT_CACHED = {"Cache-Control": "no-store"}
_LONGEST_RECALLED = 4000  # characters shown of a message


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
        name = "default" if config.root_of(home.path) == home.path else home.path.name
        return _json({"state": listing.gateway_state(home), "profile": name})


@router.get("/conversation")
def conversation(key: str, profile: str = "") -> JSONResponse:
    """The conversation's row in the list, with its events, contents, chain, and what is remembered of it."""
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
            "spending": {
                "days": status.days,
                "waiting": "" if status.cap is None else str(at_cap(status.cap, status.costs.needs)),
            },
            "events": _events(home, database, row, chain),
            "chain": _parts(home, database, chain),
            "decisions": [_decision(decision) for decision in decisions.current(home.store, chain)],
            "digests": _digests(home, database, chain),
            "recalled": _recalled(home, database, chain),
            "revision": str([session_id, *forgetting.mark(database, session_id), *home.changes.mark()]),
        }
    return _json(page)


@router.get("/conversation/preview")
def carry_preview(key: str, profile: str = "") -> JSONResponse:
    """What a handoff would carry now. It reads the whole chain, so it is not part of the page."""
    with _opened(profile) as home, _found(home, key) as (database, row):
        weight, chain = plan.measure(home, database, row["session_id"], forks=True)  # so also just after a handoff
        preview = plan.make_plan(home, database, weight, chain, plan.Request(platform=row["platform"]))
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
def transcript(key: str, profile: str = "") -> Response:
    """Export the conversation's chain, and send its transcript."""
    with _opened(profile) as home, _found(home, key) as (_, row), _writable(home) as writable:
        path = export_session(writable, row["session_id"], whole_chain=True).folder / TRANSCRIPT
    heading = f"{row['title'] or listing.UNTITLED}\n{row['who']}, on {row['platform']}\n\n"
    headers = _NOT_CACHED | {"Content-Disposition": f'attachment; filename="transcript-{path.parent.name}.txt"'}
    return Response(heading.encode() + path.read_bytes(), headers=headers, media_type="text/plain")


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
    listing.require_records(home)
    with home.store.reading():
        conversation = get(home.store, key)
        if not conversation.session_id:
            raise UnknownConversation("there is no such conversation in this profile; it may have been forgotten")
        with hermes_database(home) as database:
            rows = describe(home, database, [conversation])
            if not rows:
                raise UnknownConversation("Hermes has deleted this conversation's session")
            yield database, rows[0]


def _events(home: Home, database: Database, row: Listed, chain: history.Chain) -> list[dict[str, Any]]:
    """The recorded events, and those that fire no hook: a `/compress`, and any other change of session."""
    store, tip, events = home.store, row["session_id"], []

    def add(kind: str, at: float, tokens: int = 0, wall: int | None = None) -> None:
        events.append({"kind": kind, "at": moment(at), "tokens": tokens, "wall": wall})

    def add_move(session_id: str, after: float, by: float) -> None:
        began, session = sessions.get(store, session_id).began, database.session(session_id)
        if session and session.started_at > after:
            add(began if began in ("new", "reset") else "switch", session.started_at)
        else:
            add("switch", by)

    last = None  # the last reading, while nothing explains a fall from it
    for event in activity.of(store, row["key"], chain.sessions):
        if event.kind == "reading" and last and last.session_id != event.session_id:
            add_move(event.session_id, last.at, event.at)
        if event.kind not in ("notice", "extraction"):
            last = event if event.kind == "reading" else None
        add(event.kind, event.at, event.tokens, event.wall)
    conversation = get(store, row["key"])
    if before := listing.unrecorded_compaction(home, database, conversation.session_id, tip):
        add("compaction", database.compacted_at(tip), before)
    elif last and last.session_id != tip:
        add_move(tip, last.at, conversation.updated_at)
    return events


def _digests(home: Home, database: Database, chain: history.Chain) -> list[dict[str, Any]]:
    """None of a session that Hermes has deleted or rewritten since the ledger last followed it."""
    first_rows = {session_id: database.row_span(session_id)[0] for session_id in chain.sessions}
    followed = {id_ for id_, row in first_rows.items() if row and progress.get(home.store, id_).first_row in (0, row)}
    return [
        {"text": shown(each.text), "from": moment(each.first_at or each.last_at), "to": moment(each.last_at)}
        for each in digests.of_chain(home.store, chain)
        if each.session_id in followed
    ]


def _recalled(home: Home, database: Database, chain: history.Chain) -> dict[str, Any] | None:
    """What the last turn was given, with the messages that its passages are from, less any that was taken back."""
    added = passages.last_added(home.store, chain.tip)
    if not added.at:
        return None
    given = json.loads(added.message_ids)
    standing = [
        number
        for number in (given if indexing.is_sound(home.store, database, chain) else ())
        if number not in chain.undone
        if database.holds(number, standing=True) or not database.holds(number, standing=False)  # or only we have it
    ]
    with home.store.reading() as connection:
        indexed = index.find_sessions(connection, chain.sessions)
        found = [
            each for id_ in standing for session in indexed for each in index.read_message(connection, session, id_)
        ]
    messages = [
        {
            "id": header.message_id,
            "who": shown(header.name) or header.source,
            "at": moment(header.timestamp),
            "text": clip(mask(printable_lines(text[: 2 * _LONGEST_RECALLED])).text, _LONGEST_RECALLED),
        }
        for header, text in found
        if header.source in ("user", "assistant", index.OVERHEARD)
    ]
    return {
        "at": moment(added.at),
        "passage_tokens": added.passage_tokens,
        "reminder_tokens": added.reminder_tokens,
        "messages": messages,
        "withheld": len(set(given) - {each["id"] for each in messages}),
    }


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
