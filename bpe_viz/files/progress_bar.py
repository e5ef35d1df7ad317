"""A progress bar for the terminal that is safe in a program which exits without cleaning up."""

import threading

from tqdm import tqdm

__all__ = ["tqdm"]

# Where processes are not forked, its own lock is a named semaphore, reported as leaked at exit.
tqdm.set_lock(threading.RLock())
