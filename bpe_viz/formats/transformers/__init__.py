"""A model's folder, as transformers reads it and as we write it."""
