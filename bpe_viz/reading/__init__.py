"""Internal. The one reader of the files people have, for the window and the command line."""
