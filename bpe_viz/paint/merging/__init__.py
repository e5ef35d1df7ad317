"""Painting a round of merging: the words, the bars and the heading."""
