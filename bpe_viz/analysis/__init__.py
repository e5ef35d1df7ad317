"""Figures about a tokenizer: how it is used, what is wrong with it, and how two compare."""
