"""For the people in a chat or a terminal: turns, notices and commands."""
