"""Errors, limits, progress and small helpers. Nothing here knows of tokenizers."""
