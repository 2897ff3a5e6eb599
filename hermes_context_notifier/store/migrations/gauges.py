"""Format 5: the gauge that a chat holds, and its buttons."""

STEPS = ()
