"""Work in the background. Each kind of job has a key, and the newest job of a kind wins."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from bpe_viz.core.support.errors import BpeVizError, Cancelled
from bpe_viz.core.support.progress import Progress, ProgressReport

T = TypeVar("T")

JOB_THREAD = "bpe-viz-job"
OPEN_JOB = "open"  # the key of any job that will replace the corpus
_PROGRESS_SECONDS = 0.05
# A replaced job may take a while to notice. Its successor need not wait, but a third does.
_AT_ONCE = 2


def _save_key(path: Path) -> str:
    return f"save {os.path.normcase(os.path.realpath(path))}"


class Job(Progress):
    def __init__(self, jobs: "Jobs", key: str, shown: bool, saves: bool) -> None:
        super().__init__(self._heard)
        self.key, self.shown, self.saves = key, shown, saves
        self.progress: ProgressReport | None = None
        self._jobs, self._told = jobs, 0.0

    def _heard(self, report: ProgressReport) -> None:
        same_label = self.progress and self.progress.label == report.label
        self.progress = report
        if self.shown and (not same_label or time.monotonic() > self._told + _PROGRESS_SECONDS):
            self._told = time.monotonic()
            self.send(self._jobs.changed.emit)

    def send(self, call: Callable[[], object]) -> None:
        """Have the window's thread make a call, unless this job is stale by then."""
        self._jobs.post(lambda: self._jobs.current(self.key) is self and call())


class Jobs(QObject):
    changed = Signal()
    failed = Signal(object)  # a BpeVizError that the job's owner does not handle
    crashed = Signal(object)
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._current: dict[str, Job] = {}
        self._threads: dict[Job, threading.Thread] = {}
        self._waiting: dict[str, tuple[Job, threading.Thread]] = {}
        self._after_saves: dict[str, deque[Callable[[], object]]] = {}
        self._closed = False
        # All jobs share this timer, since Windows gives a process only a few timers this short.
        self._starter = QTimer(self, singleShot=True, interval=1)
        self._starter.setTimerType(Qt.TimerType.PreciseTimer)
        self._starter.timeout.connect(self._start_waiting)
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        """After `shutdown` no thread reports back, so there is none to wait for."""
        return not self._closed and bool(self._current or self._threads or self._after_saves)

    @property
    def shown(self) -> Job | None:
        """The job whose progress the user sees, and which Cancel stops."""
        return next((job for job in reversed(self._current.values()) if job.shown), None)

    @property
    def saving(self) -> bool:
        return bool(self._after_saves) or any(job.saves for job in self._current.values())

    def save(
        self,
        path: Path,
        write: Callable[[Job], T],
        done: Callable[[T], object],
        failed: Callable[[BpeVizError], object] | None = None,
    ) -> None:
        """Saves to one file take turns. The user is asked before the window closes on one."""
        key = _save_key(path)
        self.after_saves(
            path, lambda: self.submit(key, write, done, failed, shown=True, saves=True)
        )

    def after_saves(self, path: Path, call: Callable[[], object]) -> None:
        """Make the call as soon as no save to this file is under way."""
        key = _save_key(path)
        self._after_saves.setdefault(key, deque()).append(call)
        self._run_queued(key)

    def _run_queued(self, key: str) -> None:
        while key in self._after_saves:
            if key in self._current or any(job.key == key for job in self._threads):
                return
            call = self._after_saves[key].popleft()
            if not self._after_saves[key]:
                del self._after_saves[key]
            call()

    def current(self, key: str) -> Job | None:
        return self._current.get(key)

    def submit(
        self,
        key: str,
        work: Callable[[Job], T],
        done: Callable[[T], object],
        failed: Callable[[BpeVizError], object] | None = None,
        *,
        shown: bool = False,
        saves: bool = False,
    ) -> None:
        """Run `work`, which must not touch the window, in a thread. The other two run here."""
        if self._closed:
            return
        if replaced := self._current.pop(key, None):
            replaced.cancel()
        job = self._current[key] = Job(self, key, shown, saves)
        arguments = job, work, done, failed or self.failed.emit
        thread = threading.Thread(target=self._run, args=arguments, name=JOB_THREAD, daemon=True)
        self._waiting[key] = job, thread
        # The thread starts a moment later, so that the window can paint without waiting for it.
        if not self._starter.isActive():
            self._starter.start()
        self.changed.emit()

    def drop(self, key: str) -> None:
        """Cancel a job and forget it. One that has begun to replace a file is left to finish."""
        if job := self._current.get(key):
            job.cancel()
            if job.cancelled:
                self._waiting.pop(key, None)
                del self._current[key]
                self.changed.emit()
                self._run_queued(key)

    def shutdown(self, patience: float = 0.15) -> None:
        """A thread stuck in a download or a pattern is left to die with the process."""
        self._closed = True
        self._after_saves.clear()
        for key in list(self._current):
            self.drop(key)
        deadline = time.monotonic() + patience
        for thread in self._threads.values():
            thread.join(max(0, deadline - time.monotonic()))

    def post(self, call: Callable[[], object]) -> None:
        if not self._closed:
            self._posted.emit(call)

    def _deliver(self, call: Callable[[], object]) -> None:
        if not self._closed:
            call()

    def _start_waiting(self) -> None:
        for key in list(self._waiting):
            if sum(job.key == key for job in self._threads) < _AT_ONCE:
                job, thread = self._waiting.pop(key)
                self._threads[job] = thread
                thread.start()

    def _run(self, job: Job, work: Any, done: Any, failed: Any) -> None:
        outcome = None
        try:
            outcome = partial(done, work(job))
        except Cancelled:
            pass
        except BpeVizError as error:
            outcome = partial(failed, error)
        except MemoryError:
            outcome = partial(failed, BpeVizError("There is not enough memory for this."))
        except BaseException as error:
            outcome = partial(self.crashed.emit, error)
        self.post(partial(self._finish, job, outcome))

    def _finish(self, job: Job, outcome: Callable[[], object] | None) -> None:
        self._threads.pop(job).join()
        self._start_waiting()
        if self.current(job.key) is job:
            del self._current[job.key]
            try:
                if outcome:
                    outcome()
            finally:  # only now, or views would see neither the job nor its result
                self.changed.emit()
        self._run_queued(job.key)


