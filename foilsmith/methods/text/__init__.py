"""Handling of text that every source and check shares."""
