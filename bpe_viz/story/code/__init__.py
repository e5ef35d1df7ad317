"""Which line of `algorithms/` a moment of the animation is at, and what its variables hold."""
