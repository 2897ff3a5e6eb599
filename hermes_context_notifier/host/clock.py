"""Dates and times in Hermes' own time zone, which is the one that its model is told."""

import contextlib
from datetime import datetime, tzinfo


def zone() -> tzinfo | None:
    """The zone of Hermes' `timezone` setting; None for the server's."""
    with contextlib.suppress(ImportError):
        import hermes_time  # type: ignore[import-untyped]

        found: tzinfo | None = hermes_time.get_timezone()
        return found
    return None


def shown(timestamp: float, form: str = "%Y-%m-%d") -> str:
    """`timestamp` in the `strftime` form given, or nothing when it is unknown."""
    try:
        return datetime.fromtimestamp(timestamp, zone()).strftime(form) if timestamp > 0 else ""
    except (OverflowError, OSError, ValueError):
        return ""
