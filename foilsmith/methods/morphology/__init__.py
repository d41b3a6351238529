"""Distractors that are other forms of the key's own word, learnt from plain text."""
