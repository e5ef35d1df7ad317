"""Checking a merge list, and finding the mistake that would explain it."""
