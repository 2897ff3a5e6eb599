"""Moving a conversation to a fresh session."""
