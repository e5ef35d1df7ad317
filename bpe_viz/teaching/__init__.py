"""What instructors need: lessons, grading and worksheets."""
