"""What a prompt is given after a handoff or a compaction."""
