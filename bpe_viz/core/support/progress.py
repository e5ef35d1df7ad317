"""How long work reports progress and learns that it was cancelled."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from bpe_viz.core.support.errors import Cancelled

# What a kernel calls now and then, with how much is done and the total. It may raise to stop it.
Report: TypeAlias = Callable[[int, int], None]
ENCODING = "Encoding"  # the label of the progress that several stages report


@dataclass(frozen=True)
class ProgressReport:
    label: str
    done: int = 0
    total: int = 0  # 0 when unknown
    cancel_keeps_work: bool = False  # a cancel now ends the job with what it has so far


class Progress:
    def __init__(self, listener: Callable[[ProgressReport], None] | None = None) -> None:
        self._listener = listener
        self._cancelled = self._committed = False
        self._whole: Progress | None = None  # the work that this is a part of
        self._deciding = threading.Lock()

    @property
    def cancelled(self) -> bool:
        return self._cancelled or (self._whole is not None and self._whole.cancelled)

    def cancel(self) -> None:
        """Ask the work to stop, unless it has already committed."""
        with self._deciding:
            if not self._committed:
                self._cancelled = True

    def commit(self) -> None:
        """Raise `Cancelled`, or else promise to finish: what follows cannot be taken back."""
        with self._deciding:
            self.check()
            self._committed = True

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def tell(self, report: ProgressReport) -> None:
        if self._listener:
            self._listener(report)

    def report(self, label: str, done: int = 0, total: int = 0) -> None:
        """Tell the listener, or raise `Cancelled`."""
        self.check()
        self.tell(ProgressReport(label, done, total))

    def without_progress(self) -> "Progress":
        """Return a silent `Progress` for a part of this work, which is cancelled along with it."""
        silent = Progress()
        silent._whole = self
        return silent

    def reporter(self, label: str) -> Report:
        return partial(self.report, label)

    def checkpoint(self, done: int, total: int) -> None:
        """Let a kernel be cancelled, without telling the listener how far it has come."""
        self.check()


def let_others_run(done: int, total: int) -> None:
    """The report for a kernel that nobody cancels. Calling it gives other threads their turn."""
