"""Hermes' own secret redactor, where Hermes is installed."""

import functools
import re
from collections.abc import Callable

# A carry must keep phone numbers, which the host masks. A letter after the plus sign hides one from it.
_PHONE_PLUS = re.compile(r"\+(?=x*\d{7})")
_HIDDEN_PLUS = re.compile(r"\+x(?=x*\d{7})")


@functools.cache
def _function(name: str) -> Callable[..., str] | None:
    try:
        from agent import redact
    except ImportError:
        return None
    return getattr(redact, name, None)


def available() -> bool:
    return _function("redact_sensitive_text") is not None


def redact(text: str) -> str:
    """Mask vendors' keys, headers and URL credentials, whatever the host's redaction setting."""
    function = _function("redact_sensitive_text")
    if function is None:
        return text
    # file_read keeps no part of a key, and skips the host's rules for assignments, which also
    # take `max_tokens: 4096` and are quadratic on long lines.
    masked = function(_PHONE_PLUS.sub("+x", text), force=True, file_read=True, redact_url_credentials=True)
    return _HIDDEN_PLUS.sub("+", masked)


def redact_vault_values(text: str) -> str:
    """Mask the passwords that newer hosts hold in their vault, which have no telling shape."""
    function = _function("redact_registered_vault_values")
    return function(text) if function else text
