"""Tokenizer files, with a module or a folder for each format. table.py lists them."""
