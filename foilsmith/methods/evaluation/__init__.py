"""Scores of distractors against those that people wrote."""
