"""Training by merging a pair in each round, as BPE and WordPiece do."""
