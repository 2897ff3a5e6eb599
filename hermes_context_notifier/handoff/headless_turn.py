"""Runs a turn of a continuation outside any chat."""

from ..core.errors import Refusal
from ..home import Home
from ..host import headless
from ..masking import mask
from ..text.transcript import clip


def run_turn(
    home: Home, session_id: str, prompt: str, settings: headless.RunSettings, *, only_reads: bool = False
) -> str:
    """Return the model's final reply, or refuse with Hermes' masked last line."""
    try:
        return headless.run_turn(home.path, session_id, prompt, settings, only_reads=only_reads)
    except headless.TurnFailed as failure:
        raise Refusal.of("turn_failed", detail=clip(mask(str(failure)).text, 200)) from None
