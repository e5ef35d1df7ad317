"""Training and encoding. Nothing here reads a file or knows of a window."""
