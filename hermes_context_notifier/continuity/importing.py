"""Brings a file's text within the limits, with the exchanges that the older layout kept elsewhere."""

import logging
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.errors import Refusal
from ..core.files import read_json
from ..masking import mask
from .layout import Exchange, Retention, Tail, excerpt, is_command, one_line
from .locations import Locations

logger = logging.getLogger(__name__)

MAX_SESSION_BYTES = 32 * 2**20
_COMPACTION = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY", "[PRIOR CONTEXT")


def usable(tail: Tail, locations: Locations, limits: Retention) -> Tail:
    """`tail` with its newest exchanges, all masked: a person or the older plugin may have written anything."""

    def message(text: str) -> str:
        # Ours were clipped when they were recorded, so a longer one is a person's edit.
        return mask(text).text if tail.ours else excerpt(text, limits.message_characters)

    exchanges = (_from_session(tail, locations) if tail.older_layout else ()) or tail.exchanges
    return replace(
        tail,
        platform=one_line(tail.platform),
        paths=tuple(one_line(path, 500) for path in tail.paths),
        hint=mask(tail.hint).text,
        notes=mask(tail.notes).text,
        exchanges=tuple(
            Exchange(
                one_line(e.time, 40),
                one_line(e.platform),
                one_line(e.session_id),
                message(e.user),
                message(e.assistant),
            )
            for e in exchanges[: max(0, limits.exchanges)]
        ),
    )


def session_file(locations: Locations, session_id: str) -> Path | None:
    path = locations.sessions / f"session_{session_id}.json"
    return path if re.fullmatch(r"[\w-]+", session_id) and os.path.isfile(path) else None


def _from_session(tail: Tail, locations: Locations) -> tuple[Exchange, ...]:
    named = locations.sessions / os.path.expanduser(tail.session_path)
    path = named if os.path.isfile(named) else session_file(locations, tail.session_id)  # the home may have moved
    if path is None:
        return ()
    try:
        session = read_json(path, MAX_SESSION_BYTES)
        messages = session.get("messages") if isinstance(session, dict) else session
        if not isinstance(messages, list):
            raise Refusal(f"{path} has no list of messages")
    except Refusal as refusal:
        logger.warning("Using a continuity file's headlines only: %s", refusal)
        return ()
    pairs: list[list[str]] = []
    for message in messages:
        role, text = (message.get("role"), _text(message.get("content"))) if isinstance(message, dict) else ("", "")
        if role == "user":
            pairs.append([text, ""])
        elif role == "assistant" and text and pairs and not text.startswith(_COMPACTION):
            pairs[-1][1] = text  # the last one is the reply; earlier ones came with tool calls
    return tuple(
        Exchange(tail.time, tail.platform, tail.session_id, user, assistant)
        for user, assistant in reversed(pairs)
        if assistant and not is_command(user) and not user.startswith(_COMPACTION)
    )


def _text(content: Any) -> str:
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str)).strip()
