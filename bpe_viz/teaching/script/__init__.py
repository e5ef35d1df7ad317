"""A run as one Python file: the plain code of `algorithms/`, with its corpus and settings."""
