"""The one gate that judges every method's output, and says why it rejects what it does."""
