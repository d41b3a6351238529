"""Questions in the languages other than English: typed terms, foils of their sort, and one gate."""
