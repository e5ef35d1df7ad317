"""The Train tab, and presentation mode."""
