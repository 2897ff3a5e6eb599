"""Format 3: the ledger's tables."""

STEPS = ()