class Derived(QObject, Generic[T]):
    """A value that a job works out, and works out again when its inputs change.

    A new `source` cancels the job. A new `detail`, such as the step, waits for it, since during
    playback no job would ever finish otherwise. The owner asks again on `ready`.
    """

    ready = Signal()

    def __init__(self, jobs: Jobs, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._name = jobs, name
        self._source: object = None
        self._detail: object = None
        self._value: T | None = None
        self._value_detail: object = None  # the detail that `_value` belongs to
        self.problem = ""

    def get(self, source: object, detail: object, work: Callable[[Job], T]) -> T | None:
        """Return the value for exactly this source and detail, or None while there is none."""
        value = self.latest(source, detail, work)
        return value if detail == self._value_detail else None

    def latest(self, source: object, detail: object, work: Callable[[Job], T]) -> T | None:
        """Like `get`, but meanwhile the value for an earlier detail stays on show.

        So the value must bring along whatever it is shown with, such as its snapshot.
        """
        if source != self._source:
            self._value, self.problem = None, ""
        elif detail == self._detail or self._jobs.current(self._name):
            return self._value
        self._source, self._detail = source, detail
        self._jobs.submit(self._name, work, self._take, self._fail)
        return self._value

    def _take(self, value: T) -> None:
        self._value, self._value_detail, self.problem = value, self._detail, ""
        self.ready.emit()

    def _fail(self, error: BpeVizError) -> None:
        self._value, self.problem = None, str(error)
        self.ready.emit()
