"""Hermes' own secret redactor, where Hermes is installed."""

import functools
from collections.abc import Callable, Collection

from . import imported


@functools.cache
def _function(name: str) -> Callable[..., str] | None:
    try:
        return getattr(imported("agent.redact"), name, None)
    except ImportError:
        return None


def vendor_keys(words: Collection[str]) -> set[str]:
    """Return those of `words` that Hermes knows as a vendor's key, whatever its redaction setting.

    It is shown bare words, because its rules for URLs, headers and phone numbers also take ordinary text.
    """
    function = _function("redact_sensitive_text") if words else None
    if function is None:
        return set()
    # file_read skips the rules for assignments, which are quadratic on long lines.
    return set(words) - set(function(" ".join(words), force=True, file_read=True).split(" "))


def redact_vault_values(text: str) -> str:
    """Mask the passwords that newer hosts hold in their vault, which have no telling shape."""
    function = _function("redact_registered_vault_values")
    return function(text) if function else text
