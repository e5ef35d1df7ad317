"""The tokenizers library's tokenizer.json."""
