"""The frames and captions of one text being encoded."""
