"""Opening and saving for the window, and keeping the user's work safe meanwhile."""
