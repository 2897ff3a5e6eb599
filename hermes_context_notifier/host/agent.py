"""A session's limits: read from the live agent, or worked out as Hermes would for one never seen."""

import inspect
import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.errors import Refusal
from ..core.files import read_yaml
from .config import section
from .database import Session


@dataclass(frozen=True, slots=True)
class Limits:
    window: int
    wall: int
    compacts: bool


def limits_of(agent: Any) -> Limits | None:
    compressor = getattr(agent, "context_compressor", None)  # a context engine has the same fields
    window = getattr(compressor, "context_length", 0)
    if not isinstance(window, int) or window <= 0:
        return None
    threshold = getattr(compressor, "threshold_tokens", 0)
    if getattr(agent, "compression_enabled", True) and isinstance(threshold, int) and threshold > 0:
        return Limits(window, threshold, True)
    return _uncompacted(window, getattr(agent, "max_tokens", None))


def _uncompacted(window: int, reserved: object) -> Limits:
    return Limits(window, window - reserved if isinstance(reserved, int) and 0 < reserved < window else window, False)


def count_is_stale(agent: Any) -> bool:
    """Whether the agent has compacted since the provider's last count."""
    return getattr(getattr(agent, "context_compressor", None), "last_prompt_tokens", 0) == -1


def compactions_of(agent: Any) -> int | None:
    return getattr(getattr(agent, "context_compressor", None), "compression_count", None)


def works_alone() -> bool:
    """Background review and kanban workers look like a person's chat or terminal, but nobody is there."""
    return threading.current_thread().name == "bg-review" or bool(os.environ.get("HERMES_KANBAN_TASK"))


def runs_turn(agent: Any, session_id: str, turn_id: str) -> bool:
    """Background review and background tasks borrow a chat's identity, but have agents of their own."""
    return getattr(agent, "session_id", None) == session_id and getattr(agent, "_current_turn_id", turn_id) == turn_id


def effort_in(reasoning: object) -> str:
    if not isinstance(reasoning, Mapping):
        return ""
    return "none" if reasoning.get("enabled") is False else str(reasoning.get("effort") or "")


def route_of(agent: Any) -> dict[str, Any]:
    """Where the agent's requests go, in the form that Hermes' model client takes."""
    return {name: getattr(agent, name, "") for name in ("model", "provider", "base_url", "api_key", "api_mode")}


@dataclass(frozen=True)
class DerivedLimits:
    """Limits, and where the window's size was found."""

    limits: Limits
    window_source: str


def derive_limits(home: Path, config: Mapping[str, Any], session: Session) -> DerivedLimits:
    """The limits that Hermes' own compressor would have. Asks no provider."""
    from agent.context_compressor import ContextCompressor

    window, window_source = _window(home, config, session)
    compression = section(config, "compression")
    threshold = configured_threshold(config, session)[0]
    reserved = _number(session.model_config.get("max_tokens")) or _number(section(config, "model").get("max_tokens"))
    if str(compression.get("enabled", True)).lower() in ("true", "1", "yes"):
        newer = {
            "model_thresholds": compression.get("model_thresholds"),
            "threshold_tokens_cap": compression.get("threshold_tokens"),
        }
        accepted = inspect.signature(ContextCompressor).parameters
        compressor = ContextCompressor(
            model=session.model,
            threshold_percent=threshold,
            quiet_mode=True,
            config_context_length=window,
            max_tokens=reserved or None,
            provider=session.provider,
            **{name: value for name, value in newer.items() if value and name in accepted},
        )
        limits = Limits(window, compressor.threshold_tokens, True)
    else:
        limits = _uncompacted(window, reserved)
    return DerivedLimits(limits, window_source)


def configured_threshold(config: Mapping[str, Any], session: Session) -> tuple[float, str]:
    value = section(config, "compression").get("threshold")
    try:
        threshold = (0.5, "Hermes' default") if value is None else (float(value), "compression.threshold")
    except (TypeError, ValueError):
        raise Refusal(f"compression.threshold in config.yaml is {value!r}, not a number") from None
    try:
        from agent.auxiliary_client import _compression_threshold_for_model
    except ImportError:
        return threshold
    own = _compression_threshold_for_model(session.model, session.provider)
    return (own, "Hermes' threshold for this model") if own and own > threshold[0] else threshold


def _window(home: Path, config: Mapping[str, Any], session: Session) -> tuple[int, str]:
    model = section(config, "model")
    if (pinned := _number(model.get("context_length"))) and session.model in ("", model.get("default", session.model)):
        return pinned, "model.context_length"
    cache = home / "context_length_cache.yaml"
    lengths = section(read_yaml(cache), "context_lengths") if cache.exists() else {}
    endpoint = str(session.base_url or model.get("base_url") or "").rstrip("/")
    for key in (f"{session.model}@{endpoint}", f"{session.model}@{endpoint}/"):
        if cached := _number(lengths.get(key)):
            return cached, cache.name
    from agent import model_metadata

    table = getattr(model_metadata, "DEFAULT_CONTEXT_LENGTHS", {})
    if names := [name for name in table if name.lower() in session.model.lower()]:
        return table[max(names, key=len)], "Hermes' table of models"
    return getattr(model_metadata, "DEFAULT_FALLBACK_CONTEXT", 128_000), "Hermes' guess for an unknown model"


def _number(value: object) -> int:
    return int(str(value)) if str(value).isdecimal() else 0
