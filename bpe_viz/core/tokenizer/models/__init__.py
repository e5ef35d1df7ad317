"""The last stage, which cuts one word into tokens: BPE, WordPiece or Unigram."""
