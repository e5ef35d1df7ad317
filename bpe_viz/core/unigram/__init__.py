"""Unigram: of all ways to cut a word into tokens, the one with the highest sum of scores."""
