"""Running kernels side by side, so that a cancel or Ctrl+C stops them all."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Self, TypeVar

from bpe_viz.core.support.errors import Cancelled
from bpe_viz.core.support.progress import Progress, Report

_Result = TypeVar("_Result")
_POLL_SECONDS = 0.02


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Helper:
    """One more thread, which does its tasks in order. Leaving the `with` block stops it."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._dismissed = progress, threading.Event()
        self._thread = ThreadPoolExecutor(1, "bpe-viz-helper")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._dismissed.set()
        self._thread.shutdown(cancel_futures=True)

    def submit(self, task: Callable[[Report], _Result]) -> Future[_Result]:
        """Queue a task. It must hand the report that it gets to its kernels, or it cannot stop."""
        return self._thread.submit(task, self._checkpoint)

    def _checkpoint(self, done: int, total: int) -> None:
        if self._dismissed.is_set():
            raise Cancelled
        self._progress.check()


def result_of(future: Future[_Result]) -> _Result:
    """Wait in short stretches, since on Windows Ctrl+C does not end a wait."""
    while not future.done():
        wait([future], _POLL_SECONDS)
    return future.result()
