"""How one text is encoded: every stage, word by word, and each model at work."""
