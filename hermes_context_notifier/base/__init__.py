"""Plumbing that knows nothing of Hermes."""
