"""Drafts from what an English text defines and states, by rules and small models."""
