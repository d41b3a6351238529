"""What an answer can be, besides the place of an option."""

BLANK = -1
SPOILT = -2  # answered, but with no single option
