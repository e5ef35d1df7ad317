"""A lesson's pages: in the window, full screen, and as slides in a PDF."""
