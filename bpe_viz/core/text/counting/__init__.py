"""Counting the distinct words of a long text, block by block."""
