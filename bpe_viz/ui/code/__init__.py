"""The Code view: the plain code of `algorithms/`, following the animation."""
