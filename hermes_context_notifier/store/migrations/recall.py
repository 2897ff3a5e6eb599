"""Format 4: the search index."""

STEPS = ()
