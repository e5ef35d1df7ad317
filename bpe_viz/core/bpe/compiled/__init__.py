"""Internal. The numba twins of the BPE trainer and encoder. Load through `core.kernels`."""
