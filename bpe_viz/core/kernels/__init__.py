"""The loops that must be fast, written in Cython and compiled when the package is built.

`compiled.pyx` lists the parts, and `compiled.pyi` has what Python can call. Kernels take and give
arrays, and know nothing of the rest of the package.
"""

from importlib import import_module

from bpe_viz.core.kernels.checksum import source_checksum

_REMEDY = "Run `python3 scripts/run.py`, or `pip install -e .` again, to compile them."

try:
    _built_from = import_module("bpe_viz.core.kernels.compiled").BUILT_FROM
except ModuleNotFoundError as error:
    if error.name != "bpe_viz.core.kernels.compiled":
        raise
    raise ImportError(f"The kernels of bpe-viz have not been compiled. {_REMEDY}") from None
if source_checksum() not in (None, _built_from):
    raise ImportError(f"The kernels of bpe-viz have changed since they were compiled. {_REMEDY}")
