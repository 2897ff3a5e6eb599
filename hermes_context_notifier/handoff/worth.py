"""Guesses how much a message would be missed, without a model and in any language."""

from ..transcript import Message


class Judge:
    """Sees a chain's messages in order."""

    def worth(self, message: Message, text: str) -> float:
        return 0.0 if message.tool_calls else 1.0
