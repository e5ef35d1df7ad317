"""The state behind the window, its background jobs and its playback. It draws nothing."""
