"""Hermes' own compaction and `session_search`, run on the same chats. No model is called."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from hermes_context_notifier.base.text import Message

WINDOW = 200_000


class Hermes:
    """A session database of its own in `home`. Point HERMES_HOME at a scratch folder first."""

    def __init__(self, home: Path) -> None:
        from hermes_state import SessionDB

        home.mkdir(parents=True, exist_ok=True)
        self._database = SessionDB(db_path=home / "state.db")
        self._ids: dict[int, int] = {}

    def close(self) -> None:
        self._database.close()

    def store(self, messages: Iterable[Message]) -> None:
        sessions = set()
        for message in messages:
            if message.session_id not in sessions:
                sessions.add(message.session_id)
                self._database.create_session(message.session_id, "telegram")
            text = f"[{message.speaker}] {message.text}" if message.speaker else message.text
            self._ids[self._database.append_message(message.session_id, message.role, text)] = message.id

    def search(self, query: str) -> tuple[set[int], str]:
        """The messages that one search shows, and its answer.

        It is not told the current session, because it would leave that session out.
        """
        from tools.session_search_tool import session_search

        answer = session_search(query=query, db=self._database)
        parsed = json.loads(answer)
        if not parsed.get("success"):
            raise RuntimeError(f"session_search failed: {answer}")
        parts = ("bookend_start", "messages", "bookend_end")
        return {self._ids[row["id"]] for result in parsed["results"] for part in parts for row in result[part]}, answer

    def compact(self, messages: Sequence[Message]) -> tuple[set[int], str]:
        """The messages that one compaction keeps verbatim, and what it leaves in the prompt bar its summary."""
        from agent.context_compressor import ContextCompressor

        class WithoutModel(ContextCompressor):
            def _generate_summary(self, *args: Any, **kwargs: Any) -> str:
                return "(summary)"

        compressor = WithoutModel(model="benchmark", quiet_mode=True, config_context_length=WINDOW)
        kept = compressor.compress([{"role": message.role, "content": message.text} for message in messages])
        text = "\n".join(str(row["content"]) for row in kept)
        return {message.id for message in messages if message.text in text}, text


def any_word(question: str) -> str:
    """`session_search` wants every word of a query, which a whole question seldom gets. This asks for any."""
    return " OR ".join(dict.fromkeys(re.findall(r"\w+", question.lower())))
