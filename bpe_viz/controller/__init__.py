"""Internal. All mutable state, background jobs and playback. Uses QtCore and draws nothing."""
