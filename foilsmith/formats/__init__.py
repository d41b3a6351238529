"""Documents in; question files in and out."""
