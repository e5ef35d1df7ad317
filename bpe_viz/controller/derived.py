"""A value that takes a job to work out, and is worked out again when its inputs change."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from bpe_viz.controller.jobs import Job, Jobs
from bpe_viz.core.errors import BpeVizError

T = TypeVar("T")


class Derived(QObject, Generic[T]):
    """A new `subject` cancels the job. A new `detail`, such as the step, waits for the job:
    during playback no job would ever finish otherwise. The owner asks again on `ready`.
    """

    ready = Signal()

    def __init__(self, jobs: Jobs, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._name = jobs, name
        self._subject: object = None
        self._detail: object = None
        self._value: T | None = None
        self._value_detail: object = None  # that the value was worked out for
        self.problem = ""

    def get(self, subject: object, detail: object, work: Callable[[Job], T]) -> T | None:
        """Return the value for just this subject and detail, or None while there is none."""
        value = self.latest(subject, detail, work)
        return value if detail == self._value_detail else None

    def latest(self, subject: object, detail: object, work: Callable[[Job], T]) -> T | None:
        """Like `get`, but meanwhile the value for an earlier detail stays on show.

        So the value must bring along whatever it is shown with, such as its snapshot.
        """
        if subject != self._subject:
            self._value, self.problem = None, ""
        elif detail == self._detail or self._jobs.current(self._name):
            return self._value
        self._subject, self._detail = subject, detail
        self._jobs.submit(self._name, work, self._take, self._fail)
        return self._value

    def _take(self, value: T) -> None:
        self._value, self._value_detail, self.problem = value, self._detail, ""
        self.ready.emit()

    def _fail(self, error: BpeVizError) -> None:
        self._value, self.problem = None, str(error)
        self.ready.emit()
