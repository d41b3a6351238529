"""Question types, job specs, protocols, text handling and settings."""
