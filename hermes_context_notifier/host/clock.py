"""Dates and times in Hermes' own time zone, which is the one that its model is told."""

import functools
from collections.abc import Callable
from datetime import datetime, tzinfo
from typing import cast


def zone() -> tzinfo | None:
    """The zone of Hermes' `timezone` setting; None for the server's."""
    return _hermes_zone()()


@functools.cache
def _hermes_zone() -> Callable[[], tzinfo | None]:
    try:
        from hermes_time import get_timezone
    except ImportError:
        return lambda: None
    return cast(Callable[[], tzinfo | None], get_timezone)


def shown(timestamp: float, form: str = "%Y-%m-%d") -> str:
    """`timestamp` in the `strftime` form given, or nothing when it is unknown."""
    try:
        return datetime.fromtimestamp(timestamp, zone()).strftime(form) if timestamp > 0 else ""
    except (OverflowError, OSError, ValueError):
        return ""
