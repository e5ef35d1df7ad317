"""The process that compiles one group of kernels: python -m bpe_viz.core.kernel_child GROUP

It ends when its standard input closes, so it cannot outlive its parent, however that ends.
"""

import os
import sys
import threading
from importlib import import_module

from bpe_viz.core import kernel_stamps


def _end_with_the_parent() -> None:
    # On Windows, loading a library hangs while another thread reads the standard input itself.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def main(group: str) -> None:
    _end_with_the_parent()
    from bpe_viz.core import jit

    warm_up = import_module(group).warm_up
    if jit.can_cache():
        warm_up()
    if jit.can_cache():  # saving may have failed
        kernel_stamps.write(group)


if __name__ == "__main__":
    main(sys.argv[1])
