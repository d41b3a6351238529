"""What the methods know of English: words, phrases, definitions and what makes a sentence stand alone."""
