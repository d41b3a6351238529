"""Claims a unit of work, runs it and stores the result."""
