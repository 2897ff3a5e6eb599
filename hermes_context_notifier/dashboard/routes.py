"""The tab's routes. Hermes mounts them behind its own authentication."""

import contextlib
import functools
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import FileResponse, JSONResponse

from ..commands import conversation_page, listing
from ..commands.conversation_page import UnknownConversation
from ..core.errors import Refusal, cause
from ..home import Home
from ..host import config
from ..logs import report
from ..masking import mask
from ..store import StoreUnusable

router = APIRouter()

_NOT_CACHED = {"Cache-Control": "no-store"}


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
    with _opened(profile) as home:
        return _json(conversation_page.page_of(home, key))


@router.get("/conversation/preview")
def preview(key: str, profile: str = "") -> JSONResponse:
    with _opened(profile) as home:
        return _json(conversation_page.carry_of(home, key))


@router.post("/conversation/transcript")
def transcript(key: str, profile: str = "") -> FileResponse:
    with _opened(profile) as home:
        path = conversation_page.export_transcript(home, key)
    name = f"transcript-{path.parent.name}.txt"
    return FileResponse(path, headers=_NOT_CACHED, media_type="text/plain; charset=utf-8", filename=name)


@router.delete("/conversation/decisions/{number}")
def drop_decision(number: int, key: str, session_id: str, profile: str = "") -> JSONResponse:
    with _opened(profile) as home:
        conversation_page.drop_decision(home, key, session_id, number)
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
        path = config.profile_home(config.current_home(), profile) if profile else config.current_home()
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
