"""Training by dropping tokens in each round, as Unigram does."""
