"""A story as one HTML page. Python records it, and the modules in resources/web/ play it."""
