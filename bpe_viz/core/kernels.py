"""Internal. The numba half of the core. Importing this package does not import numba."""

import os
import subprocess
import sys
import threading
from pathlib import Path

from bpe_viz.core.monitor import Monitor

_lock = threading.Lock()
_loaded = threading.Event()


def is_loaded() -> bool:
    return _loaded.is_set()


def load(monitor: Monitor) -> None:
    """Make every kernel ready: from numba's cache, or by compiling it.

    A child process fills the cache, since compiling here would hold up the window and could not
    be cancelled. Only where no cache can be written does it happen in this process.
    """
    if is_loaded():
        return
    monitor.report("Loading the fast trainer")
    while not _lock.acquire(timeout=0.05):
        monitor.check()
    try:
        from bpe_viz.core import jit
        from bpe_viz.core.bpe.compiled import warm_up

        monitor.check()
        if not jit.runs_from_cache(warm_up.call_every_kernel):
            monitor.report("Compiling the fast trainer, this once")
            if jit.can_cache():
                _compile_in_child(monitor)
            warm_up.call_every_kernel()
        _loaded.set()
    finally:
        _lock.release()


def _compile_in_child(monitor: Monitor) -> None:
    search_path = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]
    try:
        child = subprocess.Popen(
            # -P keeps the working directory's files from being imported.
            [sys.executable, "-P", "-m", "bpe_viz.core.bpe.compiled.warm_up"],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, search_path))},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
    except OSError:
        return
    try:
        while True:
            monitor.check()
            try:
                child.wait(0.05)
                return
            except subprocess.TimeoutExpired:
                continue
    finally:
        child.kill()
        child.wait()
