"""A real Hermes agent that is told a chat, and stores and compacts it. Its model writes only the summaries."""

import json
import time
from pathlib import Path

WINDOW = 200_000
WALL = 150_000
SESSION = "20240101_000000_chat"
_PATIENCE = 7 * 86_400  # seconds; an answer may be written by hand


def configure(home: Path, url: str, extraction_task: str) -> None:
    """Hermes' defaults, but for where the models are and how long they may take."""

    def route(role: str) -> dict:
        return {"provider": "custom", "base_url": f"{url}/{role}/v1", "api_key": "none", "context_length": WINDOW}

    patient = {"model": "benchmark", "timeout": _PATIENCE, "no_progress_timeout": _PATIENCE}
    config = {
        "model": {"default": "benchmark", **route("chat")},
        "auxiliary": {"compression": route("summary") | patient, extraction_task: route("extraction") | patient},
        # A summary that fails must stop the run, and not be replaced by Hermes' stand-in.
        "compression": {"context_timeout_seconds": 0, "abort_on_summary_failure": True},
        "terminal": {"backend": "ssh"},  # the sessions' folders are not on this machine
        "timezone": "UTC",
    }
    (home / "config.yaml").write_text(json.dumps(config))


class Hermes:
    """One session in `home`, which HERMES_HOME must name. `prompt` is what its next request would hold."""

    def __init__(self, home: Path, url: str) -> None:
        from hermes_state import SessionDB
        from run_agent import AIAgent

        self._home, self.database = home, SessionDB(db_path=home / "state.db")
        self.database.create_session(SESSION, "telegram", model="benchmark")
        self.agent = AIAgent(
            model="benchmark",
            provider="custom",
            base_url=f"{url}/chat/v1",
            api_key="none",
            platform="telegram",
            session_id=SESSION,
            session_db=self.database,
            enabled_toolsets=[],
            quiet_mode=True,
            skip_context_files=True,
            skip_memory=True,
        )
        if (wall := self.agent.context_compressor.threshold_tokens) != WALL:
            raise RuntimeError(f"this Hermes compacts at {wall:,} tokens, and the benchmark needs {WALL:,}")
        self.prompt: list[dict] = []
        self.tokens = self.compactions = 0
        self._latest = 0.0

    def add(self, message: dict) -> None:
        row = {key: message[key] for key in ("role", "content", "tool_calls", "tool_call_id") if key in message}
        self.database.append_message(SESSION, **row, tool_name=message.get("name"), timestamp=message["timestamp"])
        self.prompt.append(row)
        self.tokens += _tokens([row])
        self._latest = message["timestamp"]

    def compact(self) -> None:
        (self._home / "today").write_text(time.strftime("%Y-%m-%d", time.gmtime(self._latest)))
        compressor = self.agent.context_compressor
        before = compressor.compression_count
        self.agent._compress_context(self.stored(SESSION), "", approx_tokens=self.tokens)
        if compressor.compression_count == before or self.agent.session_id != SESSION:
            raise RuntimeError(f"Hermes did not compact in place: {compressor._last_summary_error}")
        self.prompt = self.stored(SESSION)
        self.tokens = _tokens(self.prompt)
        if self.tokens >= WALL:
            raise RuntimeError("Hermes did not store its compaction")
        self.compactions += 1

    def stored(self, session_id: str) -> list[dict]:
        """A session's prompt, as a gateway loads it for a turn."""
        return self.database.get_messages_as_conversation(session_id)


def _tokens(messages: list[dict]) -> int:
    from agent.model_metadata import estimate_messages_tokens_rough

    return estimate_messages_tokens_rough(messages)
