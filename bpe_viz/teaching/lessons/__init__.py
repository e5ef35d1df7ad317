"""Lesson files, and what each of their pages shows."""
