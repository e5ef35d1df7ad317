"""tqdm, made safe for a program that exits without tearing down."""

import threading

from tqdm import tqdm

__all__ = ["tqdm"]

# Where processes are not forked, its own lock is a named semaphore, reported as leaked at exit.
tqdm.set_lock(threading.RLock())
