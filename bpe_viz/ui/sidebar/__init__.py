"""The left column: corpus, settings and pair inspector."""
