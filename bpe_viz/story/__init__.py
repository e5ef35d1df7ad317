"""What each moment of a run shows and says. Nothing here draws."""
