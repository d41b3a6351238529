"""Prepares question sets for training: picking, translating and converting."""
