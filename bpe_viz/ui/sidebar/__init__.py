"""The left column: lesson, corpus, settings and pair inspector."""
