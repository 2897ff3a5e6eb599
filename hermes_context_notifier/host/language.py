"""The language that a Hermes home is set to."""

from collections.abc import Mapping
from typing import Any

from .config import section


def chosen_language(config: Mapping[str, Any], environ: Mapping[str, str]) -> tuple[object, str] | None:
    """The language as it is written, and where. Hermes 0.19's own answer is cached for all profiles at once."""
    if named := environ.get("HERMES_LANGUAGE", "").strip():
        return named, "HERMES_LANGUAGE"
    value = section(config, "display").get("language")
    return (value, "display.language") if value else None
