"""What a platform can do beyond sending text. A module here is named after its platform, and imports its SDK."""

import functools
import importlib
from typing import Any

from .base import Button, Messages, Sent, Tap, TapListener, outcome

__all__ = ["Button", "Messages", "Sent", "Tap", "TapListener", "messages_of", "outcome"]


def messages_of(adapter: Any) -> Messages:
    """The platform's own calls where its SDK and client are there, and otherwise what any adapter can do."""
    own = _class_for(str(adapter.platform.value))(adapter)
    return own if own.client is not None else Messages(adapter)


@functools.cache
def _class_for(platform: str) -> type[Messages]:
    try:
        module = importlib.import_module(f".{platform}", __name__)
    except ImportError:
        return Messages
    found: type[Messages] = getattr(module, f"{platform.title()}Messages")
    return found
