"""Saving what the painters draw as pictures, films and printed sheets."""
