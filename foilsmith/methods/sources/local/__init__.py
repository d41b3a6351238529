"""Questions and distractors by the small local model, in any language."""
