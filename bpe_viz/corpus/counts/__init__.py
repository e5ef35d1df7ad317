"""Tables of words with their counts."""
