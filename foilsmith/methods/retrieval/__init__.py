"""Finding the sentences of a source that match a query, in any language."""
