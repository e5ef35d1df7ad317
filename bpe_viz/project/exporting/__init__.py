"""Exporting a tokenizer safely: where it goes, and the proof that it is right."""
