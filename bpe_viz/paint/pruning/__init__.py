"""Painting a round of pruning: the words and their losses."""
