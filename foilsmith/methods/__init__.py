"""The algorithms and the quality gate, as plain Python over protocols."""
