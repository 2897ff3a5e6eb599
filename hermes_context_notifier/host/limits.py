"""A session's limits, and how Hermes would derive them for a session that was never seen live."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..base.errors import Refusal
from ..base.files import read_yaml
from . import imported, private
from .config import section
from .database import Session

_GATEWAY_SHARE, _GATEWAY_MESSAGES = 0.85, 5000


@dataclass(frozen=True, slots=True)
class Limits:
    """The model's window, and the wall: the size at which Hermes compacts or, if it never does, the model refuses."""

    window: int
    wall: int
    compacts: bool
    messages: int = 0  # the length of transcript at which a gateway compacts whatever its size; zero if none does


def in_gateway(limits: Limits, config: Mapping[str, Any]) -> Limits:
    """`limits` as they are for a chat. Before each turn the gateway checks two of its own."""
    if not limits.compacts:
        return limits
    messages = _number(section(config, "compression").get("hygiene_hard_message_limit")) or _GATEWAY_MESSAGES
    return Limits(limits.window, min(limits.wall, int(limits.window * _GATEWAY_SHARE)), True, messages)


def trims_early(config: Mapping[str, Any]) -> bool:
    """Whether Hermes is set to fold or prune old messages far from the wall, which leaves a compaction's marks."""
    compression = section(config, "compression")
    return _is_on(compression.get("micro_compact")) or _number(compression.get("proactive_prune_tokens")) > 0


def uncompacted(window: int, reserved: object) -> Limits:
    return Limits(window, window - reserved if isinstance(reserved, int) and 0 < reserved < window else window, False)


def derive_limits(home: Path, config: Mapping[str, Any], session: Session) -> tuple[Limits, str]:
    """The limits that Hermes' own compressor would have, and where the window was found. Asks no provider."""
    compressor_class = imported("agent.context_compressor").ContextCompressor
    window, window_source = _window(home, config, session)
    compression = section(config, "compression")
    threshold = configured_threshold(config, session)[0]
    reserved = _number(session.model_config.get("max_tokens")) or _number(section(config, "model").get("max_tokens"))
    if _is_on(compression.get("enabled", True)):
        newer = {
            "model_thresholds": compression.get("model_thresholds"),
            "threshold_tokens_cap": compression.get("threshold_tokens"),
        }
        accepted = inspect.signature(compressor_class).parameters
        compressor = compressor_class(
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
        limits = uncompacted(window, reserved)
    return in_gateway(limits, config) if session.key else limits, window_source


def configured_threshold(config: Mapping[str, Any], session: Session) -> tuple[float, str]:
    """The share of the window at which Hermes is set to compact, and where that is set."""
    value = section(config, "compression").get("threshold")
    try:
        threshold = (0.5, "Hermes' default") if value is None else (float(value), "compression.threshold")
    except (TypeError, ValueError):
        raise Refusal.of("threshold_not_a_number", value=repr(value)) from None
    for_model = private.find(imported("agent.auxiliary_client"), "model_threshold")
    own = for_model(session.model, session.provider) if for_model else None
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
    model_metadata = imported("agent.model_metadata")
    table = getattr(model_metadata, "DEFAULT_CONTEXT_LENGTHS", {})
    if names := [name for name in table if name.lower() in session.model.lower()]:
        return table[max(names, key=len)], "Hermes' table of models"
    return getattr(model_metadata, "DEFAULT_FALLBACK_CONTEXT", 128_000), "Hermes' guess for an unknown model"


def _is_on(value: object) -> bool:
    return str(value).lower() in ("true", "1", "yes")


def _number(value: object) -> int:
    return int(str(value)) if str(value).isdecimal() else 0
