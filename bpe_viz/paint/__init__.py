"""Painters, which draw a frame on any surface: the window, a picture or a PDF."""
