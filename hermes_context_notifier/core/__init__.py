"""Plumbing that knows nothing of Hermes or of chats."""
