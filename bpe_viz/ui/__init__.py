"""The window, with a folder for each tab."""
