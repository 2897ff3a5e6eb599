"""The record that a continuation starts with."""
