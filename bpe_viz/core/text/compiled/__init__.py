"""Internal. Splitting and counting words with numba. Load through `core.kernels`."""
