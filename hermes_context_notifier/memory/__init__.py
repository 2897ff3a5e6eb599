"""What is kept of a chain: decisions, the search index and continuity files, and how it is taken back."""
