"""How full a session is, and what a handoff would gain."""
