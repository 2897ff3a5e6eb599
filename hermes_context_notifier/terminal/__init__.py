"""The front end for `hermes chat`."""
