"""A message on its way into the gateway."""

import html
import re
import sys
from collections.abc import Callable
from typing import Any

from .content import split_thread_context

_SLACK_LINK = re.compile(r"<((?:https?|mailto):[^|>\s]{1,2000})(?:\|([^>\n]{1,2000}))?>")
_ATTRIBUTION = re.compile(r"\[[^\]\n|]{1,100}\|[^\]\n]{1,100}\]\n")  # Telegram's observed groups
_GOAL_STEP = "[Continuing toward your standing goal"


class Incoming:
    """An adapter's event, before Hermes has authorised it. `event` and `source` are for `host` alone."""

    def __init__(self, event: Any, source: Any = None) -> None:
        self.event, self.source = event, source or event.source

    @property
    def platform(self) -> str:
        return str(self.source.platform.value)

    @property
    def message_id(self) -> str | None:
        return self.event.message_id or None

    @property
    def in_thread(self) -> bool:
        return bool(self.source.thread_id)

    @property
    def is_internal(self) -> bool:
        """Whether Hermes made it, to report background work."""
        return bool(self.event.internal)

    @property
    def is_slash_command(self) -> bool:
        return bool(self.event.is_command())

    @property
    def is_goal_step(self) -> bool:
        """Whether it is the prompt with which Hermes starts the next step of a /goal."""
        return not self.event.message_id and (self.event.text or "").startswith(_GOAL_STEP)

    @property
    def is_from_queue(self) -> bool:
        """Whether Hermes is running it from its durable queue, which takes each message only once."""
        executing = getattr(sys.modules.get("gateway.session_ingress"), "executing_admission", None)
        return bool(executing and executing.get())

    @property
    def typed_text(self) -> str:
        """What the person typed. Empty with a picture or a file: its caption is about that, and is never a command."""
        event = self.event
        if event.message_type.value not in ("text", "command"):
            return ""
        raw = event.raw_message
        if self.platform == "slack" and isinstance(raw, dict) and "command" not in raw:
            # On 0.19 the event's text has thread history before it, and is doubled if it holds a link or a quote.
            return html.unescape(_SLACK_LINK.sub(lambda link: link[2] or link[1], str(raw.get("text") or "")))
        text = split_thread_context(event.text or "")[1]
        attribution = _ATTRIBUTION.match(text)
        return text[attribution.end() :] if attribution else text

    @property
    def is_only_text(self) -> bool:
        """False if it has an attachment, or brings a channel's prompt or skills."""
        event = self.event
        has_more = event.media_urls or event.channel_prompt or event.auto_skill
        return not has_more and event.message_type.value in ("text", "command")

    @property
    def text(self) -> str:
        """The text as Hermes will get it."""
        return str(self.event.text or "")

    @property
    def quoted_text(self) -> str:
        """The text of the message that it replies to."""
        return str(self.event.reply_to_text or "")

    def is_same(self, other: "Incoming") -> bool:
        """Whether both are one message. Hermes may copy an event on its way."""
        return self.event is other.event or (self.message_id, self.text) == (other.message_id, other.text)

    def name_in_source(self) -> None:
        """Put the message's id where a turn's hooks look for it, which not every adapter does."""
        self.event.source.message_id = self.event.source.message_id or self.event.message_id

    def filter_quoted(self, keep: Callable[[str], str]) -> None:
        """Pass what the message quotes, and the history that came with it, through `keep`."""
        event = self.event
        for field in ("reply_to_text", "channel_context"):
            quoted = getattr(event, field, None)
            if quoted and (kept := keep(quoted)) != quoted:
                setattr(event, field, kept.strip() or None)
        history = split_thread_context(event.text or "")[0]
        if history and (kept := keep(history)) != history:
            event.text = kept + event.text[len(history) :]
