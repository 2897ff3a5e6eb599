"""The transcript's types, and pure functions on text."""
