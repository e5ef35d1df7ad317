"""The user's work on disk: saving, opening and upgrading a project."""
