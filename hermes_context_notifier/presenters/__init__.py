"""Turns data into the text of a chat or a terminal. The words come from `messages`."""
