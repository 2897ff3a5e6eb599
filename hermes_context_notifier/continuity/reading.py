"""Reads a continuity file: ours, the older plugin's in either layout, or one that a person has edited."""

import os
import re
from dataclasses import replace
from pathlib import Path

from ..core.errors import Refusal
from ..core.files import read_text
from .escapes import GAP, unescape
from .layout import MAX_BYTES, MAX_PATHS, SIGNATURE, Exchange, Tail, checksum

_TITLE = re.compile(rf"^ {{0,3}}#{GAP}DIALOGUE-HANDOFF\b.*", re.MULTILINE | re.IGNORECASE)
_SECTION = re.compile(rf"^ {{0,3}}##{GAP}(.*)", re.MULTILINE)
_EXCHANGE = re.compile(
    rf"^ {{0,3}}###{GAP}Exchange{GAP}@{GAP}(\d[^(\n]{{5,40}})"
    rf"\((.{{0,200}}?),{GAP}session(?:{GAP})?(.{{0,200}})\)(?:{GAP})?$",
    re.MULTILINE,
)
_BULLET = re.compile(r"^[-*+](?:\s+|$)")
_UNFILLED = "(empty)"  # a field of the older plugin's template
_NO_VALUE = ("", "none", _UNFILLED)
_KNOWN = (
    "last turn",
    "session path",
    "last user message",
    "last assistant response",
    "last working set",
    "resume hint",
    "recent exchanges",
)


def read_tail(path: Path) -> Tail | None:
    """None for a file that is missing or blank; a Refusal for one that cannot be understood."""
    if not os.path.exists(path):
        return None
    text = read_text(path, MAX_BYTES)
    if not text.strip():
        return None
    if (tail := parse(text)) is None:
        raise Refusal(f"{path} is not a continuity file: it has neither a Last Turn section nor an exchange")
    return tail


def parse(text: str) -> Tail | None:
    # Only the whole pattern splits: in the older plugin's files, any other heading is part of a message.
    head, *pieces = _EXCHANGE.split(text)
    signature = next((line for line in head.split("\n") if line.split(None, 2)[:2] == SIGNATURE.split()), "")
    sections: dict[str, list[str]] = {}
    notes = _sort_sections(_TITLE.sub("", head.replace(signature, "") if signature else head, count=1), sections)
    if not pieces and "last turn" not in sections and not (sections and _TITLE.search(head)):
        return None

    exchanges = []
    for time, platform, session_id, body in zip(*[iter(pieces)] * 4, strict=True):
        if signature and (added := _SECTION.search(body)):  # we escape these, so a person wrote it
            notes += _sort_sections(body[added.start() :], sections)
            body = body[: added.start()]
        user, assistant = (unescape(message) if signature else message for message in _messages(body))
        if user or assistant:
            exchanges.append(Exchange(time.strip(), platform.strip(), session_id.strip(), user, assistant))

    def items(name: str) -> list[str]:
        return [_BULLET.sub("", line.strip()) for line in sections.get(name, []) if _has_value(line)]

    facts = {key.strip().lower(): value.strip() for key, _, value in (i.partition(":") for i in items("last turn"))}
    facts = {key: value for key, value in facts.items() if _has_value(value)}
    if loose := [line for line in sections.get("recent exchanges", []) if _has_value(line) and not _is_comment(line)]:
        notes.append("\n".join(["## Notes", *loose]))
    hint = "\n".join(items("resume hint"))
    tail = Tail(
        platform=facts.get("platform", ""),
        session_id=facts.get("session_id", ""),
        time=facts.get("timestamp", ""),
        model=facts.get("model", ""),
        session_path=next(iter(items("session path")), ""),
        paths=tuple(items("last working set")[:MAX_PATHS]),
        hint="" if f"hint={checksum(hint)}" in signature else hint,
        notes="\n\n".join(notes),
        exchanges=tuple(exchanges),
        ours=bool(signature),
        template=_UNFILLED in head and not (exchanges or facts.keys() & {"session_id", "timestamp"}),
    )
    if pieces or signature or "substantive" in facts or "recent exchanges" in sections:
        return tail
    user, assistant = "\n".join(items("last user message")), "\n".join(items("last assistant response"))
    headlines = (Exchange(tail.time, tail.platform, tail.session_id, user, assistant),) if user or assistant else ()
    return replace(tail, exchanges=headlines, older_layout=True)


def _sort_sections(text: str, sections: dict[str, list[str]]) -> list[str]:
    """Add the lines of the layout's own sections to `sections`, and return the rest, each under a heading."""
    preamble, *pieces = _SECTION.split(text)
    notes = [f"## Notes\n{preamble.strip()}"] if preamble.strip() else []
    for heading, body in zip(pieces[::2], pieces[1::2], strict=True):
        name = " ".join(heading.lower().replace("(headline)", "").split()).strip(" :#")
        if name in _KNOWN:
            sections.setdefault(name, []).extend(body.split("\n"))
        else:
            notes.append(f"## {heading.strip()}{body.rstrip()}")
    return notes


def _has_value(line: str) -> bool:
    return _BULLET.sub("", line.strip()).lower() not in _NO_VALUE


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("<!--") and line.rstrip().endswith("-->")


def _messages(body: str) -> tuple[str, str]:
    """The reply starts at the first label. A later `USER:` is the reply's own text."""
    label = "\nHERMES:" if "\nHERMES:" in body else "\nASSISTANT:"
    user, _, assistant = body.partition(label)
    return user.strip().removeprefix("USER:").strip(), assistant.strip()
