"""Internal. Byte-pair encoding itself: settings, splitting, trainers, runs and tokenizers."""
