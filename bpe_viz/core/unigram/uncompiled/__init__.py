"""Internal. The estimator in numpy, for as long as the compiled one is not ready."""
