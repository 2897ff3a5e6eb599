"""The commands: their grammar, and the one table that runs them."""
