"""The compiled twin of the textbook estimator."""
