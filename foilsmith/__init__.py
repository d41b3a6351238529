"""Foilsmith turns course material into multiple-choice questions with checked distractors."""
