"""Distractors reused from a bank's approved questions."""
