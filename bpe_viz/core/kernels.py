"""Loading the numba half of the core, a group of kernels at a time. This does not import numba."""

import os
import subprocess
import sys
import threading
from importlib import import_module
from pathlib import Path

from bpe_viz.core.monitor import Monitor

# Each group is a module whose `warm_up` calls its kernels on a tiny input.
COUNTING = "bpe_viz.core.text.compiled.warm_up"
BPE_TRAINING = "bpe_viz.core.bpe.compiled.warm_up"
BPE_ENCODING = "bpe_viz.core.bpe.compiled.encoder"
UNIGRAM_TRAINING = "bpe_viz.core.unigram.compiled.estimator"
MATCHING = "bpe_viz.core.matching"

_lock = threading.Lock()
_loaded: set[str] = set()


def is_loaded(group: str) -> bool:
    return group in _loaded


def load(group: str, monitor: Monitor) -> None:
    """Make a group ready: from numba's cache, or by compiling it.

    A child process fills the cache, since compiling here would hold up the window and could not
    be cancelled. Only where no cache can be written does it happen in this process.
    """
    if is_loaded(group):
        return
    monitor.report("Loading the fast trainer")
    while not _lock.acquire(timeout=0.05):
        monitor.check()
    try:
        from bpe_viz.core import jit

        warm_up = import_module(group).warm_up
        monitor.check()
        if not jit.runs_from_cache(warm_up):
            monitor.report("Compiling the fast trainer, this once")
            if jit.can_cache():
                _compile_in_child(group, monitor)
            warm_up()
        _loaded.add(group)
    finally:
        _lock.release()


def _compile_in_child(group: str, monitor: Monitor) -> None:
    search_path = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]
    try:
        child = subprocess.Popen(
            # -P keeps the working directory's files from being imported.
            [sys.executable, "-P", "-c", f"from {group} import warm_up; warm_up()"],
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
