"""Internal. Widgets and painters: they draw state and report intent."""
