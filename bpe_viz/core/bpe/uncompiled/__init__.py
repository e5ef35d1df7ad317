"""Internal. An incremental trainer in numpy, for as long as the compiled one is not ready."""
