"""What the built-in sources share while they draft one batch."""
