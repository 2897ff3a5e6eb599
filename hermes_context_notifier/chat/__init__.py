"""The front end for gateway chats and terminal sessions."""
