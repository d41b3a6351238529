"""The retrieval-based accuracy differential: how much a source helps with answering a question."""
