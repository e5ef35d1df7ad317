"""Loading the numba half of the core, a group of kernels at a time. This does not import numba.

A group that numba's cache lacks is compiled by a child process, since compiling here would hold up
the window and could not be cancelled. Whoever needs that group meanwhile shares the child.
"""

import atexit
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

from bpe_viz.core import kernel_stamps
from bpe_viz.core.monitor import Monitor

# Each group is a module whose `warm_up` calls its kernels on a tiny input.
BPE_TRAINING = "bpe_viz.core.bpe.compiled.warm_up"
COUNTING = "bpe_viz.core.text.compiled.warm_up"
UNIGRAM_TRAINING = "bpe_viz.core.unigram.compiled.estimator"
BPE_ENCODING = "bpe_viz.core.bpe.compiled.encoder"
GATHERING = "bpe_viz.core.text.compiled.gather"
MATCHING = "bpe_viz.core.matching"
CLUSTERS = "bpe_viz.core.text.compiled.clusters"
# In the order in which they are likely to be missed.
TRAINING_GROUPS = UNIGRAM_TRAINING, BPE_TRAINING, COUNTING
GROUPS = *TRAINING_GROUPS, BPE_ENCODING, GATHERING, MATCHING, CLUSTERS

# About how many times longer it takes to compile a group than to load it.
COMPILING_FACTOR = 12
_POLL_SECONDS = 0.05
_NICENESS = 5  # no lower, since a job may come to wait for this child on a busy machine

_loading, _starting = threading.Lock(), threading.Lock()
_loaded: set[str] = set()
_children: dict[str, subprocess.Popen[bytes] | None] = {}  # None if it could not be started


def is_loaded(group: str) -> bool:
    return group in _loaded


def is_cached(group: str) -> bool:
    """A good guess, which costs one small read."""
    return is_loaded(group) or kernel_stamps.exists(group)


def pays_off(group: str, size: int, least: int) -> bool:
    """Whether a job should use the group. From the size `least` on, it makes up for loading.

    A job that is only too small to wait for the compiler starts it, for the next one.
    """
    if size < least:
        return False
    if size >= least * COMPILING_FACTOR or is_cached(group) or not kernel_stamps.can_be_written():
        return True
    compile_ahead(group)
    return False


def load_if_cached(group: str, monitor: Monitor) -> bool:
    """Never waits for the compiler."""
    if not is_loaded(group) and (is_cached(group) or not kernel_stamps.can_be_written()):
        _load_from_cache(group, monitor)
    return is_loaded(group)


def load(group: str, monitor: Monitor) -> None:
    """Make a group ready. Only where no cache can be written is it compiled in this process."""
    if is_loaded(group) or (not is_compiling(group) and _load_from_cache(group, monitor)):
        return
    from bpe_viz.core import jit

    monitor.report("Compiling the fast trainer, this once")
    if jit.can_cache():
        _compile_in_child(group, monitor)
    with _one_at_a_time(monitor):
        import_module(group).warm_up()
        _loaded.add(group)
        if jit.can_cache():
            kernel_stamps.write(group)


@contextmanager
def _one_at_a_time(monitor: Monitor) -> Iterator[None]:
    while not _loading.acquire(timeout=_POLL_SECONDS):
        monitor.check()
    try:
        yield
    finally:
        _loading.release()


def _load_from_cache(group: str, monitor: Monitor) -> bool:
    monitor.report("Loading the fast trainer")
    with _one_at_a_time(monitor):
        from bpe_viz.core import jit

        warm_up = import_module(group).warm_up
        monitor.check()
        if jit.runs_from_cache(warm_up):
            _loaded.add(group)
            kernel_stamps.write(group)
        else:
            kernel_stamps.remove(group)
    return is_loaded(group)


def is_compiling(group: str) -> bool:
    child = _children.get(group)
    return child is not None and child.poll() is None


def compile_ahead(group: str) -> None:
    """Start compiling at a low priority, unless that has been tried. It ends with this process."""
    with _starting:
        if group not in _children:
            _children[group] = _start_child(group, low_priority=True)


def compile_next(groups: Iterable[str] = GROUPS, at_once: int = 1) -> bool:
    """Call again and again to compile the missing groups in turn. False once none is left."""
    for group in groups:
        if sum(map(is_compiling, list(_children))) >= at_once:
            return True
        if not is_cached(group):
            compile_ahead(group)
    return any(map(is_compiling, list(_children)))


def compile_all(groups: Iterable[str] = GROUPS) -> None:
    """For set-up."""
    missing = [group for group in groups if not is_cached(group)]
    if missing:
        print("Compiling the fast trainers, this once", file=sys.stderr, flush=True)
    while compile_next(missing, at_once=os.cpu_count() or 1):
        time.sleep(_POLL_SECONDS)


def _compile_in_child(group: str, monitor: Monitor) -> None:
    """After a cancel the child works on, so that the next job need not start again."""
    with _starting:
        if not is_compiling(group):
            _end(_children.get(group))
            _children[group] = _start_child(group, low_priority=False)
    while is_compiling(group):
        monitor.check()
        time.sleep(_POLL_SECONDS)


def _start_child(group: str, low_priority: bool) -> subprocess.Popen[bytes] | None:
    search_path = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
        flags |= subprocess.BELOW_NORMAL_PRIORITY_CLASS if low_priority else 0
    try:
        child = subprocess.Popen(
            # -P keeps the working directory's files from being imported.
            [sys.executable, "-P", "-m", "bpe_viz.core.kernel_child", group],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, search_path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            creationflags=flags,
        )
    except OSError:
        return None
    if sys.platform != "win32" and low_priority:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, child.pid, _NICENESS)
    return child


def _end(child: subprocess.Popen[bytes] | None) -> None:
    if child and child.stdin:
        child.stdin.close()
        child.kill()
        child.wait()


@atexit.register
def stop_compiling() -> None:
    with _starting:
        while _children:
            _end(_children.popitem()[1])
