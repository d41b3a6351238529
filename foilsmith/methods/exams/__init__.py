"""Assembling exams, and analysing their results."""
