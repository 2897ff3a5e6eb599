"""The front end for chats."""
