"""Opening a tokenizer from a file, a folder or a download."""
