"""Internal. The stages before a model: corpus, special tokens, normalizing, splitting, counting."""
