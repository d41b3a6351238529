"""Distractors for a stem and key that someone else wrote."""
