"""The frames and captions of a run that merges."""
