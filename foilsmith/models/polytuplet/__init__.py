"""The polytuplet answerer and its cross-entropy baseline."""
