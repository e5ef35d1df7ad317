"""Turning the files that people have into text, for the window and the command line alike."""
