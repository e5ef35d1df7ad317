"""The panel that shows a lesson, and its slides."""
