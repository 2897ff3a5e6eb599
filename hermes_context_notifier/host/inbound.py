"""What a person typed, out of an adapter's event."""

import html
import re
import sys
from collections.abc import Callable
from typing import Any

from .content import split_thread_context

_SLACK_LINK = re.compile(r"<((?:https?|mailto):[^|>\s]{1,2000})(?:\|([^>\n]{1,2000}))?>")
_ATTRIBUTION = re.compile(r"\[[^\]\n|]{1,100}\|[^\]\n]{1,100}\]\n")  # Telegram's observed groups


def typed_text(event: Any) -> str:
    """Empty for a message with a picture or a file: its caption is about that, and is never a command."""
    if event.message_type.value not in ("text", "command"):
        return ""
    raw = event.raw_message
    if event.source.platform.value == "slack" and isinstance(raw, dict) and "command" not in raw:
        # On 0.19 the event's text has thread history before it, and is doubled if it holds a link or a quote.
        return html.unescape(_SLACK_LINK.sub(lambda link: link[2] or link[1], str(raw.get("text") or "")))
    text = split_thread_context(event.text or "")[1]
    attribution = _ATTRIBUTION.match(text)
    return text[attribution.end() :] if attribution else text


def comes_from_queue() -> bool:
    """Whether Hermes is running a message from its durable queue, which takes each message only once."""
    executing = getattr(sys.modules.get("gateway.session_ingress"), "executing_admission", None)
    return bool(executing and executing.get())


def name_message(event: Any) -> None:
    """A turn's hooks learn which message it answers from the source, where not every adapter puts it."""
    event.source.message_id = event.source.message_id or event.message_id


def filter_quoted(event: Any, keep: Callable[[str], str]) -> None:
    """Pass what the message quotes, and the history that came with it, through `keep`."""
    for field in ("reply_to_text", "channel_context"):
        quoted = getattr(event, field, None)
        if quoted and (kept := keep(quoted)) != quoted:
            setattr(event, field, kept.strip() or None)
    history = split_thread_context(event.text or "")[0]
    if history and (kept := keep(history)) != history:
        event.text = kept + event.text[len(history) :]
