"""Reading comprehension: distractors that are sentences about a passage."""
