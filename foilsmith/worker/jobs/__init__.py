"""One module a job type, and what several of them share."""
