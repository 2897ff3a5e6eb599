"""What outlives a session: continuity files, the decision ledger and recall."""
