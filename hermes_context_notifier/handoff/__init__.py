"""Moving a conversation to a fresh session: the engine, its export and its carry."""
