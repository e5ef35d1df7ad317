"""A value that takes a job to work out, and is worked out again when its inputs change."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.jobs import Job, Jobs
from bpe_viz.core.errors import BpeVizError

T = TypeVar("T")


class Derived(QObject, Generic[T]):
    """A new `subject` cancels the job and voids the value. A new `detail`, such as the step,
    waits for the job and leaves the old value on show: during playback no job would ever finish
    otherwise. The owner asks again on `ready`.
    """

    ready = Signal()

    def __init__(self, jobs: Jobs, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._name = jobs, name
        self._subject: object = None
        self._detail: object = None
        self._value: T | None = None
        self.problem = ""

    def get(self, subject: object, detail: object, work: Callable[[Job], T]) -> T | None:
        if subject != self._subject:
            self._value, self.problem = None, ""
        elif detail == self._detail or self._jobs.current(self._name):
            return self._value
        self._subject, self._detail = subject, detail
        self._jobs.submit(self._name, work, self._take, self._fail)
        return self._value

    def _take(self, value: T) -> None:
        self._value, self.problem = value, ""
        self.ready.emit()

    def _fail(self, error: BpeVizError) -> None:
        self._value, self.problem = None, str(error)
        self.ready.emit()
