"""The stages before the model: special tokens, normalizing and splitting into words."""
