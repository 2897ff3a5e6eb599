"""Handoff packets: work in a repository, described in a file."""
