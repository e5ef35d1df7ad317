"""Painters. They hold no widget, so the screen, pictures and tests share them."""
