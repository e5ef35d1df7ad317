"""Rank files, as tiktoken reads them, and Mistral's tekken.json."""
