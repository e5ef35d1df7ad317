"""Internal. Tokenizer formats: one module each, and `table` to list them."""
