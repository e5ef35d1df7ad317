"""Pictures, animations and worksheets as files. They need no window."""
