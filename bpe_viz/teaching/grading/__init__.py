"""Checking a student's merge list, and naming the likely bug."""
