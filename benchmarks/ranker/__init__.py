"""The labelled drafts that the local model's ranker is fitted on, and the script that fits it."""
