"""A run or a lesson as one HTML page, which the scripts in resources/web/ play."""
