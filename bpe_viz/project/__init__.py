"""Internal. The user's things: projects, lessons, downloads, folders, and writing to them."""
