"""Text to ids and back, at any step of a vocabulary."""
