"""The painters of a round of pruning, for the screen and for pictures alike."""
