"""The small instruct model that writes questions when no chat model is configured."""
